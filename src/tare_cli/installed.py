"""The `tare` that pip installs. It carries the parsers, and none of the pinned tools."""

import os
import sys
from pathlib import Path

from tare_cli import main as command_line
from tare_model.errors import UsageError

WITHOUT_NIX = ("report", "compare", "history", "import", "parse")


def main() -> int:
    # In an editable install the parsers are still in the checkout, where they are looked for by default.
    if (parsers := Path(__file__).with_name("benchmarks")).is_dir():
        os.environ.setdefault("TARE_PARSERS", str(parsers))
    name = "".join(sys.argv[1:2])
    if name in command_line.COMMAND_NAMES and name not in WITHOUT_NIX:
        print(
            f"tare: `{name}` needs the tools that Nix pins, and this Tare was installed with pip. Use `./tare {name}` "
            f"in a checkout, which sets up Nix. These work here: {', '.join(WITHOUT_NIX)}.",
            file=sys.stderr,
        )
        return UsageError.status
    return command_line.main()
