"""The flags and commands that keep a machine quiet."""

import argparse
import re
from pathlib import Path

from tare_cli.flags import Add, Command, length_of_time
from tare_runner.knobs import KNOBS
from tare_runner.workspace import DEFAULT_PARENT


def temperature(text: str) -> float:
    found = re.fullmatch(r"(\d{1,3}(?:\.\d+)?) ?°?[Cc]?", text)
    if not found or not 0 < float(found[1]) <= 110:
        raise argparse.ArgumentTypeError(f"'{text}' is not a temperature in degrees Celsius up to 110, such as 55")
    return float(found[1])


def add_to(run: Add, command: Command) -> None:
    run("--tune", action="store_true", help="apply the remedies of `tare doctor` while the run lasts")
    run("--tune-except", metavar="A,B", help=f"what --tune leaves alone, of {', '.join(KNOBS)}")
    run("--cool-down", metavar="CELSIUS", type=temperature, help="wait for this temperature before each measurement")
    run("--cool-limit", metavar="TIME", type=length_of_time, help="the longest that each wait lasts; default: 10m")
    run("--neighbour", choices=["cpu", "memory", "disk"], help="a competing workload in a second container or guest")

    add = command("doctor", "doctor.run", "what can run here, what makes noise, and how to mend each")
    add("--scratch", metavar="DIR", type=Path, default=DEFAULT_PARENT, help="as for run; default: %(default)s")
    add("--json", action="store_true", help="print JSON")
