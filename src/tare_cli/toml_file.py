"""Reads a TOML file as a person's editor saved it, and checks its keys and their types."""

import contextlib
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from tare_model.errors import UsageError, require_known

# What editors put in for what was typed.
TYPOGRAPHY = str.maketrans("\r\xa0\u201c\u201d", '\n ""')
WORDS = {
    list: 'a list of names, as in ["a", "b"]',
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table",
}


def require_type(key: str, value: object, kind: type) -> None:
    fits = type(value) is kind or (kind is float and type(value) is int)
    if not fits or (isinstance(value, list) and not all(isinstance(one, str) for one in value)):
        raise UsageError(f"{key} must be {WORDS[kind]}, and is {value!r:.60}")


def require_kinds(table: Mapping[str, Any], kinds: Mapping[str, type], required: Iterable[str] = ()) -> None:
    for key, value in table.items():
        require_known("key", key, kinds)
        require_type(key, value, kinds[key])
    for key in required:
        if not table.get(key):
            raise UsageError(f"it needs {key}")


def load(text: str, kinds: Mapping[str, type], may_be_empty: str = "") -> dict[str, Any]:
    lines = text.replace("\r\n", "\n").translate(TYPOGRAPHY)
    try:
        given = tomllib.loads(lines)
    except tomllib.TOMLDecodeError as error:
        plus = any(line.lstrip().startswith("[") and "+" in line and '"' not in line for line in lines.splitlines())
        raise UsageError(f"{error}" + '. A name with + needs quotes: [parameters."bonnie++"]' * plus) from None
    require_kinds(given, kinds)
    for key, value in given.items():
        if value in ("", []) and key != may_be_empty:
            raise UsageError(f"{key} is empty")
    return given


@contextlib.contextmanager
def naming(place: object) -> Iterator[None]:
    """Says where a mistake is."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
