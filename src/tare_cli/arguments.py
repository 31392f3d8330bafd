"""Turns the rows of tare_model.settings into argparse's flags, and the parsed flags into `Flags`."""

import argparse
from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.settings import SETTINGS_BY_NAME

Value = TypeVar("Value")


def as_argument_type(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Adapt a parser of tare_model.parsing, so that argparse puts the flag's name before its message."""

    def convert(text: str) -> Value:
        try:
            return parse(text)
        except UsageError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def add_setting(parser: argparse.ArgumentParser, name: str, help: str | None = None) -> None:
    """Add a setting's flag. A command for which it means something else than for `run` gives its own help."""
    setting = SETTINGS_BY_NAME[name]
    # To argparse, a help text is a format string.
    help = (help or setting.help).replace("%", "%%")
    if not setting.metavar:
        parser.add_argument(setting.flag, dest=name, action="store_true", help=help)
        return
    convert: Callable[[str], Any] = as_argument_type(setting.parse)
    parser.add_argument(
        setting.flag,
        dest=name,
        metavar=setting.metavar,
        type=convert,
        choices=setting.choices or None,
        action="append" if setting.repeats else "store",
        help=help,
    )


def add_study(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", nargs="?", metavar="STUDY", help="a study's name, or a TOML file (default: quick)")


def read_flags(args: argparse.Namespace) -> Flags:
    """Return the settings that were given. Those that the command does not have keep their defaults."""
    values = {field.name: getattr(args, field.name, None) for field in fields(Flags)}
    return Flags(**{name: value for name, value in values.items() if value is not None})
