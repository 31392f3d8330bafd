"""Tells whether higher or lower is better for an imported metric, and when that is only a guess."""

import re

from tare_analysis.units import is_time
from tare_model.benchmark import Better
from tare_model.journal import Header

THROUGHPUT = re.compile(
    r"(1|[kmgt]?i? ?(b|bits?|bytes?|ops?|io|req|requests|events|frames|tx|transactions|queries|flop))"
    r" ?/ ?(s|sec|second)|[kmgt]?(iops|bps|flops|fps|tps|qps|rps)",
    re.IGNORECASE,
)
# A rate of these is no throughput.
TROUBLE = re.compile(r"err|fail|fault|drop|los[st]|miss|retr|stall|swap|timeout", re.IGNORECASE)
# Nobody wants more of these.
MISHAP = re.compile(r"(?<![a-z])(errors?|fail(ed|ures?)|timeouts?|dropped|lost|retries)(?![a-z])", re.IGNORECASE)
# A metric with one of these words in its name is more likely a cost than a score.
COST = re.compile(r"(?<![a-z])(time|runtime|latency|duration|elapsed|seconds|delay|rtt|jitter)(?![a-z])", re.IGNORECASE)


def implied_direction(metric: str, unit: str) -> Better | None:
    """Return the direction that a unit of time or of throughput gives."""
    if is_time(unit):
        return Better.LOWER
    return Better.HIGHER if THROUGHPUT.fullmatch(unit) and not TROUBLE.search(metric) else None


def guess_direction(metric: str, unit: str) -> Better:
    is_cost = MISHAP.search(f"{metric} {unit}") or (not unit and COST.search(metric))
    return implied_direction(metric, unit) or (Better.LOWER if is_cost else Better.HIGHER)


def is_guessed(header: Header, benchmark: str, metric: str) -> bool:
    if not (origin := header.imported):
        return False
    definition = header.manifest.benchmarks[benchmark].metrics[metric]
    return metric in origin.guessed.get(benchmark, []) and not implied_direction(metric, definition.unit)
