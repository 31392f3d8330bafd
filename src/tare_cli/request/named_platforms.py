"""Reads the [platform.NAME] tables of a study file."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from tare_model.engine import Engine
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.mechanism import DEFAULT
from tare_model.platform import NATIVE, NamedPlatform


def read_named_platforms(tables: Mapping[str, Any], engines: Mapping[str, Engine]) -> dict[str, NamedPlatform]:
    named = {}
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise UsageError(f"{name} must be in a table that has a name, such as [platform.prod]")
        with errors_in(f"[platform.{name}]"):
            if not re.fullmatch(r"\w[\w.-]{0,39}", name):
                raise UsageError("a name has up to 40 letters, digits, dots and dashes, and no other characters")
            if name in engines or name == NATIVE:
                raise UsageError(f"{name} is a platform already. Choose another name.")
            named[name] = read_platform(table, engines)
    return named


def read_platform(table: Mapping[str, Any], engines: Mapping[str, Engine]) -> NamedPlatform:
    if not isinstance(engine := table.get("engine"), str):
        raise UsageError('it needs an engine, as in engine = "docker"')
    require_known("engine", engine, engines)
    settings = {key: to_setting(key, value) for key, value in table.items() if key != "engine" and value != []}
    if unset := [key for key, value in settings.items() if value == DEFAULT]:
        raise UsageError(f'{unset[0]} cannot be "{DEFAULT}" here. Leave it out, or give it a value.')
    engines[engine].with_settings(settings)
    return NamedPlatform(engine, settings)


def to_setting(key: str, value: Any) -> str:
    """Return a value as it would be typed in a platform's name."""
    match value:
        case bool():
            return "on" if value else "off"
        case str() | int() | float():
            return str(value)
        case list() if all(isinstance(word, str) for word in value):
            return shlex.join(value)
    raise UsageError(f"{key} must be text, a number, true, false or a list of texts")
