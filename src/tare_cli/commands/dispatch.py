"""Finds the command among those that it is given, and turns an error into a message and an exit status."""

import argparse
import atexit
import gc
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from types import ModuleType

from tare_cli import VERSION
from tare_cli.sudo import helper
from tare_model.errors import TareError, describe_error, require_known
from tare_model.flag_parser import FlagParser
from tare_runner.status import post

Commands = Mapping[str, ModuleType]
# Its arguments are Nix's own, so they are never parsed here.
NIX_COMMAND = "nix"
NIX_SUMMARY = "run Nix after set-up, with the pins that it needs (not under `nix run`)"


def build_parser(commands: Commands) -> argparse.ArgumentParser:
    parser = FlagParser(prog="tare", description="What containers and virtual machines cost against bare metal.")
    parser.add_argument("--version", action="version", version=f"tare {VERSION}")
    subparsers = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, command in commands.items():
        subparser = subparsers.add_parser(name, help=command.SUMMARY, description=command.SUMMARY, allow_abbrev=False)
        subparser.set_defaults(run_command=command.run, format_usage=subparser.format_usage)
        command.add_arguments(subparser)
    subparsers.add_parser(NIX_COMMAND, help=NIX_SUMMARY, description=NIX_SUMMARY)
    return parser


def parse_arguments(commands: Commands, arguments: list[str]) -> argparse.Namespace:
    """Parse them as argparse does, but answer a mistyped command or flag with the nearest known one."""
    if not arguments[0].startswith("-"):
        require_known("command", arguments[0], [*commands, NIX_COMMAND])
    if arguments[0] in ("run", "explain", "size") and "--" in arguments[:-2]:
        place = arguments.index("--")
        arguments = [*arguments[:place], f"--container={shlex.join(arguments[place + 1 :])}"]
    parser = build_parser(commands)
    args, unknown = parser.parse_known_args(arguments)
    for flag in (word.partition("=")[0] for word in unknown if re.match(r"--\w", word)):
        require_known("flag", flag, ["--help", *re.findall(r"--[\w-]+", args.format_usage())])
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return args


def run_command(commands: Commands, clear_up: Callable[[], None]) -> int:
    # Collecting the objects of pandas and matplotlib would add a third of a second to the exit.
    atexit.register(gc.freeze)
    # Nor need they be searched for cycles again and again while they are imported.
    gc.set_threshold(50_000)
    # A report has signs such as µ, which the encoding of a locale may lack. A log gets each line when it is said.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", line_buffering=True)
    arguments = sys.argv[1:] or ["--help"]
    try:
        if arguments[0] == NIX_COMMAND:
            os.execvp("nix", arguments)
        if arguments[0] == helper.ARGUMENT:
            return helper.serve(arguments[1])
        args = parse_arguments(commands, arguments)
        # It promises to change nothing.
        if arguments[0] != "inspect":
            clear_up()
        status = int(args.run_command(args))
        post(has_ended=True)
        return status
    except BrokenPipeError:
        # Python would otherwise complain again when it flushes the output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (TareError, OSError, KeyboardInterrupt) as error:
        print(f"tare: {describe_error(error)}", file=sys.stderr)
        about = list(error.about) if isinstance(error, TareError) else []
        was_interrupted = any(isinstance(each, KeyboardInterrupt) for each in (error, error.__context__))
        post(has_ended=True, error=describe_error(error), about=about, was_interrupted=was_interrupted)
        return error.status if isinstance(error, TareError) else 1
