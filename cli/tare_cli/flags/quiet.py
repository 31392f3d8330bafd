"""The flags and commands that keep a machine quiet."""

from tare_cli.flags import Add, Command


def add_to(run: Add, command: Command) -> None:
    pass
