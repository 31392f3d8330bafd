"""`run-benchmarks` on a host: `tare run` as tare.toml sets it, into the next numbered folder, with a log beside it."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tare_cli import settings
from tare_runner.errors import TareError


def next_folder(results: Path, study: str) -> Path:
    """Numbered, since a Pi has no clock."""
    taken = [int(found[0]) for path in results.iterdir() if (found := re.match(r"\d+", path.name))]
    return results / f"{max(taken, default=0) + 1:03}-{re.sub(r'[^A-Za-z0-9]+', '-', Path(study).stem)}"


def run(given: settings.Settings) -> int:
    given.results.mkdir(parents=True, exist_ok=True)
    folder = next_folder(given.results, given.study)
    command = [os.environ["TARE_PROGRAM"], "run", given.study, *given.flags, f"--out={folder}", *sys.argv[1:]]
    with (
        open(f"{folder}.log", "w", buffering=1) as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as tare,
    ):
        for line in tare.stdout or []:
            print(line, end="", flush=True)
            log.write(line)
    # The card may be pulled at any moment from here on.
    os.sync()
    return tare.returncode


def main() -> int:
    try:
        given = settings.read(settings.location())
        status = run(given)
    except (TareError, OSError, KeyboardInterrupt) as error:
        print(f"run-benchmarks: {str(error) or 'interrupted'}", file=sys.stderr)
        return getattr(error, "status", 1)
    # Only as the service: someone who typed the command is still using the machine.
    if given.power_off and os.environ.get("SYSTEMD_EXEC_PID") == str(os.getpid()):
        subprocess.run(["systemctl", "poweroff", "--no-block"], check=True)
    return status
