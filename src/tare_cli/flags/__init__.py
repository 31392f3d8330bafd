"""The flags and commands of each group of features, and the kinds of value that they take."""

import argparse
import contextlib
import re
from collections.abc import Callable

# Adds a flag, as `add_argument` does.
Add = Callable[..., argparse.Action]
# Adds a command, from its name, its `module.function` and its summary.
Command = Callable[[str, str, str], Add]


def positive(kind: Callable[[str], float], what: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if 0 < kind(text) < 1e6:
                return kind(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not {what} above 0 and below a million")

    return convert


def percentage(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text.removesuffix("%"))) < 100:
            return value
    raise argparse.ArgumentTypeError(f"'{text}' is not a percentage from 0 to below 100, such as 3 or 1.5%")


def precision(text: str) -> float:
    if not percentage(text):
        raise argparse.ArgumentTypeError("no number of rounds gives a precision of 0")
    return percentage(text)


def length_of_time(text: str) -> float:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(s|m|min|h)?", text)
    if not found or not float(found[1]):
        raise argparse.ArgumentTypeError(f"'{text}' is not a length of time above 0, such as 90s, 30m or 2h")
    return float(found[1]) * {"m": 60, "min": 60, "h": 3600}.get(found[2], 1)
