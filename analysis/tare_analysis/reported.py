"""A folder's runs as its CSV files present them."""

import csv
import re
from pathlib import Path

from tare_analysis.results import Results, load_all, tabulate
from tare_analysis.tables import FORMULA
from tare_model.stages import with_variants


def with_explained_variants(run: Results) -> Results:
    """An explanation's tables have its variants too."""
    if not run.request.explain:
        return run
    return tabulate(with_variants(run.journal), run.machine_folder).against(run.reference)


def read_references(folder: Path) -> set[tuple[str | None, str | None]]:
    """Return the hosts and references in summary.csv, which is the only record of `report --reference`."""
    try:
        with (folder / "summary.csv").open(encoding="utf-8-sig", errors="replace", newline="") as file:
            return {(row.get("host"), row.get("reference")) for row in csv.DictReader(file)}
    except (FileNotFoundError, csv.Error):
        return set()


def load_as_reported(folder: Path) -> list[Results]:
    """Return each run against the reference of the folder's last report, or its own if there was none."""
    references, runs = read_references(folder), []
    for run in load_all(folder):
        host = re.sub(FORMULA, "'", run.host)
        reported = (name for name in run.request.platforms if (host, re.sub(FORMULA, "'", name)) in references)
        runs.append(run.against(next(reported, run.reference)))
    return runs
