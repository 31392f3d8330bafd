"""An argument parser that drops no value. With argparse's own, the last of a repeated flag wins in silence."""

import argparse
from typing import Any

# The namespace holds, under this name, the flags that have been given. A default cannot be told from a given value.
GIVEN = "given_flags"


class StoreEveryValue(argparse.Action):
    """A flag's lists add up, and a single value may be repeated only unchanged."""

    def __call__(
        self, parser: argparse.ArgumentParser, namespace: argparse.Namespace, value: Any, flag: str | None = None
    ) -> None:
        given = vars(namespace).setdefault(GIVEN, set())
        if self.dest in given:
            earlier = getattr(namespace, self.dest)
            if isinstance(value, list):
                value = earlier + [item for item in value if item not in earlier]
            elif value != earlier:
                parser.error(f"{flag} takes one value, and was given both '{earlier}' and '{value}'")
        given.add(self.dest)
        setattr(namespace, self.dest, value)


class FlagParser(argparse.ArgumentParser):
    """The parsers of its subcommands are of this class too."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for action in (None, "store"):
            self.register("action", action, StoreEveryValue)
