"""A folder's runs as its CSV files present them."""

import csv
import re
from pathlib import Path

from tare_analysis.results import Results, load_all
from tare_analysis.tables import FORMULA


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
        wanted = {name for each, name in references if each == host}
        candidates = (run.against(name) for name in [None, *run.possible_references])
        fitting = (each for each in candidates if {re.sub(FORMULA, "'", name) for name in each.references} == wanted)
        runs.append(next(fitting, run))
    return runs
