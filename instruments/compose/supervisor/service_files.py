"""Gives every service the files of its image and of its volumes, with nothing that an earlier start wrote."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from containers import Failed

# Services often rewrite the small files of these folders in place, so each has its own from the start.
OFTEN_WRITTEN, SMALL = ("etc/", "var/", "run/", "tmp/"), 1 << 16


def call(what: str, *command: str, text: str = "") -> None:
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    if done.returncode:
        # An indented line only continues the one above it, as mount's advice to read dmesg does.
        said = re.split(r"\n(?=\S)", (done.stdout + done.stderr).decode(errors="replace").strip())[-1]
        said = " ".join(said.split())
        raise Failed(f"{what}: {said}")


def list_files(root: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    """Yield each file's path below the root, with its size and all else that a change in place would alter."""
    for folder, _, names in os.walk(root):
        for path in (f"{folder}/{name}" for name in names):
            seen = os.lstat(path)
            yield path[len(root) + 1 :], (seen.st_size, seen.st_mtime_ns, seen.st_mode, seen.st_uid, seen.st_gid)


class Files:
    """Where a root is a plain folder, services of one image have hard links to its files, and so one page cache.

    Native has no overlay to copy a file that one of them changes. So changes are looked for, and each service then
    gets its own copy of those files.
    """

    def __init__(self, plan: dict[str, Any], program: str) -> None:
        self.plan, self.program = plan, program
        self.record = Path(f"{plan['volumes']}.written")
        self.written = set(self.record.read_bytes().split(b"\0")) if self.record.exists() else set[bytes]()
        # By root, its files as they were before the start.
        self.before: dict[str, dict[str, tuple[int, ...]]] = {}

    def renew(self) -> None:
        volumes, services = Path(self.plan["volumes"]), self.plan["services"]
        tmpfs = {folder: flags for service in services for folder, flags in service["tmpfs"].items()}
        for folder in filter(os.path.ismount, tmpfs):
            call("a tmpfs could not be emptied", "umount", folder)
        volumes.mkdir(parents=True, exist_ok=True)
        for name, image in self.plan["images"].items():
            users = [service for service in services if service["image"] == name]
            what = f"the files of {users[0]['name']} could not be put in place"
            for command in image["reload"]:
                call(what, *command)
            if image["origins"]:
                call(what, *image["fill"], self.program, "fill", *image["origins"])
            if roots := [service["shared_root"] for service in users if service["shared_root"]]:
                self.share(image["root"], roots, what)
        for folder, flags in tmpfs.items():
            os.makedirs(folder, exist_ok=True)
            call("a tmpfs could not be mounted", "mount", "-t", "tmpfs", "-o", flags or "rw", "tmpfs", folder)
        for path in (Path(service["hosts"]) for service in services if service["hosts"]):
            path.unlink(missing_ok=True)
            path.touch(0o644)
        call("the files could not be written out", "sync", "-f", os.environ.get("TARE_STATE", "/state"))

    def share(self, source: str, roots: list[str], what: str) -> None:
        self.before[source] = files = dict(list_files(source))
        own = [
            name
            for name, (size, *_) in files.items()
            if os.fsencode(name) in self.written or (name.startswith(OFTEN_WRITTEN) and size <= SMALL)
        ]
        for root in roots:
            shutil.rmtree(root, ignore_errors=True)
            os.makedirs(os.path.dirname(root), exist_ok=True)
            call(what, "cp", "--archive", "--link", source, root)
            for name in own:
                os.unlink(f"{root}/{name}")
                shutil.copy2(f"{source}/{name}", f"{root}/{name}", follow_symlinks=False)
                if any(owner := files[name][3:]):
                    os.chown(f"{root}/{name}", owner[0], owner[1], follow_symlinks=False)

    def learn_changes(self) -> list[str]:
        """Return the shared files that were changed. From now on, each service has its own."""
        changed = [name for root, old in self.before.items() for name, new in list_files(root) if old.get(name) != new]
        self.before = {root: dict(list_files(root)) for root in self.before} if changed else self.before
        if fresh := [name for name in changed if os.fsencode(name) not in self.written]:
            self.written.update(map(os.fsencode, fresh))
            self.record.write_bytes(b"\0".join(self.written))
        return fresh
