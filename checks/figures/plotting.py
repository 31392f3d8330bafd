"""Times a default run's interval plots as SVG and PDF: as Tare draws them, and with matplotlib's axes."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tare_analysis.report.figures.interval_plot import COLOURS, KEY
from tare_analysis.report.figures.pdf import SETTINGS
from tare_analysis.report.page import Page
from tare_analysis.report.sections import benchmarks
from tare_analysis.report.write import write_figures
from tare_analysis.results import load

DEFAULT_RUN = Path(__file__).parents[2] / "analysis/tests/default-run/journal.txt"
TRIALS = 3


def draw_with_shapes(page: Page, folder: Path) -> None:
    blocks = benchmarks.build_section(page.results, page.costs).blocks
    write_figures([drawing for block in blocks for drawing in block.drawings], folder)


def draw_with_axes(page: Page, folder: Path) -> None:
    """It is the cheapest such figure: with no pyplot, and with fixed margins in place of a layout engine."""
    matplotlib.rcParams.update(SETTINGS | {"svg.fonttype": "none", "font.size": 8})
    for name in page.results.request.benchmarks:
        groups = (costs.values() for (benchmark, _), costs in page.costs.items() if benchmark == name)
        costs = [cost for group in groups for cost in group if not cost.row.is_reference]
        rows, figure = range(len(costs)), Figure(figsize=(3.9, 1 + len(costs) / 6))
        axes = figure.add_axes((0.35, 0.2, 0.6, 0.65), title=name, xlabel="times as long as native")
        axes.hlines(rows, [cost.factor.low for cost in costs], [cost.factor.high for cost in costs])
        axes.scatter([cost.factor.times for cost in costs], rows, c=[COLOURS.get(c.row.verdict, "grey") for c in costs])
        axes.set_yticks(rows, [cost.case for cost in costs])
        figure.legend([axes.plot([], "o", color=colour)[0] for colour in KEY.values()], KEY, ncol=len(KEY))
        for kind in ("svg", "pdf"):
            figure.savefig(folder / f"{name}.{kind}")


def measure(draw: Callable[[Page, Path], None], page: Page, folder: Path) -> float:
    started = time.process_time()
    draw(page, folder)
    return time.process_time() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        (Path(temporary) / "journal.jsonl").symlink_to(DEFAULT_RUN)
        report = Page(load(Path(temporary)))
        count = len(report.results.request.benchmarks)
        for way in (draw_with_shapes, draw_with_axes):
            seconds = statistics.median(measure(way, report, Path(temporary)) for _ in range(TRIALS))
            print(f"{way.__name__}: {seconds:.2f} s of CPU time for {count} figures")
