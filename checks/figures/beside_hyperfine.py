"""Looks for a planted loss of 2% in real commands, with Tare and with hyperfine, in the same time for each.

Each command reads a file, and the slower version's is 2% longer. A second trial has no loss, to count false alarms.
Hyperfine gives no verdict, so its runs get Welch's test, as its manual suggests.
"""

import argparse
import contextlib
import itertools
import json
import math
import multiprocessing
import random
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from scipy.stats import ttest_ind

from runs import run_tare
from tare_analysis.summary import list_rows
from tare_model.intervals import Verdict

# Each command, with the thousands of lines that take it about a tenth of a second.
COMMANDS = {
    "gzip -c": 40,
    "sha512sum": 900,
    "sort --parallel=1": 170,
    "sed s/[aeiou]/_/g": 50,
    "awk '{ seen[$1]++ }'": 400,
    "grep -cE '(a|b)c+d.*e$'": 700,
}
LOSS = 0.02


@dataclass(frozen=True)
class Trial:
    # The logarithm of how many times as long the second command took, less what was planted.
    error: float
    says_slower: bool
    says_faster: bool
    seconds: float


def write_lines(path: Path, count: int) -> None:
    letters = bytes.maketrans(bytes(range(256)), (b"abcdefghijklmnopqrstuvwxyz" + b" " * 6) * 8)
    text = random.Random(1).randbytes(count * 48).translate(letters)
    path.write_bytes(b"".join(text[start : start + 48] + b"\n" for start in range(0, len(text), 48)))


def try_tare(commands: list[str], folder: Path, planted: float, seconds: float) -> Trial:
    run = run_tare(*(f"--command={each}" for each in commands), f"--mount={folder}", f"--budget={seconds}")
    row = list_rows(run.results)[1]
    error = math.log(100 / row.interval.relative) - planted
    return Trial(error, row.verdict == Verdict.SLOWER, row.verdict == Verdict.FASTER, run.seconds)


def try_hyperfine(commands: list[str], planted: float, seconds: float) -> Trial:
    def time_runs(runs: int) -> list[list[float]]:
        flags = ["--style=none", "--warmup=1", f"--runs={runs}", "--export-json=/dev/stdout"]
        command = ["./tare", "nix", "shell", ".#tools.hyperfine", "--command", "hyperfine", *flags, *commands]
        output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
        # It writes the file again after each command.
        return [each["times"] for each in json.loads(output[output.rindex('{\n  "results"') :])["results"]]

    old, new = time_runs(max(3, round(seconds / sum(map(statistics.fmean, time_runs(3))))))
    ratio, differs = (
        math.log(statistics.fmean(new) / statistics.fmean(old)),
        ttest_ind(old, new, equal_var=False)[1] < 0.05,
    )
    return Trial(ratio - planted, differs and ratio > 0, differs and ratio < 0, sum(old + new))


def come_and_go(seed: int) -> None:
    """Copy memory for up to four seconds, rest for as long, and so on."""
    chance, block = random.Random(seed), bytearray(64 << 20)
    while True:
        until = time.monotonic() + chance.uniform(0.2, 4)
        while time.monotonic() < until:
            bytes(block)
        time.sleep(chance.uniform(0.2, 4))


@contextlib.contextmanager
def changing_load(count: int) -> Iterator[None]:
    workers = [multiprocessing.Process(target=come_and_go, args=[number], daemon=True) for number in range(count)]
    for worker in workers:
        worker.start()
    yield
    for worker in workers:
        worker.kill()


def summarize(tool: str, trials: dict[float, list[Trial]]) -> None:
    (_, equal), (_, planted) = sorted(trials.items())
    error = math.sqrt(statistics.fmean(each.error**2 for each in equal + planted))
    print(
        f"{tool}: found {sum(each.says_slower for each in planted)} of {len(planted)}, "
        f"false alarms in {sum(each.says_slower or each.says_faster for each in equal)} of {len(equal)}, "
        f"root mean square error {error:.2%}, "
        f"median {statistics.median(each.seconds for each in equal + planted):.0f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=26, help="what each tool may spend on measuring")
    parser.add_argument("--load", type=int, default=0, help="how many processes come and go beside them")
    args = parser.parse_args()
    trials: dict[str, dict[float, list[Trial]]] = {tool: {0: [], LOSS: []} for tool in ("tare", "hyperfine")}
    with changing_load(args.load):
        for _, (command, thousands), loss in itertools.product(range(args.repeats), COMMANDS.items(), (0, LOSS)):
            with tempfile.TemporaryDirectory() as name:
                write_lines(Path(name, "old"), 1000 * thousands)
                write_lines(Path(name, "new"), round(1000 * thousands / (1 - loss)))
                commands = [f"LC_ALL=C {command} {name}/{file} | wc -c" for file in ("old", "new")]
                trials["tare"][loss].append(try_tare(commands, Path(name), -math.log1p(-loss), args.seconds))
                trials["hyperfine"][loss].append(try_hyperfine(commands, -math.log1p(-loss), args.seconds))
            print(f"{command}, loss {loss:.0%}:", *(f"{tool} {trials[tool][loss][-1]}" for tool in trials), flush=True)
    for tool, own in trials.items():
        summarize(tool, own)


if __name__ == "__main__":
    main()
