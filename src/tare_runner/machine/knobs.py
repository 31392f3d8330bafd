"""The settings that make a machine quiet, and what each would have to become. It only looks: tuning.py changes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tare_runner.machine import field, read, unescaped

CPU = "sys/devices/system/cpu"


@dataclass(frozen=True)
class Change:
    """A file's value. With `new` equal to `old`, it is one that the kernel changes along with another."""

    path: str
    old: str
    new: str
    # The path is a swap area. Its value is its options, or "off".
    swap: bool = False


@dataclass(frozen=True)
class Left:
    """Why something that is noisy stays as it is."""

    reason: str


def setting(path: Path, new: str) -> Iterator[Change]:
    if (old := read(path)) not in ("", new):
        yield Change(str(path), old, new)


def kept(root: Path, pattern: str) -> list[Change]:
    return [Change(str(path), old, old) for path in sorted(root.glob(pattern)) if (old := read(path))]


def policies(root: Path) -> list[Path]:
    """A policy whose CPUs are all offline cannot be read."""
    return [path.parent for path in sorted(root.glob(f"{CPU}/cpufreq/policy*/scaling_governor")) if read(path)]


def governor(root: Path) -> Iterator[Change | Left]:
    for policy in policies(root):
        if changes := list(setting(policy / "scaling_governor", "performance")):
            # intel_pstate and amd-pstate force the first with this governor, and `userspace` forgets the second.
            yield from kept(policy, "energy_performance_preference")
            yield from kept(policy, "scaling_setspeed") if changes[0].old == "userspace" else []
            yield from changes


def turbo_switches(root: Path) -> dict[Path, str]:
    """Each with the value that turns turbo off. Only one kind is used, since one may refuse while the other is off."""
    for pattern, off in (("intel_pstate/no_turbo", "1"), ("cpufreq/boost", "0"), ("cpufreq/policy*/boost", "0")):
        if found := {path: off for path in sorted(root.glob(f"{CPU}/{pattern}")) if read(path)}:
            return found
    return {}


def turbo(root: Path) -> Iterator[Change | Left]:
    for path, off in turbo_switches(root).items():
        for change in setting(path, off):
            if path.parent.name == "cpufreq":
                yield from kept(root, f"{CPU}/cpufreq/policy*/boost")
            yield change


def smt(root: Path) -> Iterator[Change | Left]:
    control = root / CPU / "smt/control"
    if read(root / CPU / "smt/active") != "1" or not re.fullmatch(r"on|\d+", read(control)):
        return
    if any(root.glob("sys/fs/cgroup/cpuset/*/cpuset.cpus")):
        yield Left("cgroup v1's cpusets would not get their CPUs back")
        return
    # Turning it on again also wakes the CPUs that were offline before.
    yield from (one for one in kept(root, f"{CPU}/cpu[0-9]*/online") if one.old == "0")
    yield from setting(control, "off")


def numa_nodes(root: Path) -> int:
    return len(list(root.glob("sys/devices/system/node/node[0-9]*")))


def numa(root: Path) -> Iterator[Change | Left]:
    if numa_nodes(root) > 1:
        yield from setting(root / "proc/sys/kernel/numa_balancing", "0")


@dataclass(frozen=True)
class SwapArea:
    path: str
    size_mib: int
    used_mib: int
    priority: int


def swap_areas(root: Path) -> list[SwapArea]:
    rows = (line.split() for line in read(root / "proc/swaps").splitlines()[1:])
    return [SwapArea(unescaped(row[0]), int(row[-3]) >> 10, int(row[-2]) >> 10, int(row[-1])) for row in rows]


def discard_options(root: Path, area: SwapArea) -> list[str]:
    """The kernel does not tell these, so they are taken from fstab."""
    for row in map(str.split, read(root / "etc/fstab").splitlines()):
        if len(row) > 3 and row[2] == "swap":
            name = re.sub(r"^([A-Z]+)=", lambda tag: f"/dev/disk/by-{tag[1].lower()}/", unescaped(row[0]))
            if Path(name.replace('"', "")).resolve() == Path(area.path).resolve():
                return [option for option in row[3].split(",") if option.startswith("discard")]
    return []


def swap(root: Path) -> Iterator[Change | Left]:
    # The lowest first: they come back in reverse, and the kernel then numbers those without a priority as before.
    areas = sorted(swap_areas(root), key=lambda area: area.priority)
    if not areas:
        return
    free = int(field(read(root / "proc/meminfo"), "MemAvailable").split()[0]) >> 10
    used, left = sum(area.used_mib for area in areas), []
    for area in areas:
        if "zram" in Path(area.path).name:
            left.append(f"{area.path} stays on, since its manager may destroy it once it is off")
        elif not Path(area.path).exists():
            left.append(f"{area.path} stays on, since it cannot be reached from here")
        elif used > free / 2:
            left.append(f"{area.path} stays on, since swap holds {used} MiB and only {free} MiB of memory are free")
        else:
            yield Change(area.path, ",".join([f"pri={area.priority}", *discard_options(root, area)]), "off", swap=True)
    if left:
        yield from map(Left, left)
        yield from setting(root / "proc/sys/vm/swappiness", "0")


# In the order of changing. A governor cannot be set once SMT has taken its CPU away.
KNOBS: dict[str, Callable[[Path], Iterator[Change | Left]]] = {
    "governor": governor,
    "turbo": turbo,
    "smt": smt,
    "numa": numa,
    "swap": swap,
}


def state(root: Path) -> dict[str, str]:
    """Each knob in words, where the machine has it."""
    switches = turbo_switches(root)
    areas = [area.path for area in swap_areas(root)]
    found = {
        "governor": ", ".join(sorted({read(policy / "scaling_governor") for policy in policies(root)})),
        "turbo": switches and ("off" if all(read(path) == off for path, off in switches.items()) else "on"),
        "smt": {"1": "on", "0": "off"}.get(read(root / CPU / "smt/active")),
        "numa": numa_nodes(root) > 1 and f"balancing {read(root / 'proc/sys/kernel/numa_balancing') or 0}",
        "swap": f"on, swappiness {read(root / 'proc/sys/vm/swappiness')}" if areas else "off",
    }
    return {name: str(value) for name, value in found.items() if value}
