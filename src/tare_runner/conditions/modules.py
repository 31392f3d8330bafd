"""Unloads the kernel modules that a run caused to load: after the last run, by its guardian, or by the next command.

The kernel does not say who asked for a module. So only a new module of a kind that engines use is unloaded, with the
new modules that it depends on. The kernel itself refuses one that is in use.
"""

import contextlib
import fcntl
import glob
import json
import os
import re
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from tare_runner.conditions.guardian import guarded
from tare_runner.machine.files import read_text

# One for the machine. Each run holds a shared lock on it.
RECORD = "run/tare-modules.json"
# The kernel does not count the network interfaces of these as uses, and would delete them with the module.
FOR_INTERFACES = r"bridge|br_netfilter|veth|macvlan|ipvlan|dummy|vxlan|tun|tap"
FOR_FIREWALLS = r"nf_tables|nft_\w+|xt_\w+|ip6?t_\w+|ip6?_tables|ip6?table_\w+|nf_nat|nf_conntrack(_netlink)?|nfnetlink"
FOR_ENGINES = rf"{FOR_INTERFACES}|{FOR_FIREWALLS}|xfrm_user|overlay|fuse|vhost_net|vhost_vsock|\w+_diag|crc32c\w*"
# From <linux/proc_ns.h>. In any other PID namespace, the interfaces of other containers cannot be seen.
FIRST_PID_NAMESPACE = "pid:[4026531836]"
# The kernel frees a network namespace, and with it the modules that it used, a moment after its last process.
PATIENCE, PAUSE = 10.0, 0.1


@dataclass(frozen=True)
class Snapshot:
    modules: list[str]
    interfaces: list[str]


def read_users(root: Path) -> dict[str, set[str]]:
    """Return each loaded module, with the modules that use it."""
    rows = map(str.split, read_text(root / "proc/modules").splitlines())
    return {row[0]: set(row[3].split(",")) - {"", "-"} for row in rows}


def list_interfaces(root: Path) -> set[str]:
    """Return the interfaces of every network namespace. One that has no process is listed only by its name."""
    processes = {}
    for link in glob.glob("proc/[0-9]*/ns/net", root_dir=root):
        with contextlib.suppress(OSError):
            processes[os.readlink(root / link)] = (root / link).parents[1]
    interfaces = set(re.findall(r"net:\[\d+]", read_text(root / "proc/1/mountinfo")))
    for namespace, process in processes.items():
        names = re.findall(r"^ *(\S+):", read_text(process / "net/dev"), re.MULTILINE)
        interfaces |= {f"{namespace} {name}" for name in names if name != "lo"}
    return interfaces


def delete_module(name: str) -> None:
    import ctypes

    ctypes.CDLL(None).delete_module(name.encode(), os.O_NONBLOCK)


def find_ours(before: Snapshot, users: dict[str, set[str]]) -> set[str]:
    new = users.keys() - set(before.modules)
    ours = {name for name in new if re.fullmatch(FOR_ENGINES, name)}
    while needed := {name for name in new - ours if users[name] & ours}:
        ours |= needed
    return ours


def unload(root: Path, before: Snapshot) -> None:
    ours, deadline = find_ours(before, read_users(root)), time.monotonic() + PATIENCE
    while ours and time.monotonic() < deadline:
        has_new_interfaces = bool(list_interfaces(root) - set(before.interfaces))
        for name in ours:
            if not (has_new_interfaces and re.fullmatch(FOR_INTERFACES, name)):
                delete_module(name)
        if (left := ours & read_users(root).keys()) == ours:
            time.sleep(PAUSE)
        ours = left


def restore(root: Path, record: int) -> None:
    """Unload the modules, unless another run is still using the machine. What someone else uses stays loaded."""
    with contextlib.suppress(BlockingIOError):
        fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if os.fstat(record).st_nlink:
            with contextlib.suppress(ValueError):
                unload(root, Snapshot(**json.loads((root / RECORD).read_text())))
            (root / RECORD).unlink()


def can_unload(root: Path) -> bool:
    with contextlib.suppress(OSError):
        is_outermost = os.readlink(root / "proc/self/ns/pid") == FIRST_PID_NAMESPACE
        return is_outermost and (root / "proc/modules").exists() and os.access((root / RECORD).parent, os.W_OK)
    return False


def recover(root: Path = Path("/")) -> None:
    """Unload what a run left that died together with its guardian."""
    if can_unload(root):
        with contextlib.suppress(OSError), (root / RECORD).open() as record:
            restore(root, record.fileno())


def join_record(root: Path) -> int:
    """Return the record, locked. The first run writes it."""
    while True:
        record = os.open(root / RECORD, os.O_RDWR | os.O_CREAT, 0o600)
        fcntl.flock(record, fcntl.LOCK_SH)
        if (status := os.fstat(record)).st_nlink:
            break
        # The last run removed it meanwhile.
        os.close(record)
    if not status.st_size:
        os.write(record, json.dumps(asdict(Snapshot(sorted(read_users(root)), sorted(list_interfaces(root))))).encode())
    return record


@contextlib.contextmanager
def unloading(root: Path = Path("/")) -> Iterator[None]:
    if not can_unload(root):
        yield
        return
    record = join_record(root)
    try:
        with guarded(lambda _: restore(root, record), record):
            yield
    finally:
        os.close(record)
