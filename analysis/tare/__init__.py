"""A result folder as pandas tables, with the rows and columns of its CSV files. All are worked out from the journal.

>>> import tare
>>> tare.load("results/quick-x86").groupby(["benchmark", "metric", "platform"])["value"].median()
"""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

import pandas as pd

from tare_analysis.claims import score_claims, tabulate_scores
from tare_analysis.reported import load_as_reported, with_explained_variants
from tare_analysis.results import Results, load_all
from tare_analysis.summary import summarise
from tare_model.errors import TareError

__all__ = ["TareError", "causes", "claims", "load", "problems", "summary"]
Folder = str | PathLike[str]


def load(folder: Folder) -> pd.DataFrame:
    """A row for each value: host, platform, benchmark, metric, unit, better, round, value."""
    return pd.concat([with_explained_variants(run).samples for run in load_all(Path(folder))], ignore_index=True)


def summary(folder: Folder, reference: str | None = None) -> pd.DataFrame:
    """A row for each platform and metric, with its percentage of the reference, its interval and its verdict.

    The reference is that of the folder's report, unless you name another of the run's platforms.
    """
    runs = map(with_explained_variants, load_as_reported(Path(folder)))
    return pd.concat([summarise(run.against(reference or run.reference)) for run in runs], ignore_index=True)


def problems(folder: Folder) -> pd.DataFrame:
    """A row for each value that failed or was skipped, with the cause."""
    return pd.concat([with_explained_variants(run).problems for run in load_all(Path(folder))], ignore_index=True)


def causes(folder: Folder) -> pd.DataFrame:
    """A row for each mechanism that `tare explain` turned off, in each metric. Any other run has none."""
    # It imports matplotlib, which the other tables do without.
    from tare_analysis.report.explanation.accounts import Explanation
    from tare_analysis.report.explanation.causes import tabulate_causes

    return _join_hosts(folder, lambda run: tabulate_causes(Explanation(run)))


def claims(folder: Folder) -> pd.DataFrame:
    """A row for each claim of the paper that the run's study repeats. Any other run has none."""
    return _join_hosts(folder, lambda run: tabulate_scores(score_claims(run)))


def _join_hosts(folder: Folder, tabulate: Callable[[Results], pd.DataFrame]) -> pd.DataFrame:
    """These tables have no column for the host, so a run on several machines gets one."""
    first, *others = runs = load_all(Path(folder))
    return (
        pd.concat([tabulate(run).assign(host=run.host) for run in runs], ignore_index=True)
        if others
        else tabulate(first)
    )
