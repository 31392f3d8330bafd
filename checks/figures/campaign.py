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
# Hosts, platforms on each, benchmarks and rounds. The last shape has the most figures for its size.
SHAPES = [(3, 13, 20, 20), (3, 13, 200, 20), (3, 13, 20, 200), (1, 2, 780, 10)]
HEADER = "host,platform,benchmark,metric,unit,round,value"
TARE = [sys.executable, "-B", "-c", "import sys; from tare_cli.main import main; sys.exit(main())"]


def table(hosts: int, engines: int, benchmarks: int, rounds: int) -> list[str]:
    chance = random.Random(1)
    platforms = ["native", *(f"engine-{number}" for number in range(1, engines))]
    return [
        f"host-{host},{platform},benchmark-{benchmark},score,1/s,{number},{chance.lognormvariate(7 - place / 50, 0.03)}"
        for host, (place, platform), benchmark, number in itertools.product(
            range(hosts), enumerate(platforms), range(benchmarks), range(1, rounds + 1)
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
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as temporary:
            source, out, rows = Path(temporary, "campaign.csv"), Path(temporary, "out"), table(*shape)
            source.write_text("\n".join([HEADER, *rows]))
            figures = timed("import", source, "--out", out), timed("report", out)
            print(f"{len(rows):,} values, {' x '.join(map(str, shape))}: {'; '.join(figures)}", flush=True)
