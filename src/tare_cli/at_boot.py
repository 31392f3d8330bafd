"""Applies tare.toml when a host image starts."""

import subprocess
import sys
from pathlib import Path

from tare_cli import settings
from tare_model.errors import TareError

KEYS = Path("/root/.ssh/authorized_keys")


def main() -> int:
    path = settings.location()
    path.with_name(settings.COMPLAINT).unlink(missing_ok=True)
    try:
        given = settings.read(path)
    except TareError as error:
        settings.complain(path, error)
        print(f"tare: {error}", file=sys.stderr)
        return error.status
    KEYS.parent.mkdir(mode=0o700, exist_ok=True)
    KEYS.write_text(f"{given.ssh_key}\n")
    for unit, wanted in (("ssh.service", given.ssh_key), ("run-benchmarks.target", given.start_at_boot)):
        if wanted:
            subprocess.run(["systemctl", "start", "--no-block", unit], check=True)
    return 0
