"""Times one of Tare's commands as its user meets it."""

import itertools
import os
import subprocess
import time
from pathlib import Path

TARE = Path("tare").resolve()


def time_command(label: str, *arguments: str | Path, folder: Path | None = None) -> None:
    """Run it in that folder. Print its time, the memory of its largest process, and its longest silence."""
    moments, lines = [time.monotonic()], []
    with subprocess.Popen(
        [TARE, *arguments], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or []:
            moments.append(time.monotonic())
            lines.append(line)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{label} failed: {''.join(lines[-10:])}")
    moments.append(time.monotonic())
    silence = max(later - earlier for earlier, later in itertools.pairwise(moments))
    figures = f"{moments[-1] - moments[0]:.1f} s, {usage.ru_maxrss >> 10} MiB, silent for at most {silence:.1f} s"
    print(f"  {label}: {figures}", flush=True)
