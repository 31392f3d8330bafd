"""The metrics that a user finds in a command's output, and their patterns."""

import re

from tare_model.benchmark import Better, Combine, Metric
from tare_model.errors import UsageError
from tare_model.units import Kind, parse_unit

# How tools and people name a percentile: p99, p(95), 99th, 99.9%. The least and the greatest are percentiles too.
PERCENTILE_WORDS = re.compile(
    r"(?<![a-z\d])(?:[pq]\(?\d\d|\d\d(?:\.\d+)?(?:th|%)|percentile|quantile|slowest|fastest|worst|peak|tail"
    r"|(?:med|median|max|maximum|(?<!/)(?<!per )min|minimum)(?![a-z]))"
    # The usual ranks, wherever they stand, but for the braces of a repeat.
    r"|(?<![\d{,])(?:50|75|90|95|99+)(?![\d},])",
    re.IGNORECASE,
)
RATE_WORDS = re.compile(
    r"(?:/ ?|per[ _])(?:s|secs?|second|min|minute|hour)(?![a-z])"
    r"|(?<![a-z])(?:[rqtf]ps|iops|[kmg]?flops|[kmg]?bps|throughput|bandwidth|speed)(?![a-z])",
    re.IGNORECASE,
)


def compile_pattern(pattern: str, what: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise UsageError(f"{what} is no regular expression: {error}") from None


def compile_number_pattern(pattern: str, what: str) -> re.Pattern[str]:
    if (compiled := compile_pattern(pattern, what)).groups != 1:
        raise UsageError(f"{what} needs one group in brackets around the number, as in 'score: (\\S+)'")
    return compiled


def find_combine_in_words(name: str, pattern: str, unit: str) -> Combine | None:
    """Return what a metric's name and pattern say it is. Where they say nothing, its unit will."""
    # Classes such as \s stand for gaps, and other backslashes only protect a character.
    words = name + " " + re.sub(r"\\[a-zA-Z][+*?]?", " ", pattern).replace("\\", "")
    if PERCENTILE_WORDS.search(words):
        return Combine.PERCENTILE
    is_rate = RATE_WORDS.search(words) and parse_unit(unit).kind not in (Kind.TIME, Kind.PERCENT)
    return Combine.RATE if is_rate else None


def define_printed_metric(name: str, pattern: str, unit: str, better: str, combine: str = "") -> Metric:
    how = Combine(combine) if combine else find_combine_in_words(name, pattern, unit)
    return Metric(unit, Better(better), combine=how, may_be_zero=True)
