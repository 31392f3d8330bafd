"""A second Tare, which sudo starts once and which then calls functions as root for this one.

The password is asked for at once, and not after a long build. The helper leaves sudo behind and takes this command's
own input and output, since sudo would otherwise hold the terminal until the end. It ends when this command does.
"""

import contextlib
import fcntl
import os
import pickle
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, ParamSpec, TypeVar, cast

from tare_cli import temporary
from tare_cli.own_command import find_own_command
from tare_model.commands import Command
from tare_model.errors import TareError, describe_error
from tare_model.ownership import calling_user
from tare_runner.private_files import workloads_folder

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")
ARGUMENT = "--help-as-root"
INTERRUPTS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# What `ssh` needs to log in as the user would.
USERS_VARIABLES = ("HOME", "PATH", "USER", "LOGNAME", "SSH_AUTH_SOCK", "KRB5CCNAME")


@dataclass(frozen=True)
class Failure:
    message: str
    status: int


def send(stream: BinaryIO, value: object) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()


@dataclass(frozen=True)
class Helper:
    pid: int
    stream: BinaryIO

    def pass_on(self, number: int, _: object) -> None:
        with contextlib.suppress(ProcessLookupError):
            if number == signal.SIGTSTP:
                os.kill(self.pid, signal.SIGSTOP)
                os.kill(os.getpid(), signal.SIGSTOP)
            os.kill(self.pid, signal.SIGCONT if number == signal.SIGTSTP else number)

    @contextlib.contextmanager
    def passing_signals(self) -> Iterator[None]:
        handlers = {number: signal.signal(number, self.pass_on) for number in (*INTERRUPTS, signal.SIGTSTP)}
        try:
            yield
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)

    def call(self, function: Callable[..., Any], *arguments: object, **keywords: object) -> Any:
        try:
            with self.passing_signals():
                send(self.stream, (function, arguments, keywords))
                result = pickle.load(self.stream)
        except (EOFError, ConnectionError):
            raise TareError("the part of Tare that ran as root has died") from None
        if isinstance(result, Failure):
            error = TareError(result.message)
            error.status = result.status
            raise error
        return result


# A process has one set of privileges, and so at most one helper.
current: Helper | None = None


def has_helper() -> bool:
    return current is not None


def as_root(function: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
    """Call the function in the helper, or here if there is none. What it takes and returns must suit pickle."""
    return cast(Result, current.call(function, *args, **kwargs)) if current else function(*args, **kwargs)


def as_user(command: Command) -> Command:
    """Return a command that runs as this user, even if the helper starts it."""
    if not current:
        return command
    user = [f"--reuid={os.getuid()}", f"--regid={os.getgid()}", "--init-groups", "--pdeathsig=keep"]
    variables = [f"{name}={os.environ[name]}" for name in USERS_VARIABLES if name in os.environ]
    return ["/usr/bin/env", *variables, "setpriv", *user, *command]


def start(sudo: Command) -> bool:
    """Start the helper, and return whether sudo allowed that."""
    global current
    # The path of a socket must be short, which one in $TMPDIR may not be.
    with temporary.folder(Path("/tmp")) as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := str(folder / "socket"))
        listener.listen()
        if subprocess.run([*sudo, *find_own_command(), ARGUMENT, address], check=False).returncode:
            return False
        connection, _ = listener.accept()
    # The writing end stays open for as long as this process lives.
    lifeline, _ = os.pipe()
    socket.send_fds(connection, [b"."], [0, 1, 2, lifeline])
    stream = cast(BinaryIO, connection.makefile("rwb"))
    own_variables = {name: value for name, value in os.environ.items() if name.startswith("TARE_")}
    send(stream, {"TARE_WORKLOADS": str(workloads_folder())} | own_variables)
    current = Helper(pickle.load(stream), stream)
    return True


def leave_sudo() -> None:
    """Go on in a session of its own. sudo ends only once that is made, since its end hangs up its terminal."""
    has_left, leaving = os.pipe()
    if os.fork():
        os.close(leaving)
        os.read(has_left, 1)
        os._exit(0)
    os.setsid()
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nothing, descriptor)
    for descriptor in (nothing, has_left, leaving):
        os.close(descriptor)


def join_user(connection: socket.socket) -> None:
    """Take the user's input and output, and be interrupted when their command ends, even by `kill -9`."""
    *standard, lifeline = socket.recv_fds(connection, 1, 4)[1]
    for number, descriptor in enumerate(standard):
        os.dup2(descriptor, number)
        os.close(descriptor)
    for interrupt in INTERRUPTS:
        signal.signal(interrupt, signal.default_int_handler)
    # With the saved ID of the user, it takes their signals, as from Ctrl-C and `tare stop`. No child inherits that.
    if user := calling_user():
        os.setresuid(0, 0, user[0])
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGTERM)
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def answer(function: Callable[..., object], arguments: tuple[object, ...], keywords: dict[str, object]) -> object:
    try:
        return function(*arguments, **keywords)
    except (TareError, OSError, KeyboardInterrupt) as error:
        return Failure(describe_error(error), error.status if isinstance(error, TareError) else 1)
    except Exception:
        traceback.print_exc()
        return Failure("the part of Tare that ran as root failed", 1)
    finally:
        sys.stdout.flush()


def serve(address: str) -> int:
    """Be the helper."""
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    leave_sudo()
    with contextlib.suppress(EOFError, ConnectionError, KeyboardInterrupt):
        join_user(connection)
        stream = cast(BinaryIO, connection.makefile("rwb"))
        os.environ.update(pickle.load(stream))
        send(stream, os.getpid())
        while True:
            send(stream, answer(*pickle.load(stream)))
    os._exit(0)
