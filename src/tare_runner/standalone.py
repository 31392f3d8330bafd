"""`run-benchmarks` inside a container: runs the payload where it stands, with no baseline to compare against."""

import argparse
import csv
import os
import sys
from dataclasses import replace
from pathlib import Path

from tare_model.benchmark import SCALES, Benchmark, ScaledBenchmark
from tare_model.errors import TareError, describe_error, require_known
from tare_model.flag_parser import FlagParser
from tare_model.folders import require_unused
from tare_model.machine import Machine, Privilege
from tare_model.manifest import Manifest
from tare_model.obstacles import benchmark_obstacle
from tare_runner.machine.describe import describe_machine
from tare_runner.measure import Trial
from tare_runner.progress import say
from tare_runner.sandbox.instance import time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace
from tare_runner.schedule.turns import calibrate, measure_once
from tare_runner.scoring import Measurement


def parse_arguments() -> argparse.Namespace:
    parser = FlagParser(prog="run-benchmarks", description="Runs the benchmarks here, and prints CSV.")
    parser.add_argument(
        "--benchmarks",
        metavar="X,Y",
        type=lambda text: text.split(","),
        help="the benchmarks to run (default: all that can)",
    )
    parser.add_argument("--scale", choices=SCALES, default="quick")
    parser.add_argument(
        "--peer", metavar="ADDRESS", help="a machine that runs `iperf3 --server`, for the network tests"
    )
    parser.add_argument("--scratch", metavar="DIR", type=Path, default=Path("/scratch"))
    parser.add_argument("--out", metavar="DIR", type=Path, help="where to keep each tool's own output")
    return parser.parse_args()


def why_skipped(benchmark: Benchmark, machine: Machine, peer: str | None, was_named: bool) -> str:
    if benchmark.outside or benchmark.application:
        return "it is timed from outside. Use `tare run`."
    if benchmark.needs_root and not was_named:
        return "it needs more than a container's root may do by default. To try it, name it in --benchmarks."
    if benchmark.peer:
        return "" if peer else "it needs a peer. Name one with --peer."
    obstacle = benchmark_obstacle(benchmark, machine)
    return f"{obstacle.cause}. {obstacle.remedy}" if obstacle else ""


def measure_in_place(sandbox: Sandbox, benchmark: ScaledBenchmark, peer: str | None) -> Measurement:
    with sandbox.open() as channel:
        values, limit = sandbox.values | {"peer": peer}, time_limit(benchmark.seconds)
        trial = Trial(channel, benchmark, values, sandbox.working_path, limit, sandbox.now)
        return measure_once(replace(trial, benchmark=calibrate(trial)) if "grow" in benchmark.parameters else trial)


def run(args: argparse.Namespace) -> int:
    manifest = Manifest.read(os.environ["TARE_MANIFEST"])
    names = args.benchmarks or list(manifest.benchmarks)
    for name in names:
        require_known("benchmark", name, manifest.benchmarks)
    if args.out:
        require_unused(args.out)
        args.out.mkdir(parents=True, exist_ok=True)
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["benchmark", "metric", "unit", "better", "value"])
    causes = []
    with new_workspace(args.scratch) as workspace:
        sandbox, machine = Sandbox(manifest, workspace, Privilege.NONE), describe_machine(args.scratch)
        for name in names:
            definition = manifest.benchmarks[name]
            if reason := why_skipped(definition, machine, args.peer, bool(args.benchmarks)):
                print(f"skipped {name}: {reason}", file=sys.stderr)
                continue
            benchmark = ScaledBenchmark(name, definition, definition.scales[args.scale])
            result = measure_in_place(sandbox, benchmark, args.peer)
            if args.out:
                (args.out / f"{name}.txt").write_text(result.output)
            for metric, value in result.values.items():
                table.writerow(
                    [name, metric, definition.metrics[metric].unit, definition.metrics[metric].better, value]
                )
            sys.stdout.flush()
            for warning in result.extras.get("warnings", []):
                say(f"warning: {name}: {warning}")
            if result.cause:
                say(f"failed: {name}: {result.cause}")
            causes.append(result.cause)
    return 0 if causes and not any(causes) else 1


def main() -> int:
    try:
        return run(parse_arguments())
    except (TareError, OSError) as error:
        print(f"run-benchmarks: {describe_error(error)}", file=sys.stderr)
        return getattr(error, "status", 1)
