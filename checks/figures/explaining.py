"""Usage: explain time|chance [RUNS [FLAG...]]. Explains plain computation of about 0.2 s under Docker.

`time` says how long that takes, and `chance` in how many runs it names a cause, where there is none.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tare_analysis.results import load

COMMAND = "awk 'BEGIN { for (i = 0; i < 6000000; i++) sum += i }'"
RUNS = {"time": 1, "chance": 20}


def explain(flags: list[str]) -> list[str]:
    """Run it once, print a line, and return the causes that it named."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        command = ["./tare", "explain", "--platforms=docker", f"--command={COMMAND}", f"--out={folder}", *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - started
        if done.returncode:
            raise SystemExit(done.stderr[-2000:])
        rows = list(csv.DictReader(Path(folder, "causes.csv").read_text().splitlines()))
        native = load(Path(folder)).series["native", "command", "time"].values()
    causes = [row["mechanism"] for row in rows if row["verdict"] == "cause"]
    print(
        f"{seconds:.0f} s for {len(native)} rounds of a command of {sum(native) / len(native):.2f} s, at a load of "
        f"{os.getloadavg()[0]:.1f}. Of {len(rows)} mechanisms, the causes: {', '.join(causes) or 'none'}",
        flush=True,
    )
    return causes


if __name__ == "__main__":
    if not sys.argv[1:] or sys.argv[1] not in RUNS:
        raise SystemExit(__doc__)
    runs = int(sys.argv[2]) if sys.argv[2:] else RUNS[sys.argv[1]]
    named = [explain(sys.argv[3:]) for _ in range(runs)]
    print(f"{sum(map(bool, named))} of {runs} runs named a cause")
