"""Times the report of a campaign as large as LSBS's, and of one ten times that, with the peak of its memory."""

import itertools
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# LSBS ran 20 benchmarks 20 times on 39 platforms, over three machines.
HOSTS, PLATFORMS, BENCHMARKS, ROUNDS = 3, 13, 20, 20
TARE = [sys.executable, "-B", "-c", "import sys; from tare_cli.main import main; sys.exit(main())"]


def table(benchmarks: int, rounds: int) -> list[str]:
    chance = random.Random(1)
    platforms = ["native", *(f"engine-{number}" for number in range(1, PLATFORMS))]
    return [
        f"host-{host},{platform},benchmark-{benchmark},score,1/s,{number},{chance.lognormvariate(7 - place / 50, 0.03)}"
        for host, (place, platform), benchmark, number in itertools.product(
            range(HOSTS), enumerate(platforms), range(benchmarks), range(1, rounds + 1)
        )
    ]


def timed(*arguments: str | Path) -> str:
    started = time.monotonic()
    process = subprocess.Popen([*TARE, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed")
    return f"{arguments[0]} {time.monotonic() - started:.1f} s, {usage.ru_maxrss >> 10} MiB"


if __name__ == "__main__":
    for benchmarks, rounds in ((BENCHMARKS, ROUNDS), (10 * BENCHMARKS, ROUNDS), (BENCHMARKS, 10 * ROUNDS)):
        with tempfile.TemporaryDirectory() as temporary:
            source, out, rows = Path(temporary, "campaign.csv"), Path(temporary, "out"), table(benchmarks, rounds)
            source.write_text("\n".join(["host,platform,benchmark,metric,unit,round,value", *rows]))
            figures = timed("import", source, "--out", out), timed("report", out)
            print(f"{len(rows):,} values, {benchmarks} benchmarks, {rounds} rounds: {'; '.join(figures)}", flush=True)
