"""What Tare itself costs: the warm start, the native score against a run by hand, and its share of the quick study."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tare_analysis.intervals import paired_interval
from tare_runner.manifest import fill

from tare_analysis.results import Results, load
from tare_runner.parsers import parse

PAIRS = 15


def timed(*arguments: str) -> tuple[Results, float, float]:
    """A run, with the seconds until its first benchmark and until its end."""
    with tempfile.TemporaryDirectory() as folder:
        command, start, first = ["./tare", "run", "--out", folder, *arguments], time.monotonic(), 0.0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as tare:
            for line in tare.stderr or []:
                first = first or (time.monotonic() - start) * line.startswith(("[", "sizing"))
        whole = time.monotonic() - start
        return load(Path(arguments[-1] if "--out" in arguments else folder)), first, whole


def by_hand(results: Results) -> float:
    definition = results.definition("sysbench-cpu")
    program, *arguments = fill(definition["command"], definition["scales"]["quick"])
    command = [f"{results.header['manifest']['payload']}/bin/{program}", *arguments]
    return parse("sysbench", subprocess.check_output(command, text=True))["events"]


if __name__ == "__main__":
    short = ["--benchmarks=sysbench-cpu", "--platforms=native", "--rounds=1"]
    timed(*short)
    through, alone, starts = [], [], []
    for _ in range(PAIRS):
        results, first = timed(*short)[:2]
        through.append(results.measurements[0]["values"]["events"])
        alone.append(by_hand(results))
        starts.append(first)
    found = paired_interval(through, alone, "higher")
    print(f"warm start: {statistics.median(starts):.2f} s")
    print(f"through Tare: {found.relative:.1f}% of by hand ({found.low:.1f} to {found.high:.1f})")

    timed("--scale=smoke", "--rounds=1")
    results, first, whole = timed(*sys.argv[1:])
    own = whole - sum(entry.get("seconds", 0) for entry in results.entries)
    print(f"quick study: warm start {first:.2f} s, and {own:.1f} s of {whole:.0f} s its own: {own / whole:.2%}")
