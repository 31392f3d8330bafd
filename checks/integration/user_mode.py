"""Runs a script as root in User-Mode Linux, a kernel that is an ordinary process. docs/internals/testing.md has more.

output = run_in_machine("tare run --platforms docker:cpus=0.5 --out out", tmp_path)
rows = table(tmp_path / "out/summary.csv")
"""

import contextlib
import functools
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pytest

from harness import HOST, LAB, call, realise

SOURCES = Path(__file__).with_name("user-mode")
DATABASE = Path("nix/var/nix/db")
# A module's `pytestmark`.
needs_user_mode_linux = [
    pytest.mark.skipif(HOST != "x86", reason="Debian has User-Mode Linux only for x86"),
    pytest.mark.skipif(os.geteuid() != 0, reason="needs root"),
]


def run_in_machine(
    script: str, folder: Path, memory_mib: int = 2048, timeout: float = 900, kernel_arguments: Sequence[str] = ()
) -> str:
    """Run a script by `sh -e`, with systemd, Docker, Podman and `tare`, and return its output. It must succeed.

    It starts in /work, which is `folder`. The machine has no network, and sees the store as it is now.
    """
    parts = build_parts("whole")
    with new_machine(parts, "systemd.sh") as machine:
        (machine / "root/parts").write_text("".join(f"{name}={shlex.quote(path)}\n" for name, path in parts.items()))
        copy_nix_database(machine / "root")
        return boot(parts, machine, script, folder, memory_mib, timeout, kernel_arguments)


def run_in_bare_machine(script: str, folder: Path, memory_mib: int = 2048, timeout: float = 900) -> str:
    """Do the same in a machine that has no store, and no program but BusyBox as /bin/sh."""
    parts = build_parts("bare")
    with new_machine(parts, "bare.sh") as machine:
        # Tare's namespaces need this module, which an ordinary system loads by itself.
        shutil.copy(next(Path(parts["kernel"]).rglob("veth.ko")), machine / "root")
        return boot(parts, machine, script, folder, memory_mib, timeout)


def prepare_run(benchmarks: list[str], platforms: list[str]) -> None:
    """Fetch and build what a run in the machine will need. It can fetch nothing itself, and builds more slowly."""
    choice = json.dumps(json.dumps({"benchmarks": sorted(benchmarks), "platforms": platforms}))
    realise(f"{LAB}.hosts.x86.manifest (builtins.fromJSON {choice})")


@functools.cache
def build_parts(kind: str) -> dict[str, str]:
    parts: dict[str, str] = json.loads(Path(realise(f"(import {SOURCES} {LAB}).{kind}").stdout.strip()).read_text())
    return parts


@contextlib.contextmanager
def new_machine(parts: dict[str, str], init: str) -> Iterator[Path]:
    """Yield a folder whose `root` will be the machine's disk."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        for part in ("root/bin", "root/dev", "root/proc", "outside"):
            Path(name, part).mkdir(parents=True)
        shutil.copy(parts["shell"], Path(name, "root/bin/sh"))
        shutil.copy(SOURCES / init, Path(name, "root/init"))
        Path(name, "root/init").chmod(0o755)
        yield Path(name)


def copy_nix_database(root: Path) -> None:
    """Let the machine's Nix know what the store holds. SQLite's own copy is whole, even while another Nix writes."""
    (root / DATABASE).mkdir(parents=True)
    shutil.copy("/" / DATABASE / "schema", root / DATABASE)
    with (
        contextlib.closing(sqlite3.connect(f"file:/{DATABASE}/db.sqlite?mode=ro", uri=True)) as source,
        contextlib.closing(sqlite3.connect(root / DATABASE / "db.sqlite")) as copy,
    ):
        source.backup(copy)


def find_current_cpu() -> str:
    """Return the CPU that the scheduler chose for this process, so that tests which run together do not share one."""
    return Path("/proc/self/stat").read_text().rpartition(")")[2].split()[36]


def boot(
    parts: dict[str, str],
    machine: Path,
    script: str,
    folder: Path,
    memory_mib: int,
    timeout: float,
    kernel_arguments: Sequence[str] = (),
) -> str:
    script_file, output, status = (machine / "outside" / name for name in ("script", "output", "status"))
    script_file.write_text(script)
    output.touch()
    quick = ["-O", "^has_journal", "-E", "nodiscard,lazy_itable_init"]
    call(
        parts["mkfs"],
        "-q",
        "-t",
        "ext4",
        "-b",
        4096,
        "-I",
        256,
        *quick,
        "-d",
        machine / "root",
        machine / "disk",
        "16G",
    )
    # Each system call passes between two of the host's processes, which is much quicker on one CPU.
    command = ["taskset", "--cpu-list", find_current_cpu()]
    # The kernel sees only its own package, the store, `machine` at /state and `folder` at /scratch.
    command += [parts["unshare"], "--mount", "--net", "--pid", "--cgroup", "--kill-child"]
    command += [parts["room"], parts["kernel"], str(machine), str(folder.resolve())]
    # As the first process of its namespace, it could not abort after a panic.
    command += [parts["shell"], "sh", "-c", 'ulimit -c 0; /usr/bin/linux.uml "$@"; exit', "sh", f"mem={memory_mib}M"]
    command += ["ubd0=/state/disk", "root=/dev/ubda", "rw", "rootfstype=ext4", "rootflags=noinit_itable", "quiet"]
    command += ["init=/init", "con=null", "ssl=null", "con0=null,fd:1", "uml_dir=/tmp", "security=apparmor"]
    command += kernel_arguments
    with (machine / "console").open("w") as console, contextlib.suppress(subprocess.TimeoutExpired):
        # When it ends, it signals its whole process group.
        options = {"stdin": subprocess.DEVNULL, "stdout": console, "stderr": console, "start_new_session": True}
        subprocess.run(command, env={"HOME": "/tmp"}, timeout=timeout, **options)
    said = output.read_text(errors="replace")
    if not status.exists():
        console_text = (machine / "console").read_text(errors="replace")
        pytest.fail(f"the machine stopped, or ran for over {timeout} s:\n{console_text[-4000:]}\n{said[-4000:]}")
    assert status.read_text() == "0\n", said[-6000:]
    return said
