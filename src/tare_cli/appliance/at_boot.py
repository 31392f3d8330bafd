"""Applies tare.toml when a host image starts."""

import subprocess
import sys
from pathlib import Path

from tare_cli.appliance.config import COMPLAINT_FILE, find_config, read_config, write_complaint
from tare_model.errors import TareError

KEYS = Path("/root/.ssh/authorized_keys")


def main() -> int:
    path = find_config()
    path.with_name(COMPLAINT_FILE).unlink(missing_ok=True)
    try:
        config = read_config(path)
    except TareError as error:
        write_complaint(path, error)
        print(f"tare: {error}", file=sys.stderr)
        return error.status
    KEYS.parent.mkdir(mode=0o700, exist_ok=True)
    KEYS.write_text(f"{config.ssh_key}\n")
    for unit, wanted in (("ssh.service", config.ssh_key), ("run-benchmarks.target", config.start_at_boot)):
        if wanted:
            subprocess.run(["systemctl", "start", "--no-block", unit], check=True)
    return 0
