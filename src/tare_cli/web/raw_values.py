"""Every value of a benchmark, in the order in which it was measured."""

from dataclasses import dataclass
from functools import cached_property

from tare_analysis.report.answer.names import full_title
from tare_analysis.report.figures.drawing import Axis
from tare_analysis.report.page import Page
from tare_model.entries import Failure, Sample


@dataclass(frozen=True)
class Value:
    # Its number in the order of measurement, from 1.
    place: int
    case: str
    round: int
    # One that failed has a cause in its place.
    amount: float | None
    cause: str
    is_outlier: bool
    # The tool's output, within the run's folder. An imported value has none.
    raw: str


@dataclass(frozen=True)
class MetricValues:
    title: str
    unit: str
    values: list[Value]

    @cached_property
    def axis(self) -> Axis:
        """It gives heights in percent of the plot, from the top."""
        amounts = [value.amount for value in self.values if value.amount is not None] or [1]
        low, high = min(amounts), max(amounts)
        padding = max((high - low) / 10, abs(high) / 200) or 1
        return (
            Axis(low / 1.3, high * 1.3, 96, 4, True)
            if high > 20 * low > 0
            else Axis(max(low - padding, 0) if low > 0 else low - padding, high + padding, 96, 4)
        )


def list_values(page: Page, benchmark: str) -> list[MetricValues]:
    """A failure that a resumed run made good stays in its place, since it was part of the sequence."""
    results, outliers = page.results, {(each.key, each.round) for each in page.outliers}
    prefix = f"{results.machine_folder}/" if results.machine_folder else ""
    metrics: dict[str, list[Value]] = {}
    for entry in results.whole.entries:
        if isinstance(entry, Sample | Failure) and entry.benchmark == benchmark:
            for metric in entry.values if isinstance(entry, Sample) else entry.metrics:
                amount = entry.values[metric] if isinstance(entry, Sample) else None
                is_outlier = amount is not None and ((entry.case, benchmark, metric), entry.round) in outliers
                cause, raw = entry.cause if isinstance(entry, Failure) else "", entry.raw and prefix + entry.raw
                values = metrics.setdefault(metric, [])
                values.append(Value(len(values) + 1, entry.case, entry.round, amount, cause, is_outlier, raw))
    return [
        MetricValues(full_title(results, benchmark, metric), results.metric(benchmark, metric).unit, values)
        for metric, values in metrics.items()
    ]
