"""Usage, as root: inspect_cost ROUNDS. What it costs a process that `tare inspect` watches it.

Two copies of the process share one CPU, and each is watched in turn. So the machine's drift falls on both alike.
"""

import math
import multiprocessing
import os
import resource
import subprocess
import sys
from collections.abc import Callable, MutableSequence
from pathlib import Path

from runs import describe
from tare_model.intervals import Estimate

TARE = Path(__file__).parents[2] / "tare"
SECONDS = 10


def compute() -> None:
    sum(range(1000))


def fork() -> None:
    """A profile costs most at each fork and each switch of context."""
    if not os.fork():
        os._exit(0)
    os.wait()


def work(step: Callable[[], None], counts: MutableSequence[int], place: int) -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    while True:
        step()
        counts[place] += 1


def watch(pid: int | None, counts: MutableSequence[int], place: int) -> float:
    """Return the logarithm of the watched copy's rate against the other's."""
    before = list(counts)
    subprocess.run([TARE, "inspect", f"--pid={pid}", f"--seconds={SECONDS}"], stdout=subprocess.DEVNULL, check=True)
    return math.log((counts[place] - before[place]) / (counts[1 - place] - before[1 - place]))


def count_cpu_seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(step: Callable[[], None], rounds: int) -> None:
    counts = multiprocessing.RawArray("q", 2)
    copies = [multiprocessing.Process(target=work, args=(step, counts, place), daemon=True) for place in (0, 1)]
    for copy in copies:
        copy.start()
    before = count_cpu_seconds()
    logs = {n: sum(watch(copy.pid, counts, place) for place, copy in enumerate(copies)) / 2 for n in range(rounds)}
    own = (count_cpu_seconds() - before) / (2 * rounds)
    print(f"{step.__name__}: {describe(Estimate.of(logs).interval())}. Tare used {own:.2f} s of CPU for each watch.")
    for copy in copies:
        copy.kill()
        copy.join()


if __name__ == "__main__":
    for each in (compute, fork):
        measure(each, int(sys.argv[1]))
