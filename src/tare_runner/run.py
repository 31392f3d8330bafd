"""Begins a run, or takes up an unfinished one."""

import contextlib
import errno
import shlex
import signal
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tare_runner import machine, needs
from tare_runner.conditions import Conditions
from tare_model.errors import DiskFull, Stopped, TareError
from tare_runner.journal import NAME, open_journal, read_journal
from tare_runner.knobs import KNOBS
from tare_runner.lab import Lab
from tare_runner.manifest import Manifest
from tare_runner.obstacles import require_space
from tare_runner.partition import claimed
from tare_runner.plan import Request
from tare_runner.restoring import say
from tare_runner.rounds import Rounds
from tare_runner.tuning import tuned
from tare_runner.workspace import new_workspace, sweep


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def differences(old: Mapping[str, Any], new: Mapping[str, Any], path: str = "") -> Iterator[str]:
    """A field that a later release has added is no difference."""
    for key, before in sorted(old.items()):
        after = new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from differences(before, after, f"{path}{key}.")
        elif before != after:
            yield f"{path}{key}: {before!s:.100} is now {after!s:.100}"


def require_same(what: str, old: Mapping[str, Any], new: Mapping[str, Any], remedy: str) -> None:
    if changed := list(differences(old, new)):
        listed = "".join(f"\n  {line}" for line in changed[:8])
        raise TareError(
            f"the {what} has changed since this run began, and samples must not be mixed:{listed}\n{remedy}"
        )


@contextlib.contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """Turns whatever cuts a run short into an error that says how to go on."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a closed terminal must not end the run.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        yield
    except (KeyboardInterrupt, Stopped, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        cause = DiskFull(error.filename or folder) if isinstance(error, OSError) else str(error) or "interrupted"
        journal = folder / NAME
        if journal.exists() and b"\n" in journal.read_bytes():
            hint = f"Every finished sample is kept. To go on: tare resume {shlex.quote(str(folder))}"
        else:
            journal.unlink(missing_ok=True)
            hint = "Nothing was measured."
        raise TareError(f"{cause}. {hint}") from None


def execute(
    request: Request, manifest: Manifest, folder: Path, scratch: Path, resume: bool = False, revision: str = ""
) -> None:
    others = sweep()
    manifest = manifest.with_parameters(request.scale, request.parameters)
    lent = claimed(request.partition, manifest.data["lab"]["blkid"])
    with lent, resumable(folder), tuned(request.tune, others) as tuning, new_workspace(scratch) as workspace:
        lab = Lab.best(manifest, workspace)
        conditions = Conditions.of(lab, request, tuning)
        here = machine.describe(scratch) | {"privilege": lab.privilege.value}
        session = {"started": now(), "other_runs": others}
        header: dict[str, Any] = {
            "manifest": manifest.data,
            "machine": here,
            "tuning": machine.tuning() | ({"tuned": ", ".join(request.tune)} if request.tune else {}),
            **conditions.header(),
            "sizes": needs.sizes(),
            "revision": revision,
            "request": asdict(request),
            "scratch": str(workspace.path.parent),
        }
        if resume:
            first = read_journal(folder)[0]
            require_same(
                "machine", first["machine"], here, "Resume it where and as it was started, or begin a new run."
            )
            require_same(
                "manifest", first["manifest"], manifest.data, "Go back to that version of Tare, or begin a new run."
            )
            if first["request"].get("tune") is not None or request.tune is not None:
                old, new = (
                    {"tune": one["request"].get("tune"), **dict.fromkeys(KNOBS), **one.get("knobs", {})}
                    for one in (first, header)
                )
                require_same("tuning", old, new, "Set that back, or begin a new run.")
        require_space(lab, request)
        conditions.require_possible(say)
        with open_journal(folder, None if resume else header | session) as journal:
            if resume:
                journal.append("resume", **session, knobs=header["knobs"])
            Rounds(lab, request, journal, conditions).run()
            journal.append("end", ended=now())
