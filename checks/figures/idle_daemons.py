"""Do the waiting platforms disturb native? Its slices alternate between their being idle and their being frozen."""

import contextlib
import math
import os
import random
import signal
import sys
import time
from collections.abc import Iterator

from kills import family
from runs import describe, run_tare
from tare_model.benchmark import Better, ScaledBenchmark
from tare_model.intervals import Estimate
from tare_model.journal import Header
from tare_model.platform import NATIVE
from tare_model.settings import DEFAULT_SCRATCH
from tare_runner.machine.sensors import read_processes
from tare_runner.measure import Trial
from tare_runner.sandbox.instance import Instance, time_limit
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace
from tare_runner.schedule.placement import choose_sandbox
from tare_runner.scoring import score

BENCHMARKS = "sysbench-cpu,sysbench-memory,sysbench-fileio,sysbench-fsync,iperf3-receive"
# A process that is woken may have missed some timers, and must catch up before the next slice.
SETTLING_SECONDS = 0.02


@contextlib.contextmanager
def start_all(header: Header) -> Iterator[dict[str, Instance]]:
    with new_workspace(DEFAULT_SCRATCH) as workspace, contextlib.ExitStack() as stack:
        instances: dict[str, Instance] = {}
        for number, case in enumerate(header.request.cases):
            platform = case.platform
            sandbox = choose_sandbox(Sandbox.best(header.manifest, workspace), header.request, case, number)
            instances[platform] = Instance(
                sandbox, stack.enter_context(sandbox.open()), header.manifest.stack(platform)
            )
            instances[platform].start(list(header.manifest.benchmarks.values()))
        yield instances


def signal_all(instances: list[Instance], number: int) -> None:
    for instance in instances:
        for pid in family(instance.sandbox.launchers[instance.channel]):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    time.sleep(SETTLING_SECONDS)


def count_ticks(instances: list[Instance]) -> int:
    readings = (read_processes(each.sandbox.proc_folder(each.channel) or "") for each in instances)
    return sum(reading[0] for reading in readings if reading)


def compare(native: Instance, others: list[Instance], benchmark: ScaledBenchmark, pairs: int) -> Estimate:
    trial = Trial(native.channel, benchmark, native.values, native.sandbox.working_path, time_limit(1), time.monotonic)
    (name, metric), chance, logs = next(iter(benchmark.metrics.items())), random.Random(1), {}
    trial.prepare()
    for pair in range(pairs):
        values = {}
        for number in chance.sample([signal.SIGSTOP, signal.SIGCONT], 2):
            signal_all(others, number)
            trial.run_slice()
            values[number] = score(benchmark, trial.outputs.pop(), 0).values[name]
        sign = 1 if metric.better == Better.HIGHER else -1
        logs[pair] = sign * math.log(values[signal.SIGCONT] / values[signal.SIGSTOP])
    signal_all(others, signal.SIGCONT)
    return Estimate.of(logs)


if __name__ == "__main__":
    header = run_tare(f"--benchmarks={BENCHMARKS}", "--scale=smoke", "--rounds=1").results.header
    with start_all(header) as instances:
        native, others = instances.pop(NATIVE), list(instances.values())
        before = count_ticks(others)
        time.sleep(20)
        print(f"In 20 s, the {len(others)} idle platforms used {(count_ticks(others) - before) / 100:.2f} s of CPU.")
        for name, definition in header.manifest.benchmarks.items():
            benchmark = ScaledBenchmark(name, definition, definition.scales["quick"]).as_slice()
            estimate = compare(native, others, benchmark, int(sys.argv[1]) if sys.argv[1:] else 100)
            print(f"{name}: {describe(estimate.interval())} against its time with the others frozen", flush=True)
