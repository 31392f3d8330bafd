"""Compares one command with itself 100 times on this machine: by Tare's method, and by hyperfine with Welch's test."""

import json
import shlex
import subprocess
import tempfile
from pathlib import Path

from scipy.stats import ttest_ind
from tare_analysis.intervals import Estimate
from tare_runner.manifest import Manifest, fill
from tare_runner.plan import CONTROL

from tare_analysis.results import load

COMPARISONS, ROUNDS, BENCHMARK = 100, 10, "sysbench-cpu"


def tare(out: Path, benchmarks: str, rounds: int) -> Manifest:
    options = [
        f"--benchmarks={benchmarks}",
        f"--platforms={CONTROL}",
        "--scale=smoke",
        f"--rounds={rounds}",
        "--seed=1",
    ]
    subprocess.run(["./tare", "run", *options, f"--out={out}"], check=True, capture_output=True)
    return Manifest(load(out).header["manifest"])


def by_tare(folder: Path) -> int:
    """Rounds share nothing, so one long run is cut into a hundred."""
    tare(folder, BENCHMARK, COMPARISONS * ROUNDS)
    logs = list(load(folder).logs(CONTROL, BENCHMARK, "events").items())
    intervals = [Estimate.of(dict(logs[start : start + ROUNDS])).interval() for start in range(0, len(logs), ROUNDS)]
    return sum(not one.low <= 100 <= one.high for one in intervals)


def by_hyperfine(folder: Path) -> int:
    manifest = tare(folder, f"{BENCHMARK},startup", 1)
    benchmark = manifest.benchmark(BENCHMARK, "smoke")
    program, *arguments = fill(benchmark.command, benchmark.parameters)
    timed = shlex.join([manifest.program(program), *arguments])
    options = ["--shell=none", "--style=none", "--warmup=1", f"--runs={ROUNDS}", f"--export-json={folder}/times.json"]
    differing = 0
    for _ in range(COMPARISONS):
        subprocess.run([manifest.program("hyperfine"), *options, timed, timed], check=True, capture_output=True)
        first, second = (one["times"] for one in json.loads((folder / "times.json").read_text())["results"])
        differing += ttest_ind(first, second, equal_var=False).pvalue < 0.05
    return differing


if __name__ == "__main__":
    for name, method in (("hyperfine and Welch's test", by_hyperfine), ("Tare", by_tare)):
        with tempfile.TemporaryDirectory() as temporary:
            print(
                f"{name}: {method(Path(temporary))} false alarms in {COMPARISONS}, at {ROUNDS} values a side",
                flush=True,
            )
