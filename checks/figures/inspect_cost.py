"""Usage, as root: inspect_cost ROUNDS. The rate of a process while `tare inspect` watches it, against its own."""

import math
import os
import subprocess
import sys
from pathlib import Path

from runs import describe
from tare_model.intervals import Estimate

TARE = Path(__file__).parents[2] / "tare"
SECONDS = 10
# A profile costs most at each fork and each switch of context.
STEPS = {"computing": "sum(range(1000))", "forking": "os.fork() or os._exit(0); os.wait()"}
WORKER = """
import os, select, sys, time
began, count = time.monotonic(), 0
while not select.select([0], [], [], 0)[0]:
    {step}
    count += 1
print(count / (time.monotonic() - began))
"""


def measure_rate(step: str, is_watched: bool) -> float:
    """The time includes Tare's own start and end."""
    command = [sys.executable, "-c", WORKER.format(step=step)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        watching = [str(TARE), "inspect", f"--pid={worker.pid}", f"--seconds={SECONDS}"]
        subprocess.run(watching if is_watched else ["sleep", str(SECONDS)], stdout=subprocess.DEVNULL, check=True)
        return float(worker.communicate()[0])


def compare(step: str, number: int) -> float:
    rates = {is_watched: measure_rate(step, is_watched) for is_watched in (bool(number % 2), not number % 2)}
    return math.log(rates[True] / rates[False])


if __name__ == "__main__":
    for place, cpus in {"a CPU to spare": os.sched_getaffinity(0), "one CPU": {min(os.sched_getaffinity(0))}}.items():
        os.sched_setaffinity(0, cpus)
        for name, step in STEPS.items():
            ratios = {number: compare(step, number) for number in range(int(sys.argv[1]))}
            print(f"{name}, with {place}: {describe(Estimate.of(ratios).interval())}", flush=True)
