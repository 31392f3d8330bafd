"""The settings that make a machine quiet, and what each would have to become. It only looks: tuning.py changes."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tare_runner.machine.files import meminfo_mib, read_text, unescape_path

CPU = "sys/devices/system/cpu"


@dataclass(frozen=True)
class Tweak:
    """A file's value. With `new` equal to `old`, it is one that the kernel changes along with another."""

    path: str
    old: str
    new: str
    # The path is a swap area. Its value is its options, or "off".
    swap: bool = False


@dataclass(frozen=True)
class LeftAlone:
    """Why something that is noisy stays as it is."""

    reason: str


def change_to(path: Path, new: str) -> Iterator[Tweak]:
    if (old := read_text(path)) not in ("", new):
        yield Tweak(str(path), old, new)


def side_effects(root: Path, pattern: str) -> list[Tweak]:
    """Return the files that the kernel changes along with another, so that they are restored too."""
    return [Tweak(str(path), old, old) for path in sorted(root.glob(pattern)) if (old := read_text(path))]


def policies(root: Path) -> list[Path]:
    """Return the frequency policies, but for those whose CPUs are all offline, which cannot be read."""
    return [path.parent for path in sorted(root.glob(f"{CPU}/cpufreq/policy*/scaling_governor")) if read_text(path)]


def plan_governor(root: Path) -> Iterator[Tweak | LeftAlone]:
    for policy in policies(root):
        if changes := list(change_to(policy / "scaling_governor", "performance")):
            # intel_pstate and amd-pstate force the first with this governor, and `userspace` forgets the second.
            yield from side_effects(policy, "energy_performance_preference")
            yield from side_effects(policy, "scaling_setspeed") if changes[0].old == "userspace" else []
            yield from changes


def turbo_switches(root: Path) -> dict[Path, str]:
    """Return each switch with the value that turns turbo off. Only one kind is used, as the kinds interfere."""
    for pattern, off in (("intel_pstate/no_turbo", "1"), ("cpufreq/boost", "0"), ("cpufreq/policy*/boost", "0")):
        if switches := {path: off for path in sorted(root.glob(f"{CPU}/{pattern}")) if read_text(path)}:
            return switches
    return {}


def plan_turbo(root: Path) -> Iterator[Tweak | LeftAlone]:
    for path, off in turbo_switches(root).items():
        for change in change_to(path, off):
            if path.parent.name == "cpufreq":
                yield from side_effects(root, f"{CPU}/cpufreq/policy*/boost")
            yield change


def plan_smt(root: Path) -> Iterator[Tweak | LeftAlone]:
    control = root / CPU / "smt/control"
    if read_text(root / CPU / "smt/active") != "1" or not re.fullmatch(r"on|\d+", read_text(control)):
        return
    if any(root.glob("sys/fs/cgroup/cpuset/*/cpuset.cpus")):
        yield LeftAlone("cgroup v1's cpusets would not get their CPUs back")
        return
    # Turning it on again also wakes the CPUs that were offline before.
    yield from (cpu for cpu in side_effects(root, f"{CPU}/cpu[0-9]*/online") if cpu.old == "0")
    yield from change_to(control, "off")


def numa_nodes(root: Path) -> int:
    return len(list(root.glob("sys/devices/system/node/node[0-9]*")))


def plan_numa(root: Path) -> Iterator[Tweak | LeftAlone]:
    if numa_nodes(root) > 1:
        yield from change_to(root / "proc/sys/kernel/numa_balancing", "0")


@dataclass(frozen=True)
class SwapArea:
    path: str
    size_mib: int
    used_mib: int
    priority: int


def swap_areas(root: Path) -> list[SwapArea]:
    rows = (line.split() for line in read_text(root / "proc/swaps").splitlines()[1:])
    return [SwapArea(unescape_path(row[0]), int(row[-3]) >> 10, int(row[-2]) >> 10, int(row[-1])) for row in rows]


def discard_options(root: Path, area: SwapArea) -> list[str]:
    """Return the area's discard options from fstab, since the kernel does not tell them."""
    for row in map(str.split, read_text(root / "etc/fstab").splitlines()):
        if len(row) > 3 and row[2] == "swap":
            name = re.sub(r"^([A-Z]+)=", lambda tag: f"/dev/disk/by-{tag[1].lower()}/", unescape_path(row[0]))
            if Path(name.replace('"', "")).resolve() == Path(area.path).resolve():
                return [option for option in row[3].split(",") if option.startswith("discard")]
    return []


def plan_swap(root: Path) -> Iterator[Tweak | LeftAlone]:
    # The lowest first: they come back in reverse, and the kernel then numbers those without a priority as before.
    areas = sorted(swap_areas(root), key=lambda area: area.priority)
    if not areas:
        return
    free = meminfo_mib("MemAvailable", root)
    used, left = sum(area.used_mib for area in areas), []
    for area in areas:
        if "zram" in Path(area.path).name:
            left.append(f"{area.path} stays on, since its manager may destroy it once it is off")
        elif not Path(area.path).exists():
            left.append(f"{area.path} stays on, since it cannot be reached from here")
        elif used > free / 2:
            left.append(f"{area.path} stays on, since swap holds {used} MiB and only {free} MiB of memory are free")
        else:
            yield Tweak(area.path, ",".join([f"pri={area.priority}", *discard_options(root, area)]), "off", swap=True)
    if left:
        yield from map(LeftAlone, left)
        yield from change_to(root / "proc/sys/vm/swappiness", "0")


# In the order of changing. A governor cannot be set once SMT has taken its CPU away.
KNOBS: dict[str, Callable[[Path], Iterator[Tweak | LeftAlone]]] = {
    "governor": plan_governor,
    "turbo": plan_turbo,
    "smt": plan_smt,
    "numa": plan_numa,
    "swap": plan_swap,
}


def describe_knobs(root: Path) -> dict[str, str]:
    """Return each knob in words, where the machine has it."""
    switches = turbo_switches(root)
    areas = [area.path for area in swap_areas(root)]
    states = {
        "governor": ", ".join(sorted({read_text(policy / "scaling_governor") for policy in policies(root)})),
        "turbo": switches and ("off" if all(read_text(path) == off for path, off in switches.items()) else "on"),
        "smt": {"1": "on", "0": "off"}.get(read_text(root / CPU / "smt/active")),
        "numa": numa_nodes(root) > 1 and f"balancing {read_text(root / 'proc/sys/kernel/numa_balancing') or 0}",
        "swap": f"on, swappiness {read_text(root / 'proc/sys/vm/swappiness')}" if areas else "off",
    }
    return {name: str(value) for name, value in states.items() if value}
