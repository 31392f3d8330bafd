"""`run-benchmarks` inside a container: runs the payload where it stands, with no baseline to compare against."""

import argparse
import csv
import os
import sys
from pathlib import Path

from tare_runner import obstacles
from tare_model.errors import TareError, require_known
from tare_runner.journal import require_unused
from tare_runner.lab import Lab, Privilege
from tare_runner.manifest import Benchmark, Manifest
from tare_runner.measure import calibrate, measure, time_limit
from tare_runner.workspace import new_workspace


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run-benchmarks", description="Runs the benchmarks here, and prints CSV.")
    parser.add_argument("--benchmarks", metavar="X,Y", help="default: all that can run")
    parser.add_argument("--scale", choices=["smoke", "quick", "paper"], default="quick")
    parser.add_argument(
        "--peer", metavar="ADDRESS", help="a machine that runs `iperf3 --server`, for the network tests"
    )
    parser.add_argument("--scratch", metavar="DIR", type=Path, default=Path("/scratch"))
    parser.add_argument("--out", metavar="DIR", type=Path, help="where to keep each tool's own output")
    return parser.parse_args()


def obstacle(lab: Lab, benchmark: Benchmark, peer: str | None, named: bool) -> str:
    if benchmark.outside or benchmark.application:
        return "it is timed from outside. Use `tare run`."
    if benchmark.needs_root and not named:
        return "it needs more than a container's root may do by default. To try it, name it in --benchmarks."
    if benchmark.peer is not None:
        return "" if peer else "it needs a peer. Name one with --peer."
    found = obstacles.of_benchmark(lab, benchmark)
    return f"{found.cause}. {found.remedy}" if found else ""


def run(given: argparse.Namespace) -> int:
    manifest = Manifest.read(os.environ["TARE_MANIFEST"])
    names = given.benchmarks.split(",") if given.benchmarks else list(manifest.data["benchmarks"])
    for name in names:
        require_known("benchmark", name, manifest.data["benchmarks"])
    if given.out:
        require_unused(given.out)
        given.out.mkdir(parents=True, exist_ok=True)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["benchmark", "metric", "unit", "better", "value"])
    causes = []
    with new_workspace(given.scratch) as workspace:
        lab = Lab(manifest, workspace, Privilege.NONE)
        for benchmark in (manifest.benchmark(name, given.scale) for name in names):
            if reason := obstacle(lab, benchmark, given.peer, bool(given.benchmarks)):
                print(f"skipped {benchmark.name}: {reason}", file=sys.stderr)
                continue
            where = (lab.values | {"peer": given.peer}, lab.working_path, time_limit(benchmark.seconds))
            with lab.open() as channel:
                sized = calibrate(channel, benchmark, *where) if "grow" in benchmark.parameters else benchmark
                result = measure(channel, sized, *where)
            if given.out:
                (given.out / f"{benchmark.name}.txt").write_text(result.output)
            for name, value in result.values.items():
                table.writerow(
                    [benchmark.name, name, benchmark.metrics[name]["unit"], benchmark.metrics[name]["better"], value]
                )
            sys.stdout.flush()
            if result.cause:
                print(f"failed: {benchmark.name}: {result.cause}", file=sys.stderr)
            causes.append(result.cause)
    return 0 if causes and not any(causes) else 1


def main() -> int:
    try:
        return run(options())
    except (TareError, OSError) as error:
        print(f"run-benchmarks: {error}", file=sys.stderr)
        return getattr(error, "status", 1)
