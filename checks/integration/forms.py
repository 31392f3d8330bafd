"""Runs a benchmark sliced and whole in turn, to compare what the two forms score."""

import contextlib
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import pytest

from harness import CHECKOUT, descendants, journal, realise

FEWEST_PAIRS, MOST_PAIRS = 3, 9
Scores = dict[str, float]

needs_slow_disk = pytest.mark.skipif(
    not all(map(os.path.exists, ["/dev/fuse", "/dev/loop-control"])), reason="needs FUSE and loop devices"
)


def on_slow_disk(folder: Path, features: str = "has_journal") -> list[object]:
    """Return the start of a command line for which `folder`/mounted is on a disk whose flush takes 100 ms."""
    program = realise(f"import {CHECKOUT}/checks/integration/known-answers/slow-disk.nix").stdout.strip()
    return ["unshare", "--mount", f"{program}/bin/slow-disk", folder, features]


def call_with_priority(*command: object, log: Path) -> None:
    """Run it ahead of other work, under which several platforms in turns would get more CPU time than one alone.

    Linux shares the CPUs among sessions first, and each sandbox is one.
    """
    words = ["nice", "-n", "-20", *map(str, command)]
    with log.open("w") as file, subprocess.Popen(words, stdout=file, stderr=file, start_new_session=True) as process:
        raised: set[int] = set()
        while process.poll() is None:
            for pid in {process.pid, *descendants(process.pid)}:
                with contextlib.suppress(OSError):
                    if os.getsid(pid) == pid and pid not in raised:
                        Path(f"/proc/{pid}/autogroup").write_text("-20")
                        raised.add(pid)
            time.sleep(0.1)
    assert process.returncode == 0, log.read_text()[-3000:]


def run_rounds(folder: Path, *flags: object, rounds: int = 1, disk_features: str = "") -> Path:
    """Return the result folder. With `disk_features`, the scratch folder is on a slow disk."""
    folder.mkdir()
    disk = on_slow_disk(folder, disk_features) if disk_features else []
    scratch = [f"--scratch={folder}/mounted"] if disk else []
    run = [CHECKOUT / "tare", "run", *flags, *scratch, f"--rounds={rounds}", f"--out={folder}/out"]
    call_with_priority(*disk, *run, log=folder / "log")
    assert not journal(folder / "out", "failure") + journal(folder / "out", "skip")
    return folder / "out"


def read_scores(out: Path, is_sliced: bool) -> Scores:
    """Return the mean scores by platform, benchmark and metric, once they are sure to be of the right form."""
    samples = journal(out, "sample")
    assert {bool(sample.get("slices")) for sample in samples} == {is_sliced}
    scores: dict[str, list[float]] = {}
    for sample in samples:
        for metric, value in sample["values"].items():
            scores.setdefault(f"{sample['case']} {sample['benchmark']} {metric}", []).append(value)
    return {name: statistics.geometric_mean(values) for name, values in scores.items()}


def divide(sliced: Scores, whole: Scores, platforms: Iterable[str]) -> Scores:
    return {name: sliced[name] / whole[name] for name in whole if name.split()[0] in platforms}


def require_agreement(measure_pair: Callable[[int], Scores], factor: float, fewest_pairs: int = FEWEST_PAIRS) -> None:
    """Require the median of each ratio to be within a factor of 1. More pairs outvote noise, but never a bias."""
    pairs: list[Scores] = []
    for number in range(MOST_PAIRS):
        pairs.append(measure_pair(number))
        medians = {name: statistics.median(pair[name] for pair in pairs) for name in pairs[0]}
        assert medians
        print(f"sliced over whole, after {len(pairs)} pairs: {medians}")
        if len(pairs) >= fewest_pairs and all(1 / factor < median < factor for median in medians.values()):
            return
    pytest.fail(f"the two forms disagree: {pairs}")
