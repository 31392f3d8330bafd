"""What the figures share: a real run through ./tare, and how an interval is printed."""

import math
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tare_analysis.factors import Factor
from tare_analysis.results import Results, load
from tare_model.intervals import Interval


@dataclass(frozen=True)
class Run:
    results: Results
    # The seconds until it printed its plan, and until it ended.
    planning_seconds: float
    seconds: float


def run_tare(*arguments: str, out: Path | None = None) -> Run:
    """Run it, and keep the results only if `out` names a folder for them."""
    with tempfile.TemporaryDirectory() as temporary:
        folder, started, planned, said = out or Path(temporary), time.monotonic(), math.nan, []
        command = ["./tare", "run", f"--out={folder}", *arguments]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as tare:
            for line in tare.stderr or []:
                said.append(line)
                if "Results go to" in line:
                    planned = time.monotonic() - started
        if tare.returncode:
            raise SystemExit("".join(said[-10:]))
        return Run(load(folder), planned, time.monotonic() - started)


def describe(interval: Interval) -> str:
    """Say how long the same work takes, as the report does."""
    return str(Factor.of(interval))
