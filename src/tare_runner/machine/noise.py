"""What makes this machine's figures noisy, each with its remedy. It only reads, and needs no root."""

import time
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from tare_runner.machine import knobs
from tare_runner.machine.files import read_text
from tare_runner.machine.knobs import CPU, LeftAlone, Tweak
from tare_runner.machine.sensors import Sensors
from tare_runner.machine.thermometers import hottest

# Well below where a Pi (80 °C) or a PC throttles, since a benchmark adds its own heat.
WARM = 65
# The same share of one CPU as in the report's check.
BUSY = 0.25


class State(StrEnum):
    OK = "ok"
    NOISY = "noisy"
    # It bears on the figures, and may well be meant.
    NOTE = "note"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Remark:
    state: State
    finding: str
    remedy: str = ""


def judge_knob(root: Path, name: str, text: str, by_hand: str) -> Remark:
    plan = list(knobs.KNOBS[name](root))
    if left := [step.reason for step in plan if isinstance(step, LeftAlone)]:
        return Remark(State.NOISY, text, f"As root, {by_hand}. With --tune, {'; '.join(left)}.")
    if any(isinstance(step, Tweak) for step in plan):
        return Remark(State.NOISY, text, f"Run with --tune, or as root {by_hand}.")
    return Remark(State.OK, text)


def governor(root: Path) -> Remark:
    if not (policies := knobs.policies(root)):
        remedy = "The firmware or a hypervisor sets the frequency. Choose a fixed one there."
        return Remark(State.UNKNOWN, "Linux has no frequency driver here.", remedy)
    text = f"{knobs.describe_knobs(root)['governor']}, with the driver {read_text(policies[0] / 'scaling_driver')}."
    return judge_knob(root, "governor", text, f"write performance to /{CPU}/cpufreq/policy*/scaling_governor")


def turbo(root: Path) -> Remark:
    if switches := knobs.turbo_switches(root):
        path, off = next(iter(switches.items()))
        others = " and to the other policies'" if len(switches) > 1 else ""
        text = {"on": "On, so speed depends on heat and on how many cores are busy.", "off": "Off."}
        by_hand = f"write {off} to /{path.relative_to(root)}{others}"
        return judge_knob(root, "turbo", text[knobs.describe_knobs(root)["turbo"]], by_hand)
    if "Raspberry Pi" in read_text(root / "proc/device-tree/model"):
        return Remark(State.OK, "A Pi has no boost beyond the fixed arm_freq of its config.txt.")
    remedy = "If the CPU has it, turn it off in the firmware."
    if any("amd" in read_text(policy / "scaling_driver") for policy in knobs.policies(root)):
        remedy = "Boot with amd_pstate=passive or Linux 6.11, or turn Core Performance Boost off in the firmware."
    return Remark(State.UNKNOWN, "Linux shows no switch for it.", remedy)


def smt(root: Path) -> Remark:
    active, control = (read_text(root / CPU / "smt" / name) for name in ("active", "control"))
    if active == "1":
        finding = judge_knob(root, "smt", "On, so threads share cores.", f"write off to /{CPU}/smt/control")
        return finding if finding.remedy else Remark(State.NOISY, finding.finding, "Turn it off in the firmware.")
    siblings = [read_text(path) for path in root.glob(f"{CPU}/cpu[0-9]*/topology/thread_siblings_list")]
    if any(threads and not threads.isdigit() for threads in siblings):
        return Remark(State.NOISY, "On, and Linux cannot turn it off here.", "Turn it off in the firmware.")
    if control in ("off", "forceoff"):
        return Remark(State.OK, "Off.")
    if active or siblings:
        return Remark(State.OK, "Each core shows one thread.")
    return Remark(State.UNKNOWN, "Linux does not say.", "Look in the firmware's settings.")


def cores(root: Path) -> Remark:
    # Intel's hybrid CPUs have a performance monitor for each kind of core, and ARM's kernel rates each core.
    kinds = [read_text(path) for path in sorted(root.glob("sys/devices/cpu_*/cpus"))]
    capacities = {read_text(path) for path in root.glob(f"{CPU}/cpu[0-9]*/cpu_capacity")}
    if len(kinds) < 2 and len(capacities) < 2:
        return Remark(State.OK, "Linux shows one kind of core.")
    remedy = "Start Tare under `taskset` with cores of one kind. `lscpu --extended` lists them."
    return Remark(State.NOISY, "There are fast and slow cores, and a benchmark may run on either.", remedy)


