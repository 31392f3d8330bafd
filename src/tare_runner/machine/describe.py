"""Describes this machine. Results from machines that differ here are never mixed."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any


def read(path: str | Path) -> str:
    try:
        return Path(path).read_text(errors="replace").strip("\0\n ")
    except OSError:
        return ""


def field(text: str, name: str) -> str:
    found = re.search(rf"^{name}\s*:\s*(.*)$", text, re.MULTILINE)
    return found[1] if found else ""


def is_root() -> bool:
    """True for the machine's root, and not for a user namespace's."""
    return os.geteuid() == 0 and read("/proc/self/uid_map").split()[2:] == ["4294967295"]


def model() -> str:
    return read("/proc/device-tree/model") or read("/sys/class/dmi/id/product_name")


def is_emulated() -> bool:
    """QEMU names itself under KVM too, but then offers KVM's clock, or on ARM says KVM."""
    clocks = read("/sys/devices/system/clocksource/clocksource0/available_clocksource")
    qemu = read("/sys/class/dmi/id/sys_vendor") == "QEMU" and "kvm" not in f"{clocks} {model()}".lower()
    return qemu or "QEMU TCG" in read("/proc/cpuinfo") or "tare.emulated" in read("/proc/cmdline").split()


def is_dom0() -> bool:
    """Any guest of Xen has this file. Bit 11 is XENFEAT_dom0."""
    return bool(int(read("/sys/hypervisor/properties/features") or "0", 16) >> 11 & 1)


def memory_mib() -> int:
    return int(field(read("/proc/meminfo"), "MemTotal").split()[0]) // 1024


def unescaped(path: str) -> str:
    """As the kernel writes one in a table."""
    return re.sub(r"\\([0-7]{3})", lambda code: chr(int(code[1], 8)), path)


def mount_of(path: Path) -> tuple[str, str]:
    """The filesystem type and the mount point that hold a path."""
    found = ("unknown", "")
    for line in read("/proc/self/mounts").splitlines():
        _, escaped, kind = line.split()[:3]
        point = unescaped(escaped)
        if path.resolve().is_relative_to(point) and len(point) >= len(found[1]):
            found = (kind, point)
    return found


def tuning() -> dict[str, str]:
    """Settings that move figures, for telling why two runs differ. The kernel's other arguments may be private."""
    cpu = "/sys/devices/system/cpu"
    arguments = r"(?<!\S)(?:mitigations|spec\w+|no(?:smt|pti|spec\w+)|pti|isolcpus|nohz_full|preempt|\w+_iommu)\b\S*"
    found = {
        "governor": read(f"{cpu}/cpu0/cpufreq/scaling_governor"),
        "boost": read(f"{cpu}/cpufreq/boost"),
        "no_turbo": read(f"{cpu}/intel_pstate/no_turbo"),
        "smt": read(f"{cpu}/smt/control"),
        "microcode": field(read("/proc/cpuinfo"), "microcode"),
        "huge_pages": "".join(re.findall(r"\[(.*)]", read("/sys/kernel/mm/transparent_hugepage/enabled"))),
        "clock_source": read("/sys/devices/system/clocksource/clocksource0/current_clocksource"),
        "kernel_arguments": " ".join(re.findall(arguments, read("/proc/cmdline"))) or "none that bear on speed",
    }
    return {name: value for name, value in found.items() if value}


def describe(scratch: Path) -> dict[str, Any]:
    cpu = read("/proc/cpuinfo")
    filesystem, mount_point = mount_of(scratch)
    # The machine ID is meant to stay private.
    identity = f"tare {read('/etc/machine-id') or os.uname().nodename}"
    return {
        "id": hashlib.sha256(identity.encode()).hexdigest()[:12],
        "model": model(),
        "architecture": os.uname().machine,
        "cpu": field(cpu, "model name")
        or f"implementer {field(cpu, 'CPU implementer')}, part {field(cpu, 'CPU part')}",
        "cpus": len(os.sched_getaffinity(0)),
        # What the firmware reserves moves a little between boots.
        "memory_gib": round(memory_mib() / 1024, 1),
        "kernel": os.uname().release,
        "virtual": "hypervisor" in field(cpu, "flags").split()
        or bool(re.search("KVM|QEMU|Virtual|dummy-virt", model())),
        "emulated": is_emulated(),
        "dom0": is_dom0(),
        "scratch_filesystem": filesystem,
        "scratch_mount": mount_point,
    }
