"""Checks the patterns with which a user finds metrics in a command's output."""

import re

from tare_model.errors import UsageError


def compile_pattern(pattern: str, what: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(f"{what} is no regular expression: {error}") from None


def compile_number_pattern(pattern: str, what: str) -> re.Pattern[str]:
    if (compiled := compile_pattern(pattern, what)).groups != 1:
        raise UsageError(f"{what} needs one group in brackets around the number, as in 'score: (\\S+)'")
    return compiled
