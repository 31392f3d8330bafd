"""What can run on this machine, as far as that shows without fetching or starting anything."""

import contextlib
import ctypes
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tare_cli.catalog import Catalog
from tare_runner import machine
from tare_runner.manifest import Manifest
from tare_runner.obstacles import NAMESPACES, NEEDS_ROOT, NOT_DISKS
from tare_runner.plan import BASELINE
from tare_runner.workspace import state_folder

# From <sched.h>: a user namespace, and the lab's mount, cgroup, UTS, IPC, PID and network namespaces.
NEW_USER, NEW_LAB = 0x10000000, 0x6E020000
MODULES = ("overlay", "veth", "bridge", "nf_tables")


@dataclass(frozen=True)
class Ability:
    # "yes", "no" or "untried".
    runs: str
    cause: str = ""
    remedy: str = ""


YES, ROOTLESS = Ability("yes"), Ability("no", NEEDS_ROOT.cause, NEEDS_ROOT.remedy)


def namespaces(root: bool) -> Ability:
    """Tried in a child, with which they end."""
    libc = ctypes.CDLL(None, use_errno=True)
    if not (child := os.fork()):
        os._exit(libc.unshare(NEW_LAB | (0 if root else NEW_USER)) and ctypes.get_errno())
    if error := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]):
        return Ability("no", f"namespaces cannot be made here: {os.strerror(abs(error))}", NAMESPACES)
    if not root and machine.read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1":
        return Ability("no", "AppArmor restricts user namespaces", NAMESPACES)
    return YES


def device(path: str, remedy: str) -> Ability | None:
    if not os.path.exists(path):
        return Ability("no", f"there is no {path}", remedy)
    if not os.access(path, os.R_OK | os.W_OK):
        return Ability("no", f"this user cannot open {path}", "Run Tare with sudo, or join the device's group.")
    return None


def kvm() -> Ability:
    remedy = "Turn virtualization on in the firmware, or nesting if this is a VM. `tcg` runs the same guest emulated."
    if lacking := device("/dev/kvm", remedy):
        return lacking
    with contextlib.suppress(OSError, ValueError):
        probed = json.loads((state_folder() / "probe-kvm.json").read_text())
        if probed["boot"] == machine.read("/proc/sys/kernel/random/boot_id"):
            return Ability("no", probed["cause"], remedy) if probed["cause"] else YES
    return Ability(
        "untried", "/dev/kvm opens, but only a boot shows that it works", "The first run boots a test guest."
    )


def lacking_modules() -> list[str]:
    """None is said to be lacking where the kernel's lists cannot be read."""
    folder = f"/lib/modules/{os.uname().release}"
    listed = machine.read(f"{folder}/modules.dep") + machine.read(f"{folder}/modules.builtin")
    return [one for one in MODULES if listed and f"/{one}.ko" not in listed and not Path("/sys/module", one).exists()]


def of_engine(engine: dict[str, Any], catalog: Catalog, isolated: Ability) -> Ability:
    if engine["managed"]:
        return Ability("untried", "it needs a virtual machine of yours", "Name one with --vm.")
    if engine["cluster"]:
        return Ability("untried", "it needs a cluster", "Give --kubeconfig and --context; `tare node` starts one.")
    if isolated != YES:
        return isolated
    if engine["needsRoot"] and not catalog.machine.root:
        return ROOTLESS
    if engine["apart"]:
        if catalog.machine.under_xen:
            return Ability("untried", "it needs native from another boot", "Name that run with --baseline.")
        return Ability("no", "this machine is not booted under Xen", "Choose the Xen entry of the x86 image.")
    # Guests have a tap device, and so does the network of a container without root.
    if (engine["guest"] or not engine["needsRoot"]) and (lacking := device("/dev/net/tun", "Load the module tun.")):
        return lacking
    if engine["guest"]:
        found = YES if engine["emulated"] else kvm()
        if engine["needsPartition"] and found.runs != "no":
            return Ability("untried", "it needs an empty block device", "Name one with --partition.")
        return found
    if modules := lacking_modules():
        return Ability("untried", f"the kernel lacks {', '.join(modules)}", "Install the kernel's full set of modules.")
    return YES


def of_benchmark(one: dict[str, Any], catalog: Catalog, isolated: Ability, scratch: Path) -> Ability:
    if one["disk"] and (filesystem := machine.mount_of(scratch)[0]) in NOT_DISKS:
        return Ability("no", f"{scratch} is on {filesystem}, which is not a disk", "Give --scratch a folder on a disk.")
    if one["needsRoot"] and not catalog.machine.root:
        return ROOTLESS
    return isolated if one["network"] or one["application"] else YES


def abilities(catalog: Catalog, scratch: Path) -> dict[str, dict[str, Ability]]:
    isolated, benchmarks = namespaces(catalog.machine.root), catalog.benchmarks[catalog.this_host()]
    found = {
        "engines": {name: of_engine(one, catalog, isolated) for name, one in catalog.engines.items()},
        "benchmarks": {name: of_benchmark(one, catalog, isolated, scratch) for name, one in benchmarks.items()},
    }
    if "TARE_MANIFEST" in os.environ:
        installed = Manifest.read(os.environ["TARE_MANIFEST"]).data
        absent = Ability("no", "this installation lacks it", "Flash its study's image, or add it to services.tare.")
        for kind, group in found.items():
            group.update({name: absent for name in group if name not in installed[kind]})
    elsewhere = Ability("no", "it is built from nixpkgs", "Use the NixOS module.")
    found["engines"] |= {name: elsewhere for name, one in catalog.engines.items() if not one["available"]}
    return {"platforms": {BASELINE: YES} | found["engines"], "benchmarks": found["benchmarks"]}
