"""Errors that reach the user as a message and an exit status."""

import contextlib
import difflib
import errno
from collections.abc import Collection, Iterator

from tare_model.text import printable


class TareError(Exception):
    status = 1
    # The settings that may be at fault, with the likeliest first. "benchmark.NAME" stands for a benchmark's
    # parameters, and "platform.NAME" for a platform's.
    about: tuple[str, ...] = ()

    def __str__(self) -> str:
        """Return the message, which may quote a file or a workload, as text that is safe for a terminal."""
        return printable(super().__str__())


class UsageError(TareError):
    status = 2


class Stopped(TareError):
    """It says nothing about a platform, so it ends the run, to be resumed, instead of making a row."""


class DiskFull(Stopped):
    def __init__(self, place: object) -> None:
        super().__init__(f"the disk that holds {place} is full")


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def describe_error(error: BaseException) -> str:
    """Return the cause in words, with no error number."""
    if isinstance(error, OSError) and error.strerror:
        return printable(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
    return str(error) or "interrupted"


@contextlib.contextmanager
def writing_to(place: object) -> Iterator[None]:
    """Name the place in an OSError that has none, as that of a write to a full disk does not."""
    try:
        yield
    except OSError as error:
        if error.strerror and not error.filename:
            error.filename = str(place)
        raise


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse an unknown name, and offer the nearest known one."""
    if name in known:
        return
    # Their dashes would make any two flags seem alike.
    words = {each.lstrip("-"): each for each in known}
    nearest = difflib.get_close_matches(name.lower().lstrip("-"), words, n=1, cutoff=0.4)
    hint = f" Did you mean '{words[nearest[0]]}'?" if nearest else ""
    raise UsageError(f"unknown {kind} '{name}'.{hint} Known: {', '.join(sorted(known))}")


@contextlib.contextmanager
def concerning(*settings: str) -> Iterator[None]:
    """Say what an error is about, unless it already says. As a decorator, it covers a whole function."""
    try:
        yield
    except TareError as error:
        error.about = error.about or settings
        raise


@contextlib.contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Put the place of a mistake, such as a file's name, before the message of a UsageError."""
    try:
        yield
    except UsageError as error:
        with concerning(*error.about):
            raise UsageError(f"{place}: {error}") from None
