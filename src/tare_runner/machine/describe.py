"""Describes this machine. Results from machines that differ here are never mixed."""

import hashlib
import math
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from tare_model.engine import Engine
from tare_model.machine import Capabilities, Machine
from tare_model.requirement import Need
from tare_runner.machine import capabilities
from tare_runner.machine.cgroups import find_cgroup_problem
from tare_runner.machine.files import find_field, meminfo_mib, mount_of, read_text
from tare_runner.machine.gpus import find_gpus
from tare_runner.machine.memory import available_memory_mib

CPU_FOLDER = "/sys/devices/system/cpu"
CLOCK_FOLDER = "/sys/devices/system/clocksource/clocksource0"
SPEED_ARGUMENTS = r"(?<!\S)(?:mitigations|spec\w+|no(?:smt|pti|spec\w+)|pti|isolcpus|nohz_full|preempt|\w+_iommu)\b\S*"


def has_all_users() -> bool:
    """Return whether this process is outside every user namespace."""
    return read_text("/proc/self/uid_map").split()[2:] == ["4294967295"]


def is_root() -> bool:
    """Return true for the machine's root, and false for a user namespace's."""
    return os.geteuid() == 0 and has_all_users()


def model_name() -> str:
    return read_text("/proc/device-tree/model") or read_text("/sys/class/dmi/id/product_name")


def is_emulated() -> bool:
    # QEMU names itself under KVM too, but then it offers KVM's clock, or on ARM says KVM in its model.
    hints = f"{read_text(f'{CLOCK_FOLDER}/available_clocksource')} {model_name()}".lower()
    is_plain_qemu = read_text("/sys/class/dmi/id/sys_vendor") == "QEMU" and "kvm" not in hints
    is_marked = "tare.emulated" in read_text("/proc/cmdline").split() or find_gpus().is_mock
    # User-Mode Linux runs code at full speed, but each system call takes it tens of microseconds.
    return is_plain_qemu or is_marked or bool(re.search("QEMU TCG|User Mode Linux", read_text("/proc/cpuinfo")))


def is_dom0() -> bool:
    # Any guest of Xen has this file. Bit 11 is XENFEAT_dom0.
    return bool(int(read_text("/sys/hypervisor/properties/features") or "0", 16) >> 11 & 1)


def cpu_name(cpuinfo: str) -> str:
    implementer, part = find_field(cpuinfo, "CPU implementer"), find_field(cpuinfo, "CPU part")
    return find_field(cpuinfo, "model name") or f"implementer {implementer}, part {part}"


def derive_sizes(memory_mib: int, cpus: int, largest_cache_kib: int = 0) -> dict[str, int]:
    """Return the sizes in MiB and the counts that follow from a machine, and that a benchmark's parameter may name."""
    # The grid with one cell for each CPU that is nearest to a square.
    rows = max(count for count in range(1, math.isqrt(cpus) + 1) if cpus % count == 0)
    counts = {"machine_cpus": cpus, "machine_rows": rows, "machine_columns": cpus // rows}
    return {"twice_memory": 2 * memory_mib, "beyond_caches": max(64, largest_cache_kib * 4 // 1024)} | counts


def machine_sizes() -> dict[str, int]:
    caches = Path(CPU_FOLDER, "cpu0/cache").glob("index*/size")
    largest = max((int(read_text(path).removesuffix("K") or 0) for path in caches), default=0)
    return derive_sizes(meminfo_mib("MemTotal"), len(os.sched_getaffinity(0)), largest)


def kernel_tuning() -> dict[str, str]:
    """Return the settings that move figures. The kernel's other arguments are left out, since they may be private."""
    arguments = " ".join(re.findall(SPEED_ARGUMENTS, read_text("/proc/cmdline")))
    settings = {
        "governor": read_text(f"{CPU_FOLDER}/cpu0/cpufreq/scaling_governor"),
        "boost": read_text(f"{CPU_FOLDER}/cpufreq/boost"),
        "no_turbo": read_text(f"{CPU_FOLDER}/intel_pstate/no_turbo"),
        "smt": read_text(f"{CPU_FOLDER}/smt/control"),
        "microcode": find_field(read_text("/proc/cpuinfo"), "microcode"),
        "huge_pages": "".join(re.findall(r"\[(.*)]", read_text("/sys/kernel/mm/transparent_hugepage/enabled"))),
        "clock_source": read_text(f"{CLOCK_FOLDER}/current_clocksource"),
        "cgroups_for_engines": "no" if find_cgroup_problem(is_root()) else "yes",
        "apparmor_in_kernel": "yes" if read_text("/sys/module/apparmor/parameters/enabled") == "Y" else "no",
        "selinux": {"1": "enforcing", "0": "permissive"}.get(read_text("/sys/fs/selinux/enforce"), ""),
        "br_netfilter": "yes" if os.path.isdir("/proc/sys/net/bridge") else "no",
        "kernel_arguments": arguments or "none that bear on speed",
    }
    return {name: value for name, value in settings.items() if value}


def find_capabilities(engines: list[Engine]) -> Capabilities:
    return Capabilities(
        is_root=is_root(),
        namespace_problem=capabilities.find_namespace_problem(is_root()),
        cgroup_problem=find_cgroup_problem(is_root()),
        memory_mib=meminfo_mib("MemTotal"),
        free_memory_mib=available_memory_mib(),
        sizes=machine_sizes(),
        hypervisor=read_text("/sys/hypervisor/type") if is_dom0() else "",
        nesting_problem=capabilities.find_nesting_problem(),
        device_problems=capabilities.find_device_problems(capabilities.required_names(engines, Need.DEVICE)),
        missing_modules=capabilities.find_missing_modules(capabilities.required_names(engines, Need.MODULE)),
        missing_programs=[
            name for name in capabilities.required_names(engines, Need.PROGRAM) if not shutil.which(name)
        ],
        gpus=find_gpus(),
        boot_tests=capabilities.recall_boot_tests(capabilities.required_names(engines, Need.BOOT_TEST)),
    )


def describe_machine(scratch: Path, engines: Iterable[Engine] = ()) -> Machine:
    """Describe this machine, with the state of whatever these engines require of it."""
    cpuinfo = read_text("/proc/cpuinfo")
    filesystem, mount_point = mount_of(scratch)
    # The machine ID is meant to stay private, so only a digest of it is recorded.
    identity = f"tare {read_text('/etc/machine-id') or os.uname().nodename}"
    has_hypervisor = "hypervisor" in find_field(cpuinfo, "flags").split()
    return Machine(
        id=hashlib.sha256(identity.encode()).hexdigest()[:12],
        model=model_name(),
        architecture=os.uname().machine,
        cpu=cpu_name(cpuinfo),
        cpus=len(os.sched_getaffinity(0)),
        # What the firmware reserves moves a little between boots.
        memory_gib=round(meminfo_mib("MemTotal") / 1024, 1),
        kernel=os.uname().release,
        virtual=has_hypervisor or bool(re.search("KVM|QEMU|Virtual|dummy-virt", model_name())),
        emulated=is_emulated(),
        dom0=is_dom0(),
        scratch_filesystem=filesystem,
        scratch_mount=mount_point,
        capabilities=find_capabilities(list(engines)),
    )
