"""Times the report of a campaign as large as LSBS's, and of one ten times that, with the peak of its memory."""

import itertools
import random
import tempfile
from pathlib import Path

from timing import time_command

# LSBS ran 20 benchmarks 20 times on 39 platforms, over three machines.
# Hosts, platforms on each, benchmarks and rounds. The last shape has the most figures for its size.
SHAPES = [(3, 13, 20, 20), (3, 13, 200, 20), (3, 13, 20, 200), (1, 2, 780, 10)]
HEADER = "host,platform,benchmark,metric,unit,round,value"


def table(hosts: int, engines: int, benchmarks: int, rounds: int) -> list[str]:
    chance = random.Random(1)
    platforms = ["native", *(f"engine-{number}" for number in range(1, engines))]
    return [
        f"host-{host},{platform},benchmark-{benchmark},score,1/s,{number},{chance.lognormvariate(7 - place / 50, 0.03)}"
        for host, (place, platform), benchmark, number in itertools.product(
            range(hosts), enumerate(platforms), range(benchmarks), range(1, rounds + 1)
        )
    ]


if __name__ == "__main__":
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as temporary:
            source, out, rows = Path(temporary, "campaign.csv"), Path(temporary, "out"), table(*shape)
            source.write_text("\n".join([HEADER, *rows]))
            print(f"{len(rows):,} values, {' x '.join(map(str, shape))}:")
            time_command("import", "import", source, "--out", out)
            time_command("report", "report", out)
