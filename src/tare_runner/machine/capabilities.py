"""Finds out what this machine lets Tare do, without fetching or starting anything."""

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from tare_model.engine import Engine
from tare_model.requirement import Need
from tare_runner.machine.files import boot_id, read_text, state_folder

# From <sched.h>: a user namespace, and the sandbox's mount, cgroup, UTS, IPC, PID and network namespaces.
NEW_USER, NEW_SANDBOX = 0x10000000, 0x6E020000


def required_names(engines: Iterable[Engine], need: Need) -> list[str]:
    """Return what the engines require of one kind, with any value of their parameters."""
    requirements = []
    for engine in engines:
        requirements += engine.requires
        for parameter in engine.parameters.values():
            requirements += [each for effect in (parameter, *parameter.values.values()) for each in effect.requires]
    return sorted({requirement.name for requirement in requirements if requirement.need == need})


def find_namespace_problem(is_root: bool) -> str:
    """Return why no namespaces can be made, or nothing. They are tried in a child, with which they end."""
    # Importing ctypes takes long enough to matter in a command that does not need it.
    import ctypes

    libc = ctypes.CDLL(None, use_errno=True)
    if not (child := os.fork()):
        os._exit(libc.unshare(NEW_SANDBOX | (0 if is_root else NEW_USER)) and ctypes.get_errno())
    if error := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        return os.strerror(abs(error))
    if not is_root and read_text("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
        return "AppArmor restricts user namespaces"
    return ""


def find_device_problems(paths: Iterable[str]) -> dict[str, str]:
    problems = {}
    for path in paths:
        if not os.path.exists(path):
            problems[path] = f"there is no {path}"
        elif not os.access(path, os.R_OK | os.W_OK):
            problems[path] = f"this user cannot open {path}"
    return problems


def find_missing_modules(names: Iterable[str]) -> list[str]:
    """Return the modules that the kernel lacks. Where its lists cannot be read, none is said to be missing."""
    folder = f"/lib/modules/{os.uname().release}"
    listed = read_text(f"{folder}/modules.dep") + read_text(f"{folder}/modules.builtin")
    return [name for name in names if listed and f"/{name}.ko" not in listed and not Path("/sys/module", name).exists()]


def find_nesting_problem(modules: Path = Path("/sys/module"), architecture: str = os.uname().machine) -> str:
    """Until KVM's module is loaded, nothing is known against it."""
    if architecture != "x86_64":
        return "Tare's QEMU cannot give a KVM guest on ARM a hypervisor of its own"
    for name in ("kvm_intel", "kvm_amd"):
        if read_text(modules / name / "parameters/nested") in ("N", "0"):
            return f"nested virtualization is off, since {name} was not loaded with nested=1, or its CPU cannot do it"
    return ""


def boot_test_record(name: str) -> Path:
    return state_folder() / f"probe-{name}.json"


def remember_boot_test(name: str, cause: str) -> None:
    boot_test_record(name).write_text(json.dumps({"boot": boot_id(), "cause": cause}))


def recall_boot_tests(names: Iterable[str]) -> dict[str, str]:
    """Return the outcomes of the boot tests since this machine started, with those of a guest in a guest."""
    outcomes = {}
    for name in (test for guest in names for test in (guest, f"{guest}+{guest}")):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            record = json.loads(boot_test_record(name).read_text())
            if record["boot"] == boot_id():
                outcomes[name] = record["cause"] and f"{record['cause']}, as found earlier since this machine started"
    return outcomes
