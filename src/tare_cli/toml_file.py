"""Reads a TOML file as a person's editor saved it, and checks its keys and their types."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from tare_model.errors import UsageError, require_known

# By key, the types that its value may have.
KeyTypes = Mapping[str, tuple[type, ...]]
# Editors replace line ends, spaces and quotes with these.
TYPOGRAPHY = str.maketrans("\r\xa0\u201c\u201d", '\n ""')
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


def parse_toml(text: str, key_types: KeyTypes, may_be_empty: Collection[str] = ()) -> dict[str, Any]:
    plain_text = text.replace("\r\n", "\n").translate(TYPOGRAPHY)
    try:
        table = tomllib.loads(plain_text)
    except tomllib.TOMLDecodeError as error:
        headings = (line for line in plain_text.splitlines() if line.lstrip().startswith("["))
        if any("+" in heading and '"' not in heading for heading in headings):
            raise UsageError(f'{error}. A name with + needs quotes: [parameters."bonnie++"]') from None
        raise UsageError(str(error)) from None
    require_keys(table, key_types)
    for key, value in table.items():
        if value in ("", []) and key not in may_be_empty:
            raise UsageError(f"{key} is empty")
    return table
