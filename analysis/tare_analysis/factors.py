"""The one way in which a cost is said: how many times as long the same work takes as on the reference.

A rate that falls to 62% and a time that rises by 61% both read as 1.61 times as long. What is no speed, such as
memory or a score, reads as how many times as high it is.
"""

import math
from dataclasses import dataclass

from tare_analysis.numerals import round_to
from tare_analysis.units import is_speed, spell_unit
from tare_model.benchmark import Better, Metric
from tare_model.intervals import Interval

TIMES = "\N{MULTIPLICATION SIGN}"
# Between these, a factor reads better as a change in percent.
LEAST_AS_PERCENT, MOST_AS_PERCENT = 0.505, 1.495
TIME = Metric("s", Better.LOWER)


def is_score(metric: Metric) -> bool:
    """Of all metrics, only a score has a factor that is lower for the worse."""
    return metric.better == Better.HIGHER and not is_speed(metric.unit)


def find_factor(relative: float, metric: Metric = TIME) -> float:
    """Turn a percentage of the reference's performance into a factor."""
    return relative / 100 if is_score(metric) else 100 / max(relative, 1e-99)


def format_times(factor: float) -> str:
    if not 1e-4 < factor < 1e6:
        return f"{factor:.2g}"
    return f"{factor:#.3g}" if factor < 99.95 else f"{round_to(factor, 3):,.0f}"


def format_percent(size: float, sign: str = "") -> str:
    return f"{round(size, 1) + 0:{sign}.1f}" if abs(size) < 9.95 else f"{size:{sign},.0f}"


@dataclass(frozen=True)
class Factor:
    """With its 95% interval. What the rounds cannot give is NaN, and is written as nothing."""

    times: float
    low: float = math.nan
    high: float = math.nan
    is_time: bool = True

    @classmethod
    def of(cls, interval: Interval, metric: Metric = TIME) -> "Factor":
        low, high = sorted(find_factor(end, metric) for end in (interval.low, interval.high))
        return cls(find_factor(interval.relative, metric), low, high, is_speed(metric.unit))

    @property
    def is_percent(self) -> bool:
        return LEAST_AS_PERCENT < self.times < MOST_AS_PERCENT

    @property
    def number(self) -> str:
        return format_percent(100 * abs(self.times - 1)) if self.is_percent else format_times(self.times)

    @property
    def suffix(self) -> str:
        same, more, less = ("long", "longer", "less time") if self.is_time else ("high", "higher", "lower")
        return f"% {more if self.times >= 1 else less}" if self.is_percent else f"{TIMES} as {same}"

    @property
    def words(self) -> str:
        """Such as "4.1% longer", or "1.61x as long"."""
        return "" if math.isnan(self.times) else self.number + self.suffix

    @property
    def link(self) -> str:
        """The word that leads from those to the reference."""
        return "than" if self.is_percent else "as"

    @property
    def short(self) -> str:
        """For a table's cell: "+4.1%", or "1.61x"."""
        if math.isnan(self.times):
            return ""
        return f"{format_percent(100 * (self.times - 1), '+')}%" if self.is_percent else self.number + TIMES

    @property
    def span(self) -> str:
        """The interval, as it goes with `short`."""
        if math.isnan(self.low):
            return ""
        if self.high > 1000 * self.low:
            return "too wide to say"
        if self.is_percent:
            return " to ".join(format_percent(100 * (end - 1), "+") for end in (self.low, self.high)) + "%"
        return f"{format_times(self.low)} to {format_times(self.high)}{TIMES}"

    @property
    def ends(self) -> str:
        """The interval, as it goes with `words`. One that holds the reference has signs, as in a table."""
        if self.is_percent and self.low < 1 < self.high:
            return self.span
        if not self.is_percent or math.isnan(self.low) or self.high > 1000 * self.low:
            return self.span.removesuffix(TIMES)
        sizes = sorted(math.copysign(100, self.times - 1) * (end - 1) for end in (self.low, self.high))
        return " to ".join(map(format_percent, sizes))

    def against(self, reference: str) -> str:
        """Such as "4.1% longer than old (3.2 to 5.0)"."""
        return f"{self.words} {self.link} {reference}" + (f" ({self.ends})" if self.ends else "")

    def __str__(self) -> str:
        return self.short + (f" ({self.span})" if self.span else "")


def describe_factors(factors: list[Factor]) -> str:
    """Return the least and the greatest, for factors that all point the same way."""
    least, *_, most = sorted(factors * 2, key=lambda factor: abs(math.log(factor.times or 1e-99)))
    if least.words == most.words:
        return most.words
    return f"{least.number if most.is_percent else format_times(least.times)} to {most.words}"


def name_scale(metrics: list[Metric], reference: str) -> str:
    """Return the title of an axis of factors."""
    kinds = dict.fromkeys("long" if is_speed(metric.unit) else "high" for metric in metrics)
    return f"times as {' or '.join(sorted(kinds, reverse=True)) or 'long'} as {reference}"


def name_difference(metric: Metric, reference: str) -> str:
    """Return the title of an axis for a figure that is judged by what a platform adds."""
    return f"{spell_unit(metric.unit)} more than {reference}".lstrip()
