"""Orders the runs that have no date, as imported tables do."""

import itertools
import re
from collections.abc import Sequence

# A version such as 1.10.2 is one number.
NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)*")


def split_numbers(name: str) -> list[str | int]:
    return [int(part) if place % 2 else part for place, part in enumerate(re.split(r"([0-9]+)", name))]


def is_sorted_as_text(names: list[str]) -> bool:
    """A shell sorts the matches of `*` by their bytes or, in most locales, with no regard to punctuation and case."""
    return names in (sorted(names), sorted(names, key=lambda name: re.sub(r"[\W_]", "", name).casefold()))


def order_names(names: Sequence[str]) -> list[str]:
    """Keep the order that was given, unless it is only that of the alphabet, in which run-10 comes before run-2."""
    given = list(names)
    alike = (list(group) for _, group in itertools.groupby(given, lambda name: NUMBER.sub("0", name)))
    return [
        name
        for group in ([given] if is_sorted_as_text(given) else alike)
        for name in (sorted(group, key=split_numbers) if is_sorted_as_text(group) else group)
    ]
