"""Reads a TOML file and checks its keys and their types."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from tare_model.errors import UsageError, require_known
from tare_model.saved_text import decode_text

# By key, the types that its value may have.
KeyTypes = Mapping[str, tuple[type, ...]]
# Word processors replace quotes and spaces with these.
TYPOGRAPHY = re.compile(r"[\u2018-\u201f\xa0]")
# A string that is not closed counts too, or the search would begin again at each quote within it.
STRING_OR_COMMENT = re.compile(
    r"""\'\'\'.*?\'\'\'|\"\"\".*?\"\"\"|'[^'\n]*'|#[^\n]*|"(?:\\.|[^"\\\n])*+"?""", re.DOTALL
)
LARGEST_FILE = 1 << 20
MOST_KEY_PARTS = 20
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
    return decode_text(data)


def require_short_keys(text: str) -> None:
    """The time that tomllib takes grows with the square of a key's parts."""
    if any(piece.count(".") >= MOST_KEY_PARTS for piece in re.split(r"[=,\n]", STRING_OR_COMMENT.sub("", text))):
        raise UsageError(f"it has a key of over {MOST_KEY_PARTS} parts, which is the most that Tare reads")


def describe_mistake(text: str, error: ValueError) -> str:
    """Return tomllib's message, with the likely cause if the line that it names shows one."""
    place = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
    if TYPOGRAPHY.search(line):
        return f'{error}. That line has a curly quote or a no-break space. Type a straight " or a plain space instead'
    if line.lstrip().startswith("[") and "+" in line and '"' not in line:
        return f'{error}. A name with + needs quotes: [parameters."bonnie++"]'
    return str(error)


def parse_toml(text: str, key_types: KeyTypes, may_be_empty: Collection[str] = ()) -> dict[str, Any]:
    require_short_keys(text)
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise UsageError("its brackets are nested too deeply") from None
    except ValueError as error:
        raise UsageError(describe_mistake(text, error)) from None
    require_keys(table, key_types)
    for key, value in table.items():
        if value in ("", []) and key not in (*may_be_empty, "description"):
            raise UsageError(f"{key} is empty")
    return table
