"""A result folder as pandas tables, with the columns of its CSV files. All are worked out from the journal.

>>> import tare
>>> tare.load("results/quick-x86").groupby(["benchmark", "metric", "platform"])["value"].median()
"""

from os import PathLike
from pathlib import Path

import pandas as pd

from tare_analysis.results import load_all
from tare_analysis.summary import summarise
from tare_model.errors import TareError

__all__ = ["TareError", "load", "problems", "summary"]


def load(folder: str | PathLike[str]) -> pd.DataFrame:
    """A row for each value: host, platform, benchmark, metric, unit, better, round, value."""
    return pd.concat([run.samples for run in load_all(Path(folder))], ignore_index=True)


def summary(folder: str | PathLike[str]) -> pd.DataFrame:
    """A row for each platform and metric, with its percentage of native, interval and verdict."""
    return pd.concat([summarise(run) for run in load_all(Path(folder))], ignore_index=True)


def problems(folder: str | PathLike[str]) -> pd.DataFrame:
    """A row for each value that failed or was skipped, with the cause."""
    return pd.concat([run.problems for run in load_all(Path(folder))], ignore_index=True)
