"""Times the commands that read results or plan a run, on an input of the usual size and on one ten times that."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from campaign import HEADER, table
from timing import time_command
from web_list import describe, serving, time_page

# A default run has about so many platforms, figures for each, and rounds. A history has so many runs.
PLATFORMS, FIGURES, ROUNDS, RUNS = 6, 14, 10, 20


def import_table(folder: Path, figures: int, rounds: int = ROUNDS) -> Path:
    source, out = folder / "table.csv", folder / f"{figures}-by-{rounds}"
    source.write_text("\n".join([HEADER, *table(1, PLATFORMS, figures, rounds)]))
    time_command(f"import of {figures} figures", "import", source, f"--out={out}")
    return out


def time_other_ways(results: Path) -> None:
    """Read the same folder through the web page, and through the Python module in a new interpreter."""
    with serving(results.parent) as (address, pid):
        for page, query in ((f"run/{results.name}", ""), ("compare", f"run={results.name}&")):
            describe(f"  the web page /{page}", [time_page(address.replace("/?", f"/{page}?{query}"), pid, "engine-1")])
    started = time.monotonic()
    subprocess.run([sys.executable, "-B", "-c", "import sys, tare; tare.summary(sys.argv[1])", results], check=True)
    print(f"  import tare, and tare.summary: {time.monotonic() - started:.1f} s")


def time_commands(folder: Path, factor: int) -> None:
    usual = import_table(folder, FIGURES)
    results = usual if factor == 1 else import_table(folder, FIGURES * factor)
    time_command("report", "report", results)
    time_other_ways(results)
    again = import_table(folder, FIGURES * factor, ROUNDS + 1)
    time_command("compare", "compare", "--max-loss=5", results, again)
    time_command("score", "score", results, again)
    runs = [shutil.copytree(usual, folder / f"run-{number}") for number in range(RUNS * factor)]
    time_command(f"history of {len(runs)} runs", "history", f"--out={folder}/history", *runs)

    replies = (f"64 bytes from 10.0.0.2: icmp_seq={number} ttl=64 time=0.05 ms\n" for number in range(3000 * factor))
    ending = "1 packets transmitted, 1 received, 0% packet loss\nrtt min/avg/max/mdev = 0.05/0.05/0.05/0.0 ms\n"
    (output := folder / "ping.txt").write_text("".join(replies) + ending)
    time_command("parse", "parse", "ping", output)

    sweep = f"--sweep=n={','.join(map(str, range(4 * factor)))}"
    time_command("plan of a sweep", "run", "--command=sleep {n}", sweep, "--platforms=docker", "--dry-run")


if __name__ == "__main__":
    print("With no input:")
    for name in ("--version", "list", "doctor"):
        time_command(name, name)
    for factor in (1, 10):
        print(f"At {factor} times the usual size:")
        with tempfile.TemporaryDirectory() as temporary:
            time_commands(Path(temporary), factor)
