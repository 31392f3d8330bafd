"""Speaks to board.sh on another machine, through the user's own OpenSSH and its configuration."""

import contextlib
import functools
import io
import os
import shlex
import shutil
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tare_cli.backend import nix
from tare_model.errors import TareError, UsageError
from tare_runner.progress import say
from tare_runner.sandbox.channel import last_lines
from tare_runner.sandbox.ssh import NO_CONNECTION

# None of these bears on host keys or on logging in.
OPTIONS = ["-T", "-oRemoteCommand=none", "-oClearAllForwardings=yes", "-oConnectTimeout=30"]
KEEP_ALIVE = ["-oServerAliveInterval=10", "-oServerAliveCountMax=3"]
AS_ROOT = 'if [ "$(id -u)" = 0 ]; then exec "$@"; else exec sudo -n -- "$@"; fi'
# This file ends each tar, since tar takes a stream that was cut between two files for a whole one.
END_MARK = ".whole"


class Unreachable(TareError):
    """Trying again later may help."""


@functools.cache
def find_ssh() -> str:
    return shutil.which("ssh") or str(nix.build('lab.pkgs.set "ssh"') / "bin/ssh")


@dataclass(frozen=True)
class Link:
    destination: str
    config: str | None = None

    def __post_init__(self) -> None:
        if not self.destination or self.destination.startswith("-") or any(map(str.isspace, self.destination)):
            raise UsageError(f"'{self.destination}' is no SSH destination, such as pi@board or ssh://pi@board:2222")

    def say(self, line: str) -> None:
        say(f"{self.destination}: {line}")

    def ssh_command(self, keep_alive: bool = True) -> list[str]:
        """Return the command that logs in. What follows it is one line for the remote shell."""
        config = ["-F", self.config] if self.config else []
        return [find_ssh(), *config, *OPTIONS, *(KEEP_ALIVE if keep_alive else []), "--", self.destination]

    def root_command(self, *arguments: str, keep_alive: bool = True) -> list[str]:
        return [*self.ssh_command(keep_alive), shlex.join(["sh", "-c", AS_ROOT, "tare", *arguments])]

    def explain_failure(self, status: int, output: str) -> TareError:
        cause = last_lines(output) or f"it ended with status {status}"
        if status == NO_CONNECTION:
            kind = TareError if "Host key verification failed" in output else Unreachable
            return kind(f"{self.destination}: SSH failed: {cause}")
        if "sudo" in cause:
            cause += ". Tare needs root there: log in as root, or let this user run sudo without a password."
        return TareError(f"{self.destination}: {cause}")

    @contextlib.contextmanager
    def open_command(self, command: list[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Yield the command's input and output. Its failure outranks whatever the broken streams raised."""
        # Its errors go to a file, since a shared connection would hold a pipe open.
        with tempfile.TemporaryFile() as errors:
            with subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            ) as ssh:
                assert ssh.stdin and ssh.stdout
                stream_error = None
                try:
                    yield ssh.stdin, io.BufferedReader(ssh.stdout)  # type: ignore[arg-type]
                except (BrokenPipeError, EOFError, tarfile.TarError) as error:
                    stream_error = error
                except BaseException:
                    ssh.kill()
                    raise
                ssh.stdin.close()
                ssh.wait()
            errors.seek(0)
            if ssh.returncode or stream_error:
                raise self.explain_failure(
                    ssh.returncode, errors.read().decode(errors="replace") or str(stream_error or "")
                )

    @contextlib.contextmanager
    def open_verb(self, *arguments: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """Yield the input and output of a verb of board.sh, past whatever the login shell printed."""
        script = Path(__file__).with_name("board.sh").read_text()
        with self.open_command(self.root_command("sh", "-c", script, "tare", *arguments)) as (sink, source):
            while not (line := source.readline()).endswith(b"tare-answers\n") and line:
                pass
            yield sink, source

    def ask(self, *arguments: str) -> str:
        with self.open_verb(*arguments) as (_, source):
            answer = source.read()
        return answer.decode(errors="replace").strip()

    def last_line(self, command: list[str]) -> str:
        """Return only the command's last line, since a login shell may print others first."""
        with self.open_command(command) as (_, source):
            answer = source.read()
        return "".join(answer.decode(errors="replace").splitlines()[-1:])

    @contextlib.contextmanager
    def send_tar(self, *arguments: str) -> Iterator[tarfile.TarFile]:
        with contextlib.ExitStack() as stack:
            sink, _ = stack.enter_context(self.open_verb(*arguments))
            # An unbuffered pipe may take less than it is given, so the tar gets a buffered one.
            with open(os.dup(sink.fileno()), "wb") as buffered, tarfile.open(fileobj=buffered, mode="w|") as archive:
                yield archive
                archive.addfile(tarfile.TarInfo(END_MARK))
