"""What Tare itself costs: its warm start, and native's score against that of the same command run by hand."""

import statistics
import subprocess

from runs import describe, run_tare
from tare_model.commands import fill
from tare_model.contrast import Contrast, Term
from tare_model.manifest import Manifest
from tare_runner.parsers import parse

PAIRS, BENCHMARK = 15, "sysbench-cpu"
SHORT_RUN = [f"--benchmarks={BENCHMARK}", "--platforms=native", "--rounds=1", "--schedule=launches"]


def run_by_hand(manifest: Manifest) -> float:
    definition = manifest.benchmarks[BENCHMARK]
    program, *arguments = fill(definition.command, definition.scales["quick"])
    return parse("sysbench", subprocess.check_output([manifest.program(program), *arguments], text=True))["events"]


if __name__ == "__main__":
    run_tare(*SHORT_RUN)
    through_tare, by_hand, starts = [], [], []
    for _ in range(PAIRS):
        run = run_tare(*SHORT_RUN)
        through_tare.append(run.results.measurements[0].values["events"])
        by_hand.append(run_by_hand(run.results.header.manifest))
        starts.append(run.planning_seconds)
    print(f"warm start: {statistics.median(starts):.2f} s")
    contrast = Contrast([Term(1, dict(enumerate(through_tare))), Term(-1, dict(enumerate(by_hand)))])
    print(f"through Tare: {describe(contrast.ratio.interval())} against by hand")
