"""The flags and commands for repeating a run years later."""

from tare_cli.flags import Add, Command


def add_to(run: Add, command: Command) -> None:
    pass
