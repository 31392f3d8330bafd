"""The `tare` that pip installs. It reads results by itself, and hands every other command to the flake's ./tare."""

import json
import os
import sys
from importlib import metadata
from pathlib import Path

from tare_cli import main as command_line

WITHOUT_NIX = ("report", "compare", "history", "import", "parse", "inspect", "score")
SHIPPED_FLAKE = "share/tare/flake.nix"


def find_flake() -> Path:
    """Return the checkout of an editable install, or else the copy that came in the wheel."""
    if ((checkout := Path(__file__).parents[2]) / "flake.nix").exists():
        return checkout
    (flake,) = (file for file in metadata.files("tare") or [] if file.match(SHIPPED_FLAKE))
    return Path(flake.locate()).parent


def find_revision() -> str:
    """Return the commit that pip installed, if it was given a Git URL."""
    origin = json.loads(metadata.distribution("tare").read_text("direct_url.json") or "{}")
    return str(origin.get("vcs_info", {}).get("commit_id", ""))[:12]


def main() -> int:
    name = "".join(sys.argv[1:2])
    # The commands that a summary suggests begin with this. It is the whole path, since sudo has a PATH of its own.
    os.environ["TARE_PROGRAM"] = os.path.abspath(sys.argv[0])
    if name in command_line.COMMAND_NAMES and name not in WITHOUT_NIX:
        os.environ["TARE_REVISION"] = find_revision()
        os.execv("/bin/sh", ["sh", str(find_flake() / "tare"), *sys.argv[1:]])
    # In an editable install the parsers are still in the checkout, where they are looked for by default.
    if (parsers := Path(__file__).with_name("benchmarks")).is_dir():
        os.environ.setdefault("TARE_PARSERS", str(parsers))
    return command_line.main()
