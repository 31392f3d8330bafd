"""The command line."""

import argparse
import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

from tare_runner.errors import TareError, require_known
from tare_runner.workspace import DEFAULT_PARENT, sweep


def positive(kind: Callable[[str], float], what: str) -> Callable[[str], float]:
    def convert(text: str) -> float:
        try:
            if 0 < kind(text) < 1e6:
                return kind(text)
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"'{text}' is not {what} above 0 and below a million")

    return convert


def command_line() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="tare", description="What containers and virtual machines cost against bare metal."
    )
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, function: str, summary: str) -> Callable[..., argparse.Action]:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(function=function)
        return sub.add_argument

    add = command("run", "running.run", "measure and report")
    add("study", nargs="?", metavar="STUDY", help="default: quick")
    add("--host", metavar="H", help="default: this machine")
    add("--platforms", metavar="A,B", help="native is always added")
    add("--benchmarks", metavar="X,Y")
    add("--scale", metavar="S", help="smoke, quick or paper")
    add("--rounds", metavar="N", type=positive(int, "a whole number"))
    add("--seed", metavar="N", type=int, help="for the order of the platforms; default: random, and recorded")
    add("--out", metavar="DIR", type=Path, help="a new folder; default: one under results/")
    add(
        "--scratch",
        metavar="DIR",
        type=Path,
        default=DEFAULT_PARENT,
        help="a folder on the disk to measure; default: %(default)s",
    )
    add("--timeout", metavar="SECONDS", type=positive(float, "a number"), help="when a tool counts as hung")
    add("--guest-cpus", metavar="N", type=positive(int, "a whole number"), help="default: all")
    add("--guest-memory", metavar="MIB", type=positive(int, "a whole number"), help="default: three quarters")
    add("--partition", metavar="DEVICE", help="an empty block device for kvm:partition to overwrite")
    add("--dry-run", action="store_true", help="print the plan and its duration")

    add = command("resume", "running.resume", "finish an interrupted run, and try its failures again")
    add("folder", metavar="DIR", type=Path)
    add("--scratch", metavar="DIR", type=Path, help="default: as before")
    add("--timeout", metavar="SECONDS", type=positive(float, "a number"), help="default: as before")

    add = command("report", "reading.report", "write the summary and the report again")
    add("folders", metavar="DIR", type=Path, nargs="+")
    add("--out", metavar="DIR", type=Path, help="default: the result folder")

    add = command("parse", "reading.parse", "print a tool's saved output as JSON")
    add("tool", metavar="TOOL", help="the program's own name, such as bonnie++")
    add("file", metavar="FILE", help="- is standard input")

    add = command("list", "listing.run", "hosts, engines, benchmarks and studies")
    add("--json", action="store_true")

    add = command("lock", "upkeep.renew_locks", "renew the pins through apt")
    add("locks", metavar="LOCK", nargs="*", help="a folder of pkgs/locks; default: all")

    add = command("check", "upkeep.check", "run all tests")
    add("parts", metavar="PART", nargs="*", help="lint, flake, engines or nixos; default: all. Or accept")

    command("nix", "", "run Nix after set-up, with the pins that it needs (./tare only)")
    return parser, list(commands.choices)


def main() -> int:
    parser, known = command_line()
    arguments = sys.argv[1:] or ["--help"]
    try:
        if arguments[0] == "nix":
            os.execvp("nix", arguments)
        if not arguments[0].startswith("-"):
            require_known("command", arguments[0], known)
        given = parser.parse_args(arguments)
        sweep()
        # Each command imports only what it needs.
        module, function = given.function.split(".")
        return int(getattr(importlib.import_module(f"tare_cli.{module}"), function)(given))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (TareError, OSError, KeyboardInterrupt) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print(f"tare: {cause or 'interrupted'}", file=sys.stderr)
        return getattr(error, "status", 1)
