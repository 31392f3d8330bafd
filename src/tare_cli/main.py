"""The command line: every command, by its name."""

import argparse
from types import ModuleType

from tare_cli import temporary
from tare_cli.commands import (
    archive,
    check,
    compare,
    dispatch,
    doctor,
    explain,
    history,
    import_table,
    inspect_running,
    list_definitions,
    lock,
    node,
    pack,
    parse,
    report,
    resume,
    run,
    score,
    serve,
    size,
    stop,
)
from tare_model.settings import DEFAULT_SCRATCH
from tare_runner.sandbox.workspace import sweep

COMMANDS: dict[str, ModuleType] = {
    "run": run,
    "explain": explain,
    "inspect": inspect_running,
    "size": size,
    "resume": resume,
    "stop": stop,
    "report": report,
    "compare": compare,
    "history": history,
    "serve": serve,
    "import": import_table,
    "parse": parse,
    "list": list_definitions,
    "doctor": doctor,
    "archive": archive,
    "pack": pack,
    "score": score,
    "node": node,
    "lock": lock,
    "check": check,
}
COMMAND_NAMES = (*COMMANDS, dispatch.NIX_COMMAND)


def build_parser() -> argparse.ArgumentParser:
    return dispatch.build_parser(COMMANDS)


def parse_arguments(arguments: list[str]) -> argparse.Namespace:
    return dispatch.parse_arguments(COMMANDS, arguments)


def remove_leftovers() -> None:
    """Clear up after any earlier command that was killed."""
    sweep()
    temporary.sweep()
    temporary.sweep(DEFAULT_SCRATCH)


def main() -> int:
    return dispatch.run_command(COMMANDS, remove_leftovers)
