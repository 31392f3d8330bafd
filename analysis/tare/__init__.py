"""A result folder as pandas tables, with the rows and columns of its CSV files. All are worked out from the journal.

>>> import tare
>>> tare.load("results/quick-x86").groupby(["benchmark", "metric", "case"])["value"].median()

A `reference` is the name of a case, a platform or a label. Without one, that of the folder's report is taken.
"""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import pandas as pd

from tare_analysis.claims import score_claims, tabulate_scores
from tare_analysis.curves import tabulate_curves
from tare_analysis.report.explanation.accounts import Explanation
from tare_analysis.report.explanation.causes import tabulate_causes
from tare_analysis.reported import load_as_reported
from tare_analysis.results import Results, load_all
from tare_analysis.sizing import tabulate_sizing
from tare_analysis.summary import list_rows, summarise, tabulate_cases
from tare_model.errors import TareError

__all__ = ["TareError", "cases", "causes", "claims", "curves", "load", "problems", "sizing", "summary"]
Folder = str | PathLike[str]


def load(folder: Folder) -> pd.DataFrame:
    """A row for each value: host, platform, benchmark, metric, unit, better, round, value, case."""
    return pd.concat([run.samples for run in load_all(Path(folder))], ignore_index=True)


def summary(folder: Folder, reference: str | None = None) -> pd.DataFrame:
    """A row for each case and metric, with its percentage of the reference, its interval and its verdict."""
    return _join_hosts(folder, reference, summarise)


def problems(folder: Folder) -> pd.DataFrame:
    """A row for each value that failed or was skipped, with the cause."""
    return pd.concat([run.problems for run in load_all(Path(folder))], ignore_index=True)


def cases(folder: Folder, reference: str | None = None) -> pd.DataFrame:
    """A row for each case: case, platform, reference, workload, neighbour, and a column for each key of a sweep."""
    return _join_hosts(folder, reference, tabulate_cases)


def curves(folder: Folder, reference: str | None = None) -> pd.DataFrame:
    """A row for each point of a sweep and each metric, with its level, its ratio, and whether it is the best."""
    return _join_hosts(folder, reference, lambda run: tabulate_curves(run, list_rows(run)))


def sizing(folder: Folder) -> pd.DataFrame:
    """A row for each step of `tare size` and each metric of its target, with whether the target holds there."""
    return _join_hosts(folder, None, tabulate_sizing)


def causes(folder: Folder, reference: str | None = None) -> pd.DataFrame:
    """A row for each mechanism that `tare explain` turned off, in each metric. A gain is the same for any reference."""
    return _join_hosts(folder, reference, lambda run: tabulate_causes(Explanation(run)))


def claims(folder: Folder, reference: str | None = None) -> pd.DataFrame:
    """A row for each claim of the paper that the run's study repeats. A claim names the platforms that it compares."""
    return _join_hosts(folder, reference, lambda run: tabulate_scores(score_claims(run)))


def _join_hosts(folder: Folder, reference: str | None, tabulate: Callable[[Results], pd.DataFrame]) -> pd.DataFrame:
    """A table of several machines gets a column for the host, if it has none."""
    runs = [run.against(reference) for run in (load_all if reference else load_as_reported)(Path(folder))]
    tables = [tabulate(run).assign(host=run.host) if runs[1:] else tabulate(run) for run in runs]
    return pd.concat(tables, ignore_index=True)
