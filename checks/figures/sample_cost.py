"""The runner's own CPU time for each sample, against the length of the run. The platforms answer at once."""

import random
import runpy
import tempfile
import time
from pathlib import Path

from tare_model.entries import Sample

FAKE = runpy.run_path(str(Path(__file__).parents[2] / "src/tests/runner/fake_machine.py"))


def measure(**changes: object) -> str:
    chance = random.Random(1)
    world = FAKE["World"](tool=lambda platform, benchmark: chance.lognormvariate(0, 0.1))
    # In memory, so that syncing the journal costs nothing.
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        started = time.process_time()
        journal = FAKE["run"](Path(folder), world, FAKE["make_request"](**changes))
        seconds = time.process_time() - started
    samples = len(list(journal.select(Sample)))
    return f"{samples} samples, {1000 * seconds / samples:.2f} ms each"


if __name__ == "__main__":
    measure(rounds=2)
    for rounds in (20, 200, 2000):
        print(f"--rounds {rounds}: {measure(rounds=rounds)}")
        print(f"--precision, for about {rounds} rounds: {measure(rounds=10, precision=0.001, budget=2 * rounds)}")
