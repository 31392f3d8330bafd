"""Errors that reach the user as a message and an exit status."""

import contextlib
import difflib
from collections.abc import Collection, Iterator


class TareError(Exception):
    status = 1


class UsageError(TareError):
    status = 2


class Stopped(TareError):
    """It says nothing about a platform, so it ends the run, to be resumed, instead of making a row."""


class DiskFull(Stopped):
    def __init__(self, place: object) -> None:
        super().__init__(f"the disk that holds {place} is full")


def require_known(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse an unknown name, and offer the nearest known one."""
    if name in known:
        return
    nearest = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.4)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    raise UsageError(f"unknown {kind} '{name}'.{hint} Known: {', '.join(sorted(known))}")


@contextlib.contextmanager
def errors_in(place: object) -> Iterator[None]:
    """Put the place of a mistake, such as a file's name, before the message of a UsageError."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None
