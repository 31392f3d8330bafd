"""Parses the values of flags. Each function raises a UsageError that says what the value should have been."""

import contextlib
import re
from collections.abc import Callable

from tare_model.errors import UsageError


def parse_positive(kind: Callable[[str], float], what: str, text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 < kind(text) < 1e6:
            return kind(text)
    raise UsageError(f"'{text}' is not {what} above 0 and below a million")


def parse_count(text: str) -> int:
    return int(parse_positive(int, "a whole number", text))


def parse_number(text: str) -> float:
    return parse_positive(float, "a number", text)


def parse_integer(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        raise UsageError(f"'{text}' is not a whole number") from None


def parse_names(text: str) -> list[str]:
    """Return each name of a list that is separated by commas, once."""
    if not (names := list(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))):
        raise UsageError("it names nothing")
    return names


def parse_list(text: str) -> list[str]:
    """Return the items of a list that is separated by commas, where one may stand twice."""
    if not all(items := [item.strip() for item in text.split(",")]):
        raise UsageError("it has an empty item")
    return items


def parse_title(text: str) -> str:
    if not (title := " ".join(text.split())):
        raise UsageError("it is empty")
    return title


def parse_percentage(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text.removesuffix("%"))) < 100:
            return value
    raise UsageError(f"'{text}' is not a percentage from 0 to below 100, such as 3 or 1.5%")


def parse_share(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= (value := float(text.removesuffix("%"))) <= 100:
            return value
    raise UsageError(f"'{text}' is not a percentage from 0 to 100, such as 1 or 0.1%")


def parse_precision(text: str) -> float:
    if not (precision := parse_percentage(text)):
        raise UsageError("no number of rounds gives a precision of 0")
    return precision


def parse_duration(text: str) -> float:
    """Return the seconds of a text such as 90s, 30m or 2h."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?(s|m|min|h)?", text)
    if not match or not float(match[1]):
        raise UsageError(f"'{text}' is not a length of time above 0, such as 90s, 30m or 2h")
    return float(match[1]) * {"m": 60, "min": 60, "h": 3600}.get(match[2], 1)


def parse_temperature(text: str) -> float:
    match = re.fullmatch(r"(\d{1,3}(?:\.\d+)?) ?°?[Cc]?", text)
    if not match or not 0 < float(match[1]) <= 110:
        raise UsageError(f"'{text}' is not a temperature in degrees Celsius up to 110, such as 55")
    return float(match[1])


def format_limit(seconds: float) -> str:
    """Return a time that the user has set, which must not be rounded."""
    return f"{seconds:g} s" if seconds % 60 else format_duration(seconds)


def format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"
