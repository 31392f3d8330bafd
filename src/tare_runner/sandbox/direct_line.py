"""Gives a paused tool its turns through two pipes of its own, and so past the agent and the engine.

Through an engine, a turn takes longer to hand over on some platforms than on others, and wakes daemons as it begins.
The tool's side of this is instruments/fast-clock/handover.c.
"""

import contextlib
import os
import select
import struct
from pathlib import Path

from tare_runner.machine.sensors import read_bytes
from tare_runner.sandbox.channel import Channel, Reply
from tare_runner.stops import read_running_clock

# The tool's descriptors.
CALLS, REPORTS = 200, 201
# A call is the length of the turn, in microseconds.
CALL = struct.Struct("I")
PAUSED = Reply(0, "", is_paused=True)


def find_paused_tool(proc: str) -> Path | None:
    """Return the folder of the tool's descriptors. A guest's tool, or gVisor's, is no process of this kernel."""
    for name in filter(str.isdigit, os.listdir(proc)):
        if os.path.lexists(f"{proc}/{name}/fd/{REPORTS}") and b"\0TARE_TURN=" in read_bytes(f"{proc}/{name}/environ"):
            return Path(proc, name, "fd")
    return None


class DirectLine:
    def __init__(self, channel: Channel, calls: int, reports: int) -> None:
        self.channel, self.calls, self.reports = channel, calls, reports
        self.poller = select.poll()
        for descriptor in (reports, channel.from_agent):
            self.poller.register(descriptor, select.POLLIN)

    @classmethod
    def if_reachable(cls, channel: Channel, proc: str, cleanup: contextlib.ExitStack) -> "DirectLine | None":
        """Reach the tool that is paused among the processes of `proc`. The line stays open until `cleanup`."""

        def open_pipe(path: Path, mode: int) -> int:
            cleanup.callback(os.close, descriptor := os.open(path, mode))
            return descriptor

        # Without root, the runner may not open what belongs to a container's other users.
        with contextlib.suppress(OSError):
            if folder := find_paused_tool(proc):
                calls = open_pipe(folder / str(CALLS), os.O_WRONLY)
                return cls(channel, calls, open_pipe(folder / str(REPORTS), os.O_RDONLY))
        return None

    def give_turn(self, seconds: float, limit: float) -> Reply:
        """Let the tool run until it pauses or ends. Its output comes through the agent, and is returned at the end."""
        deadline = read_running_clock() + limit
        try:
            os.write(self.calls, CALL.pack(round(seconds * 1e6)))
        except BrokenPipeError:
            return self.channel.expect("finished", limit)
        while self.reports not in (ready := dict(self.poller.poll(1000 * limit))):
            # A stop uses up the time of `poll`, and none of the limit.
            if ready or read_running_clock() >= deadline:
                self.channel.read_more(deadline, limit)
        return PAUSED if os.read(self.reports, 1) else self.channel.expect("finished", limit)
