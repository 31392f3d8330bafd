"""The record of what --tune changed, and putting it back: by the run, by its guardian, or by the next command."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from tare_model.errors import TareError
from tare_runner.durable import open_folder, write_whole
from tare_runner.machine.files import boot_id, machine_process, read_text
from tare_runner.machine.knobs import Tweak, swap_areas
from tare_runner.progress import say

# One for the machine, whoever runs Tare. A lock on its folder is held for as long as the machine is tuned.
RECORD = "run/tare-tuned.json"
# From <linux/swap.h>.
PREFER, DISCARDS = 0x8000, {"discard": 0x10000, "discard=once": 0x30000, "discard=pages": 0x50000}


def switch_swap(path: str, options: str) -> None:
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    area = os.fsencode(f"{machine_process()}/root{path}")
    if options == "off":
        failed = libc.swapoff(area)
    else:
        first, *discards = options.split(",")
        priority = int(first.removeprefix("pri="))
        flags = (PREFER | priority if priority >= 0 else 0) | max(
            (DISCARDS.get(name, 0) for name in discards), default=0
        )
        failed = libc.swapon(area, flags)
    if failed:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def write_setting(root: Path, change: Tweak, value: str) -> None:
    if change.swap:
        if any(area.path == change.path for area in swap_areas(root)) == (value == "off"):
            switch_swap(change.path, value)
    elif read_text(change.path) != value:
        Path(change.path).write_text(f"{value}\n")
        if (kept := read_text(change.path)) != value:
            raise OSError(0, f"the kernel kept '{kept}'")


def remember(root: Path, changes: list[Tweak]) -> None:
    write_whole(root / RECORD, json.dumps({"boot": boot_id(root), "changes": list(map(asdict, changes))}))


def recorded_changes(root: Path) -> list[Tweak]:
    """Return what a run has changed since this boot. A reboot has set everything afresh."""
    try:
        record = json.loads(read_text(root / RECORD))
    except ValueError:
        return []
    return [Tweak(**change) for change in record["changes"]] if record["boot"] == boot_id(root) else []


def restore(root: Path, whose: str = "") -> None:
    """Put the settings back, while holding the lock. What fails stays in the record, for the next command."""
    changes, failed = recorded_changes(root), list[Tweak]()
    for change in reversed(changes):
        try:
            write_setting(root, change, change.old)
        except OSError as error:
            failed.insert(0, change)
            say(f"tare: {change.path} could not be set back to '{change.old}': {error.strerror}")
    if failed:
        remember(root, failed)
        say(f"tare: each command tries again, until a reboot or until you remove {root / RECORD}")
        return
    for path in (root / RECORD, (root / RECORD).with_suffix(".new")):
        path.unlink(missing_ok=True)
    if changes:
        say(f"restored the machine's settings{whose}")


@contextlib.contextmanager
def locked(root: Path, patience: float) -> Iterator[int]:
    deadline = time.monotonic() + patience
    with open_folder((root / RECORD).parent) as descriptor:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise TareError("another run of Tare has tuned this machine. Wait for it to end.") from None
                time.sleep(0.05)
        yield descriptor


def recover(root: Path = Path("/"), patience: float = 0) -> None:
    """Restore what a run left that died together with its guardian."""
    record = root / RECORD
    if (record.exists() or record.with_suffix(".new").exists()) and os.access(record.parent, os.W_OK):
        with contextlib.suppress(TareError, OSError), locked(root, patience):
            restore(root, ", which an earlier run had left tuned")
