"""A run on other machines has a list of them, and with several, a result folder for each."""

import json
import re
from pathlib import Path
from typing import Any

from tare_runner.errors import TareError
from tare_runner.journal import NAME

HOSTS = "hosts.json"


def read_hosts(folder: Path) -> list[dict[str, Any]]:
    try:
        hosts = json.loads((folder / HOSTS).read_bytes())["hosts"]
        if hosts and all(re.fullmatch(r"[.]|[\w-]+", one["folder"]) and one["order"] for one in hosts):
            return list(hosts)
    except (ValueError, LookupError, TypeError):
        pass
    raise TareError(f"{folder / HOSTS} is damaged")


def parts(folder: Path) -> list[str]:
    """The folders within it that hold a machine's journal. It has none if it holds its own."""
    if (folder / NAME).exists() or not (folder / HOSTS).is_file():
        return []
    if found := [one["folder"] for one in read_hosts(folder) if (folder / one["folder"] / NAME).exists()]:
        return found
    raise TareError(f"no results have been brought back to {folder} yet. `tare resume` waits for them.")


def absent(folder: Path) -> list[str]:
    """The machines that have no results here."""
    hosts = read_hosts(folder) if parts(folder) else []
    return [one["destination"] for one in hosts if not (folder / one["folder"] / NAME).exists()]
