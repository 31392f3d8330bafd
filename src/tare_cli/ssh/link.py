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
from typing import IO

from tare_cli import nix
from tare_runner.channel import gist
from tare_model.errors import TareError, UsageError
from tare_runner.far_lab import NO_CONNECTION

# None of these bears on host keys or on logging in.
OPTIONS = ["-T", "-oRemoteCommand=none", "-oClearAllForwardings=yes", "-oConnectTimeout=30"]
WATCHFUL = ["-oServerAliveInterval=10", "-oServerAliveCountMax=3"]
AS_ROOT = 'if [ "$(id -u)" = 0 ]; then exec "$@"; else exec sudo -n -- "$@"; fi'
WHOLE = ".whole"


class Unreachable(TareError):
    """Trying again later may help."""


@functools.cache
def program() -> str:
    return shutil.which("ssh") or str(nix.build('lab.pkgs.set "ssh"') / "bin/ssh")


@dataclass(frozen=True)
class Link:
    destination: str
    config: str | None = None

    def __post_init__(self) -> None:
        if not self.destination or self.destination.startswith("-") or any(map(str.isspace, self.destination)):
            raise UsageError(f"'{self.destination}' is no SSH destination, such as pi@board or ssh://pi@board:2222")

    def ssh(self, watchful: bool = True) -> list[str]:
        """What follows it is one line for the remote shell."""
        config = ["-F", self.config] if self.config else []
        return [program(), *config, *OPTIONS, *WATCHFUL * watchful, "--", self.destination]

    def as_root(self, *words: str, watchful: bool = True) -> list[str]:
        return [*self.ssh(watchful), shlex.join(["sh", "-c", AS_ROOT, "tare", *words])]

    def failure(self, status: int, said: str) -> TareError:
        cause = gist(said) or f"it ended with status {status}"
        if status == NO_CONNECTION:
            kind = TareError if "Host key verification failed" in said else Unreachable
            return kind(f"{self.destination}: SSH failed: {cause}")
        if "sudo" in cause:
            cause += ". Tare needs root there: log in as root, or let this user run sudo without a password."
        return TareError(f"{self.destination}: {cause}")

    @contextlib.contextmanager
    def running(self, command: list[str]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        """The command's input and output. Its failure outranks whatever the broken streams raised."""
        # Not a pipe, which a shared connection would hold open.
        with tempfile.TemporaryFile() as errors:
            with subprocess.Popen(
                command, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            ) as ssh:
                assert ssh.stdin and ssh.stdout
                cut = None
                try:
                    yield ssh.stdin, io.BufferedReader(ssh.stdout)  # type: ignore[arg-type]
                except (BrokenPipeError, EOFError, tarfile.TarError) as error:
                    cut = error
                except BaseException:
                    ssh.kill()
                    raise
                ssh.stdin.close()
                ssh.wait()
            errors.seek(0)
            if ssh.returncode or cut:
                raise self.failure(ssh.returncode, errors.read().decode(errors="replace") or str(cut or ""))

    @contextlib.contextmanager
    def verb(self, *words: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
        script = (nix.source() / "remote/board.sh").read_text()
        with self.running(self.as_root("sh", "-c", script, "tare", *words)) as (to, source):
            while not (line := source.readline()).endswith(b"tare-answers\n") and line:
                pass
            yield to, source

    def ask(self, *words: str) -> str:
        with self.verb(*words) as (_, source):
            answer = source.read()
        return answer.decode(errors="replace").strip()

    def output(self, command: list[str]) -> str:
        """Its last line, since a login shell may print others first."""
        with self.running(command) as (_, source):
            answer = source.read()
        return "".join(answer.decode(errors="replace").splitlines()[-1:])

    @contextlib.contextmanager
    def sending(self, *words: str) -> Iterator[tarfile.TarFile]:
        with contextlib.ExitStack() as stack:
            to, _ = stack.enter_context(self.verb(*words))
            # It may write less than it is given.
            with open(os.dup(to.fileno()), "wb") as whole, tarfile.open(fileobj=whole, mode="w|") as archive:
                yield archive
                archive.addfile(tarfile.TarInfo(WHOLE))
