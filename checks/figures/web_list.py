"""Times the web page's list with 200 result folders, and what watching a run costs the server.

Usage: web_list [FOLDER]. Each result folder is a copy of that one's journal, or else of a default run's.
"""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

FOLDERS, TRIALS = 200, 10
DEFAULT_RUN = Path("analysis/tests/default-run/journal.txt")


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextlib.contextmanager
def serving(results: Path) -> Iterator[tuple[str, int]]:
    """Yield the address of a server for that folder, and its process id."""
    command, environment = ["./tare", "serve", str(results), "--port=0"], {"XDG_STATE_HOME": f"{results}/.state"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().strip(), server.pid
        finally:
            server.terminate()


def time_page(address: str, pid: int, expected: str) -> tuple[float, float]:
    """Return the seconds until the page had arrived, and the server's CPU seconds."""
    started, cpu = time.monotonic(), cpu_seconds(pid)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as response:
        if expected not in response.read().decode():
            sys.exit(f"the page lacks '{expected}'")
    return time.monotonic() - started, cpu_seconds(pid) - cpu


def describe(what: str, trials: list[tuple[float, float]]) -> None:
    seconds, cpu = zip(*trials, strict=True)
    print(f"{what}: {statistics.median(seconds):.2f} s, and {statistics.mean(cpu):.2f} s of CPU")


def measure(root: Path, address: str, pid: int) -> None:
    last = f"run-{FOLDERS}"
    describe("the list, the first time", [time_page(address, pid, last)])
    describe("the list again", [time_page(address, pid, last) for _ in range(TRIALS)])
    run, changed = address.replace("/?", f"/run/{last}?"), []
    for _ in range(TRIALS):
        (root / last / "journal.jsonl").touch()
        changed.append(time_page(run, pid, "Figures"))
    describe("a run whose journal has changed", changed)
    describe("a run whose journal has not", [time_page(run, pid, "Figures") for _ in range(TRIALS)])


if __name__ == "__main__":
    journal = Path(sys.argv[1], "journal.jsonl") if sys.argv[1:] else DEFAULT_RUN
    print(f"{FOLDERS} folders, each with a journal of {journal.stat().st_size >> 10} KiB")
    with tempfile.TemporaryDirectory() as temporary:
        results = Path(temporary, "results")
        for number in range(1, FOLDERS + 1):
            (results / f"run-{number}").mkdir(parents=True)
            shutil.copy(journal, results / f"run-{number}/journal.jsonl")
        with serving(results) as (address, pid):
            measure(results, address, pid)