def numa(root: Path) -> Remark:
    if (nodes := knobs.numa_nodes(root)) < 2:
        return Remark(State.OK, "One memory node.")
    confine = "To keep to one node, start Tare under `numactl --cpunodebind=0 --membind=0`."
    text = f"{nodes} nodes, and the kernel moves pages between them."
    finding = judge_knob(root, "numa", text, "write 0 to /proc/sys/kernel/numa_balancing")
    if finding.remedy:
        return Remark(finding.state, text, f"{finding.remedy} {confine}")
    return Remark(State.NOTE, f"{nodes} nodes, without balancing. Memory may be near or far.", confine)


def mitigations(root: Path) -> Remark:
    states = {path.name: read_text(path) for path in sorted(root.glob(f"{CPU}/vulnerabilities/*"))}
    if not any(states.values()):
        return Remark(State.UNKNOWN, "Linux does not list them.", "Look for mitigations= in /proc/cmdline.")
    if not (active := [name for name, text in states.items() if "Mitigation" in text]):
        return Remark(State.OK, "None is active.")
    remedy = (
        "They slow system calls and guests, so keep them as they are where your workload will run. To measure "
        "without, boot with mitigations=off, on a machine that runs no untrusted code. --tune cannot change them."
    )
    return Remark(State.NOTE, f"Active: {', '.join(active)}.", remedy)


def swap(root: Path) -> Remark:
    if not (areas := knobs.swap_areas(root)):
        return Remark(State.OK, "None.")
    text = ", ".join(f"{area.path} ({area.used_mib} of {area.size_mib} MiB used)" for area in areas)
    return judge_knob(root, "swap", f"On: {text}.", "run `swapoff -a`")


def load(root: Path) -> Remark:
    """Watch the CPUs for a moment, since the load average would count Tare's own start."""
    if not (sensors := Sensors.if_readable(root)):
        return Remark(State.UNKNOWN, "The kernel's counters cannot be read.", "Run Tare outside any sandbox.")
    before = sensors.cpu()
    time.sleep(0.5)
    total, busy, waiting, stolen = (new - old for old, new in zip(before, sensors.cpu(), strict=True))
    cpus = read_text(root / "proc/stat").count("\ncpu")
    shares = [cpus * ticks / (total or 1) for ticks in (busy, waiting, stolen)]
    text = "CPUs in use: {:.2f}, waiting for disks: {:.2f}, stolen: {:.2f}.".format(*shares)
    text += f" The load average is {read_text(root / 'proc/loadavg').partition(' ')[0] or 'unknown'}."
    if sum(shares) > BUSY:
        return Remark(State.NOISY, text, "Stop what `top` shows, or boot a host image.")
    return Remark(State.OK, text)


def temperature(root: Path) -> Remark:
    if not (reading := hottest(root)):
        remedy = "On bare metal, load the module coretemp (Intel) or k10temp (AMD). --cool-down needs it."
        return Remark(State.UNKNOWN, "The CPUs show no thermometer.", remedy)
    text = f"{reading[0]:.0f} °C, by {reading[1]}."
    if reading[0] > WARM:
        return Remark(State.NOISY, text, "Cool the machine better, or let runs wait with --cool-down.")
    return Remark(State.OK, text)


def throttling(root: Path) -> Remark:
    sensors = Sensors(root)
    now, earlier = sensors.throttled_now(), sensors.throttle_counts()
    text = [
        f"{when}: {', '.join(causes)}."
        for when, states in (("Now", now), ("Since boot", earlier))
        if (causes := [cause for cause, state in states.items() if state])
    ]
    if causes := [cause for cause, state in (*now.items(), *earlier.items()) if state]:
        remedies = {"under-voltage": "Use a stronger power supply and a shorter cable.", "CPU quota": "Lift the quota."}
        advice = (remedies.get(cause, "Fit a better cooler, or use --cool-down.") for cause in causes)
        return Remark(State.NOISY, " ".join(text), " ".join(dict.fromkeys(advice)))
    if "Raspberry Pi" in read_text(root / "proc/device-tree/model") and not sensors.firmware_bits(0):
        seen = "No under-voltage, but this" if now else "This"
        remedy = "Keep it under 80 °C with --cool-down. On Raspberry Pi OS, `vcgencmd get_throttled` tells."
        return Remark(State.UNKNOWN, f"{seen} kernel does not pass on the firmware's throttling.", remedy)
    if not now and not earlier:
        return Remark(State.UNKNOWN, "This machine does not report it.", "Watch the report's Drift check.")
    return Remark(State.OK, f"No sign of: {', '.join(now | earlier)}.")


def findings(root: Path = Path("/")) -> dict[str, Remark]:
    looks = (governor, turbo, smt, cores, numa, mitigations, swap, load, temperature, throttling)
    return {look.__name__: look(root) for look in looks}
