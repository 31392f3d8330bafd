"""Usage: side_by_side FOLDER. Compares the default run with four rounds of launches, and keeps both in the folder."""

import math
import statistics
import sys
from pathlib import Path

from runs import Run, run_tare
from tare_analysis.summary import Row, list_rows
from tare_model.entries import TimedEntry
from tare_model.intervals import Verdict
from tare_model.platform import CONTROL


def half_width(rows: list[Row]) -> float:
    """Return the median, in percent of each figure."""
    return statistics.median(100 * (math.sqrt(row.ci_high / row.ci_low) - 1) for row in rows)


def report(name: str, run: Run) -> None:
    rows = [row for row in list_rows(run.results) if not math.isnan(row.ci_low)]
    cells, controls = ([row for row in rows if (row.platform == CONTROL) == wanted] for wanted in (False, True))
    decided = sum(row.verdict != Verdict.INCONCLUSIVE for row in cells)
    alarms = sum(not row.ci_low <= 100 <= row.ci_high for row in controls)
    own = run.seconds - sum(entry.seconds for entry in run.results.journal.select(TimedEntry))
    print(f"{name}: {run.seconds:.0f} s, of which {own:.1f} s or {own / run.seconds:.1%} outside tools and engines")
    print(f"  median interval ±{half_width(cells):.1f}%; {decided} of {len(cells)} cells have a verdict")
    print(f"  {alarms} of the control's {len(controls)} intervals miss 100")
    for benchmark in run.results.request.benchmarks:
        if some := [row for row in cells if row.benchmark == benchmark]:
            print(f"  {benchmark}: ±{half_width(some):.1f}% in {some[0].n} rounds", flush=True)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    # This builds everything, which is no part of either time.
    run_tare("--scale=smoke", "--rounds=1")
    report("slices", run_tare(out=folder / "slices"))
    report("launches", run_tare("--schedule=launches", "--rounds=4", out=folder / "launches"))
