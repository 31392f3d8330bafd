"""This end of a sandbox in a managed VM, reached over SSH. remote/ends.py is the other."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Iterator

from tare_model.commands import Command
from tare_model.errors import Stopped
from tare_runner.sandbox.channel import Channel, PlatformBroken, last_lines

# OpenSSH's own status, as opposed to the command's.
NO_CONNECTION = 255
PATIENCE, PAUSE = 600, 5


@contextlib.contextmanager
def connection(command: Command, limit: float) -> Iterator[tuple[Channel, "subprocess.Popen[bytes]"]]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as ssh:
        assert ssh.stdin and ssh.stdout
        try:
            yield Channel(ssh.stdin.fileno(), ssh.stdout.fileno()), ssh
        finally:
            # The VM clears up when its input ends. That must not overlap the next launch, on the same hardware.
            try:
                ssh.communicate(timeout=limit)
            except subprocess.TimeoutExpired:
                ssh.kill()


@contextlib.contextmanager
def reach_agent(command: Command, limit: float) -> Iterator[Channel]:
    """Wait for a VM that is away, since rounds that went on without it could not be paired with it."""
    deadline, told = time.monotonic() + PATIENCE, False
    while True:
        with connection(command, limit) as (channel, ssh):
            try:
                channel.expect("ready", limit)
            except PlatformBroken as error:
                failure = error
            else:
                yield channel
                return
        if ssh.returncode != NO_CONNECTION:
            raise failure
        cause = f"the VM cannot be reached ({last_lines(failure.output, 1)})"
        if time.monotonic() > deadline:
            raise Stopped(cause)
        if not told:
            print(f"{cause}; waiting for it", file=sys.stderr, flush=True)
        told = True
        time.sleep(PAUSE)
