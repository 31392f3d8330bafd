"""Reads a TOML file as a person's editor saved it, and checks its keys and their types."""

import contextlib
import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from tare_model.errors import UsageError, require_known
from tare_runner.parsers import decode

# By key, the types that its value may have.
KeyTypes = Mapping[str, tuple[type, ...]]
# Word processors replace spaces and quotes with these.
TYPOGRAPHY = str.maketrans("\xa0\u201c\u201d", ' ""')
# The first group has the comments and strings in which a curly quote cannot have been meant as a delimiter.
# A string that is not closed is one token too, or the search would begin again at each quote within it.
TOKEN = re.compile(
    r"""(\'\'\'.*?\'\'\'|\"\"\".*?\"\"\"|'[^'\n]*'|#[^\n]*)|["\u201c\u201d](?:\\.|[^"\u201c\u201d\\\n])*+["\u201c\u201d]?|\xa0""",
    re.DOTALL,
)
LARGEST_FILE = 1 << 20
MOST_KEY_PARTS = 20
# Only people read these, so a letter that could not be decoded does no harm in them.
PROSE_KEYS = ("description", "name")
TYPE_NAMES = {
    list: 'a list of names, as in ["a", "b"]',
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table",
}


def require_type(key: str, value: object, *types: type) -> None:
    fits = type(value) in types or (float in types and type(value) is int)
    if not fits or (isinstance(value, list) and not all(isinstance(item, str) for item in value)):
        raise UsageError(f"{key} must be {' or '.join(TYPE_NAMES[kind] for kind in types)}, and is {value!r:.60}")


def require_keys(table: Mapping[str, Any], key_types: KeyTypes, required: Iterable[str] = ()) -> None:
    for key, value in table.items():
        require_known("key", key, key_types)
        require_type(key, value, *key_types[key])
    for key in required:
        if not table.get(key):
            raise UsageError(f"it needs {key}")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UsageError(error.strerror) from None
    if len(data) > LARGEST_FILE:
        raise UsageError("it is over 1 MiB, which is the most that Tare reads of a TOML file")
    return decode(data)


def require_short_keys(text: str) -> None:
    """The time that tomllib takes grows with the square of a key's parts."""
    if any(piece.count(".") >= MOST_KEY_PARTS for piece in re.split(r"[=,\n]", TOKEN.sub("", text))):
        raise UsageError(f"it has a key of over {MOST_KEY_PARTS} parts, which is the most that Tare reads")


def undo_typography(text: str) -> str:
    lines = text.replace("\r\n", "\n").replace("\r", "\n")
    return TOKEN.sub(lambda token: token[1] or token[0].translate(TYPOGRAPHY), lines)


def load_toml(text: str) -> dict[str, Any]:
    """Read valid TOML as it stands. A file with curly quotes as delimiters is not valid, and is still taken."""
    require_short_keys(text)
    with contextlib.suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(text)
    return tomllib.loads(undo_typography(text))


def parse_toml(text: str, key_types: KeyTypes, may_be_empty: Collection[str] = ()) -> dict[str, Any]:
    try:
        table = load_toml(text)
    except RecursionError:
        raise UsageError("its brackets are nested too deeply") from None
    except ValueError as error:
        headings = (line for line in text.splitlines() if line.lstrip().startswith("["))
        if any("+" in heading and '"' not in undo_typography(heading) for heading in headings):
            raise UsageError(f'{error}. A name with + needs quotes: [parameters."bonnie++"]') from None
        raise UsageError(str(error)) from None
    require_keys(table, key_types)
    for key, value in table.items():
        if value in ("", []) and key not in (*may_be_empty, "description"):
            raise UsageError(f"{key} is empty")
        if key not in PROSE_KEYS and "\ufffd" in text and "\ufffd" in str(value):
            raise UsageError(f"{key} has a letter that is not UTF-8, and would be misread. Save the file as UTF-8")
    return table
