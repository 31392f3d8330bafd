"""A run's scratch space and engine state, and their removal even after a crash."""

import contextlib
import fcntl
import json
import os
import secrets
import shutil
import subprocess
import sys
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tare_model.commands import Command
from tare_model.errors import DiskFull, UsageError
from tare_runner.conditions import modules
from tare_runner.conditions.restoring import recover
from tare_runner.durable import locked, sync_folder, write_whole
from tare_runner.machine.cgroups import own_cgroup
from tare_runner.machine.files import state_folder
from tare_runner.sandbox.block_groups import spread_subfolders
from tare_runner.ticker import ticking

# A disk with fewer bytes or files to spare than this counts as full.
NEARLY_FULL, FEWEST_FILES = 8 << 20, 16
CLEARING_STEP = "clearing up"
# Removing a file may wait for the disk. So several `rm` go through the same tree, and each passes over what is gone.
REMOVERS = 4


def registry() -> Path:
    """Return the folder with a file for each workspace, locked while its run lives."""
    return state_folder() / "workspaces"


def remove_tree(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # Engines leave folders that even their owner may not enter.
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)


def undo(name: str) -> None:
    """Remove what a run made outside its workspace, and outside those that are nested in it."""
    for note in [*registry().glob(f"undo-{name}"), *registry().glob(f"undo-{name}[-.]*")]:
        if note.suffix != ".new":
            done = subprocess.run(json.loads(note.read_text()), capture_output=True, text=True, check=False)
            if done.returncode:
                reason = done.stdout.strip() or done.stderr.strip()
                where = "the cluster, the hypervisor or your engine"
                print(f"tare: {name} is left in {where}, for you to delete: {reason}", file=sys.stderr)
        note.unlink()


@ticking(CLEARING_STEP)
def remove(record: Path) -> None:
    undo(record.name)
    if text := record.read_text():
        places = json.loads(text)
        path = Path(places["parent"], record.name)
        # Each nested workspace may hold an engine's copy of the image.
        with ThreadPoolExecutor() as pool:
            list(pool.map(remove_tree, Workspace(path).state.glob(f"{record.name}-*")))
        remove_tree(path)
        # A nested workspace has a cgroup beside this one's.
        for top in Path(places["cgroup"]).glob(f"{record.name}*"):
            for group, _, _ in os.walk(top, topdown=False):
                os.rmdir(group)
    record.unlink()


def sweep() -> int:
    """Undo what dead runs left, and count the runs that live."""
    recover()
    with contextlib.suppress(OSError), locked(registry()):
        for unfinished in registry().glob(".tare-*"):
            unfinished.unlink()
    alive = 0
    for record in sorted(registry().glob("tare-*")):
        # What cannot be removed now keeps its record for the next command.
        with contextlib.suppress(OSError), record.open() as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                alive += 1
            else:
                remove(record)
    modules.recover()
    return alive


def is_full(path: Path) -> bool:
    disk = os.statvfs(path)
    # A filesystem with no limit on its files gives 0 for their number.
    return disk.f_bavail * disk.f_frsize < NEARLY_FULL or (disk.f_files > 0 and disk.f_favail < FEWEST_FILES)


@dataclass(frozen=True)
class Workspace:
    path: Path
    # The workspace that this one is nested in.
    outer: "Workspace | None" = None

    @property
    def state(self) -> Path:
        return self.path / "state"

    @property
    def scratch(self) -> Path:
        return self.path / "scratch"

    def reset(self) -> None:
        """Forget all engine state, which a killed engine may have left half written."""
        undo(self.path.name)
        for folder in (self.state, self.scratch):
            remove_tree(folder)
            folder.mkdir()
            folder.chmod(0o755)

    @contextlib.contextmanager
    def emptying(self, rm: Command) -> Iterator[None]:
        """Have the program `rm` remove the engines' state in the background. What it leaves goes with the workspace."""
        undo(self.path.name)
        processes = [
            subprocess.Popen([*rm, "-rf", "--", self.state], stderr=subprocess.DEVNULL) for _ in range(REMOVERS)
        ]
        try:
            yield
        finally:
            with ticking(CLEARING_STEP):
                for process in processes:
                    process.wait()

    def undo_with(self, command: list[str]) -> None:
        """Note a command that must run when the workspace goes. Several engines may each leave one."""
        text = json.dumps(command)
        write_whole(registry() / f"undo-{self.path.name}-{zlib.crc32(text.encode()):08x}", text)

    def nested(self, suffix: str) -> "Workspace":
        """Return one for a sandbox that is open beside this one's. It lies in this one's state, and goes with it."""
        inner = Workspace(self.state / f"{self.path.name}-{suffix}", self)
        if not inner.path.exists():
            # Platforms that shared block groups would seem more alike than they are.
            spread_subfolders(self.state)
            inner.path.mkdir()
            inner.reset()
        return inner

    def stop_if_full(self) -> None:
        """End the run if the disk is full. That says nothing about a platform, so it must not make a row.

        Only the disk is asked. A failure's output has no say, since a workload may print anything.
        """
        if self.outer:
            # The message names the folder that the user chose.
            self.outer.stop_if_full()
        elif is_full(self.path):
            raise DiskFull(self.path.parent)


def require_writable(parent: Path) -> None:
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise UsageError(f"the scratch folder {parent} does not exist or cannot be written. Choose one with --scratch.")


@contextlib.contextmanager
def new_workspace(parent: Path) -> Iterator[Workspace]:
    require_writable(parent)
    registry().mkdir(parents=True, exist_ok=True)
    record = registry() / f"tare-{secrets.token_hex(4)}"
    unfinished = record.with_name(f".{record.name}")
    with modules.unloading(), contextlib.ExitStack() as stack:
        # With this lock, a sweep can tell a record that is being made from an abandoned one.
        with locked(registry(), fcntl.LOCK_SH):
            file = stack.enter_context(unfinished.open("x"))
            fcntl.flock(file, fcntl.LOCK_EX)
            json.dump({"parent": str(parent.resolve()), "cgroup": str(own_cgroup())}, file)
            file.flush()
            # After a power cut too, the record must say where the workspace is.
            os.fsync(file.fileno())
            unfinished.rename(record)
        try:
            sync_folder(registry())
            workspace = Workspace(parent.resolve() / record.name)
            workspace.path.mkdir(mode=0o700)
            workspace.reset()
            yield workspace
        finally:
            with contextlib.suppress(OSError):
                remove(record)
