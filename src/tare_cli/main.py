"""The command line."""

import argparse
import importlib
import os
import re
import sys
from pathlib import Path

from tare_cli import VERSION, temporary
from tare_cli.flags import Add, lasting, length_of_time, percentage, positive, precision, quiet, remote
from tare_model.errors import TareError, require_known
from tare_runner.workspace import DEFAULT_PARENT, sweep


def command_line() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="tare", description="What containers and virtual machines cost against bare metal."
    )
    parser.add_argument("--version", action="version", version=f"tare {VERSION}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, function: str, summary: str) -> Add:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(function=function, usage=sub.format_usage)
        return sub.add_argument

    add = add_to_run = command("run", "running.run", "measure and report")
    add("study", nargs="?", metavar="STUDY", help="a name or a TOML file; default: quick")
    add("--host", metavar="H", help="default: this machine")
    add("--platforms", metavar="A,B", help="native is always added")
    add("--benchmarks", metavar="X,Y", help="default: the study's")
    add("--scale", metavar="S", help="smoke, quick or paper")
    add("--rounds", metavar="N", type=positive(int, "a whole number"), help="default: the study's")
    add(
        "--precision",
        metavar="PERCENT",
        type=precision,
        help="add rounds until each interval is within this of its figure",
    )
    add("--budget", metavar="TIME", type=length_of_time, help="for --precision, such as 30m; default: 1h")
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
    add("--dom0-cpus", metavar="N", type=positive(int, "a whole number"), help="for Xen; default: the study's, or all")
    add("--partition", metavar="DEVICE", help="an empty block device for kvm:partition to overwrite")
    add("--kubeconfig", metavar="FILE", help="the cluster for the platform kubernetes, with --context")
    add("--context", metavar="NAME", help="a context of that file; there is no default")
    add("--command", metavar="CMD", help="time this line of shell in place of the study's benchmarks")
    add("--image", metavar="FILE", type=Path, help="time this OCI or Docker archive's command, or --command in it")
    add(
        "--with", metavar="PACKAGE", dest="packages", action="append", default=[], help="a Debian package for --command"
    )
    add("--mount", metavar="DIR", type=Path, action="append", default=[], help="a folder to copy in, at the same path")
    add("--workdir", metavar="DIR", type=Path, help="where it starts; default: here, if that is mounted")
    add("--metric", metavar="REGEX", help="report the number that its one group finds in the output")
    add("--better", choices=["higher", "lower"], help="for --metric")
    add("--unit", metavar="UNIT", help="for --metric")
    add("--dry-run", action="store_true", help="print the plan and its duration")

    add = command("resume", "running.resume", "finish an interrupted run, and try its failures again")
    add("folder", metavar="DIR", type=Path)
    add("--scratch", metavar="DIR", type=Path, help="default: as before")
    add("--timeout", metavar="SECONDS", type=positive(float, "a number"), help="default: as before")
    add("--budget", metavar="TIME", type=length_of_time, help="for a run with --precision, in all; default: as before")

    add = command("report", "reading.report", "write the summary and the report again")
    add("folders", metavar="DIR", type=Path, nargs="+")
    add("--out", metavar="DIR", type=Path, help="default: the result folder. Several are also shown side by side")

    add = command("compare", "reading.compare", "exit 1 if NEW has regressed from OLD, and print Markdown")
    add("old", metavar="OLD", type=Path)
    add("new", metavar="NEW", type=Path)
    add("--max-loss", metavar="PERCENT", type=percentage, required=True, help="the loss that is still allowed")
    add("--absolute", action="store_true", help="compare the values themselves, and not their ratios to native")

    add = command("import", "reading.import_table", "make a result folder from a CSV or xlsx table")
    add("file", metavar="FILE", type=Path, help="with the columns platform, benchmark, metric, round and value")
    add("--out", metavar="DIR", type=Path, required=True, help="a new folder")
    add("--baseline", metavar="PLATFORM", help="what the table calls native")
    add("--decimal", choices=["point", "comma"], help="for when the numbers could be read either way")
    add("--encoding", metavar="NAME", help="such as cp1252; default: UTF-8, or UTF-16 with a byte-order mark")
    add("--sheet", metavar="NAME", help="for a workbook with several tables")

    add = command("parse", "reading.parse", "print a tool's saved output as JSON")
    add("tool", metavar="TOOL", help="the program's own name, such as bonnie++")
    add("file", metavar="FILE", help="- is standard input")

    add = command("list", "listing.run", "hosts, engines, benchmarks and studies")
    add("--json", action="store_true", help="print JSON")

    for group in (remote, quiet, lasting):
        group.add_to(add_to_run, command)

    add = command("node", "upkeep.node", "run a private single-node Kubernetes until Ctrl-C")
    add("--kubeconfig", metavar="FILE", required=True, help="a new file, for `run --kubeconfig FILE --context tare`")
    add("--scratch", metavar="DIR", default=str(DEFAULT_PARENT), help="for its state and pods; default: %(default)s")

    add = command("lock", "upkeep.renew_locks", "renew the pins through apt")
    add("locks", metavar="LOCK", nargs="*", help="a folder of pkgs/locks; default: all")

    add = command("check", "upkeep.check", "run all tests")
    add("parts", metavar="PART", nargs="*", help="lint, flake, engines or nixos; default: all. Or accept")

    command("nix", "", "run Nix after set-up, with the pins that it needs (./tare only)")
    return parser, list(commands.choices)


def parsed(parser: argparse.ArgumentParser, arguments: list[str]) -> argparse.Namespace:
    """As `parse_args`, but a mistyped flag is answered with the nearest of its command's."""
    given, unknown = parser.parse_known_args(arguments)
    for flag in (word.partition("=")[0] for word in unknown if re.match(r"--\w", word)):
        require_known("flag", flag, ["--help", *re.findall(r"--[\w-]+", given.usage())])
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return given


def main() -> int:
    parser, known = command_line()
    arguments = sys.argv[1:] or ["--help"]
    try:
        if arguments[0] == "nix":
            os.execvp("nix", arguments)
        if not arguments[0].startswith("-"):
            require_known("command", arguments[0], known)
        given = parsed(parser, arguments)
        sweep()
        for parent in (None, DEFAULT_PARENT):
            temporary.sweep(parent)
        # Each command imports only what it needs.
        module, function = given.function.rsplit(".", 1)
        return int(getattr(importlib.import_module(f"tare_cli.{module}"), function)(given))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (TareError, OSError, KeyboardInterrupt) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print(f"tare: {cause or 'interrupted'}", file=sys.stderr)
        return getattr(error, "status", 1)
