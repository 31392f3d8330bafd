"""Starts an engine's keeper: a process outside the sandbox, for what the sandbox's death would not take with it."""

import subprocess

from tare_model.commands import Command
from tare_runner.sandbox.channel import Channel, PlatformBroken
from tare_runner.sandbox.sandbox import Sandbox, first_child


def start_keeper(sandbox: Sandbox, channel: Channel, start: Command, undo: Command) -> None:
    """The keeper ends after the sandbox, by itself. `undo` waits for that, and stands in if it too was killed."""
    sandbox.workspace.undo_with(undo)
    keeper = subprocess.Popen(
        [*start, str(first_child(sandbox.launchers[channel]))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={"LC_ALL": "C"},
        start_new_session=True,
    )
    assert keeper.stdout
    with keeper.stdout as output:
        text = output.read().decode(errors="replace")
    if text.splitlines()[-1:] != ["ready"]:
        raise PlatformBroken("the machine could not be prepared", text, keeper.wait())
