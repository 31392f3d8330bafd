"""Commands as definitions write them: lists of arguments that name values as $name."""

from collections.abc import Iterable, Mapping
from string import Template

Command = list[str]


def fill(command: Iterable[str], values: Mapping[str, object]) -> Command:
    """Replace each $name that has a value. A value may itself name another."""
    resolved = {key: Template(str(value)).safe_substitute(values) for key, value in values.items()}
    return [Template(word).safe_substitute(resolved) for word in command]


def unknown_names(command: Iterable[str], values: Mapping[str, object]) -> list[str]:
    return [name for word in command for name in Template(word).get_identifiers() if name not in values]


def expand(command: Iterable[str], placeholder: str, arguments: Iterable[str]) -> Command:
    """Replace an argument such as $options with any number of arguments."""
    replacement = list(arguments)
    return [new for word in command for new in (replacement if word == placeholder else [word])]
