"""Starts an engine's keeper: a process outside the lab, for what the lab's death would not take with it."""

import subprocess

from tare_runner.channel import Broken, Channel
from tare_runner.lab import Lab, first_child
from tare_runner.manifest import Command


def keep(lab: Lab, channel: Channel, start: Command, undo: Command) -> None:
    """The keeper ends after the lab, by itself. `undo` waits for that, and stands in if it too was killed."""
    lab.workspace.undo_with(undo)
    keeper = subprocess.Popen(
        [*start, str(first_child(lab.launchers[channel]))],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={"LC_ALL": "C"},
        start_new_session=True,
    )
    assert keeper.stdout
    with keeper.stdout as output:
        said = output.read().decode(errors="replace")
    if said.splitlines()[-1:] != ["ready"]:
        raise Broken("the machine could not be prepared", said, keeper.wait())
