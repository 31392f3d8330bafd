"""Finds out whether systemd can give each launch a cgroup of its own, and how to ask it."""

import os
import re
import shutil
from pathlib import Path

from tare_model.commands import Command
from tare_runner.machine.files import read_text

LIMITS = ("cpu.max", "memory.max", "memory.high")


def own_cgroup(root: Path = Path("/")) -> Path:
    found = re.search(r"^0::/(.*)", read_text(root / "proc/self/cgroup"), re.MULTILINE)
    return root / "sys/fs/cgroup" / (found[1] if found else "")


def find_groups_with_quota(root: Path = Path("/")) -> list[Path]:
    """Return the cgroups around this process that have a quota of CPU time, in either version of the hierarchy."""
    groups = [own_cgroup(root)]
    if found := re.search(r"^\d+:(?:\w+,)*cpu(?:,\w+)*:/(.*)", read_text(root / "proc/self/cgroup"), re.MULTILINE):
        groups.append(root / "sys/fs/cgroup/cpu" / found[1])
    return [
        level
        for group in groups
        for level in (group, *group.parents)
        if any(read_text(level / name)[:1].isdigit() for name in ("cpu.max", "cpu.cfs_quota_us"))
    ]


def find_systemd_run(root: Path = Path("/")) -> str | None:
    # A service on NixOS has the system's programs on no path.
    folders = [os.environ.get("PATH", ""), "/usr/bin", "/run/current-system/sw/bin"]
    return (
        shutil.which("systemd-run", path=os.pathsep.join(folders)) if (root / "run/systemd/system").is_dir() else None
    )


def find_cgroup_problem(is_root: bool, root: Path = Path("/")) -> str:
    """Return why engines cannot have cgroups, or nothing."""
    if not (root / "sys/fs/cgroup/cgroup.controllers").exists():
        return "this machine's controllers are not on cgroup v2"
    if not is_root:
        return "only root is given one"
    if not find_systemd_run(root):
        return "there is no systemd to delegate one"
    if limits := [name for name in LIMITS if read_text(own_cgroup(root) / name)[:1].isdigit()]:
        return f"Tare runs under a limit, {limits[0]}, which a launch in a cgroup of its own would escape"
    return ""


def scope_command(systemd_run: str) -> Command:
    """Return the start of a command line that runs the rest in a new cgroup, which goes with its last process."""
    return [systemd_run, "--scope", "--quiet", "--collect", "--slice-inherit", "--property=Delegate=yes"]


def find_scope_command(is_root: bool) -> Command:
    """Return such a command for this machine, or nothing."""
    if find_cgroup_problem(is_root) or not (systemd_run := find_systemd_run()):
        return []
    # A move to another cpuset would undo `taskset`.
    cpus = ",".join(map(str, sorted(os.sched_getaffinity(0))))
    return [*scope_command(systemd_run), f"--property=AllowedCPUs={cpus}"]
