"""The supervisor's log of the stand-in for Autoware."""

import math
from statistics import fmean

from tare_runner import application_log
from tare_runner.application_log import Start, start_times, starts
from tare_runner.parsers import Metrics, ParseError, histogram, percentiles

timeline = application_log.timeline
# In seconds: the lidar's period in stack.toml, and how soon a scan must lead to a command.
# The chain's timers alone take up to 0.142.
PERIOD, DEADLINE = 0.1, 0.2


def commands(start: Start) -> list[list[float]]:
    """For each command at the gate: when its scan left the sensor, then three times for each stage."""
    return [[float(word) for word in line.text.split()[2:]] for line in start.lines("command-gate", "chain ")]


def split(times: list[float]) -> dict[str, float]:
    """In milliseconds. The whole is taken from the two ends, and the parts from each stage."""
    stages = list(zip(times[0::3], times[1::3], times[2::3], times[3::3], strict=False))
    parts = {
        "communication": [arrived - sent for sent, arrived, _, _ in stages],
        "idle": [began - arrived for _, arrived, began, _ in stages],
        "computation": [left - began for _, _, began, left in stages],
    }
    sums, whole = {name: sum(values) for name, values in parts.items()}, times[-1] - times[0]
    if any(min(values) < 0 for values in parts.values()) or abs(sum(sums.values()) - whole) > 1e-5:
        raise ParseError("the parts of a latency do not add up: the processes do not share a clock")
    return {name: 1000 * value for name, value in ({"latency": whole} | sums).items()}


def latencies(start: Start) -> dict[str, list[float]]:
    """Of the scans that were taken while the stack was watched, and arrived before a module was killed."""
    begin, end = (start.first("watch", name).time for name in ("begin", "end"))
    rows = [split(times) for times in commands(start) if begin <= times[0] and times[-1] <= end]
    return {name: [row[name] for row in rows] for name in (rows[0] if rows else ())}


def count_missed(chains: list[tuple[float, float]], begin: float, end: float) -> float:
    """Return the percentage of the scans that were due, of which neither it nor a newer one reached the gate in time.

    Each chain is the time of a scan and of its command. A scan that a late sensor never took counts too.
    """
    # The sensor's timer keeps its phase, and the scan that was least late shows that.
    phase = min(scan - round((scan - chains[0][0]) / PERIOD) * PERIOD for scan, _ in chains)
    ticks = range(math.ceil((begin - phase) / PERIOD), math.ceil((end - DEADLINE - phase) / PERIOD))
    if not (times := [phase + tick * PERIOD for tick in ticks]):
        raise ParseError("the stack was watched too briefly for any deadline")
    return 100 * fmean(
        not any(scan > due - PERIOD / 2 and command <= due + DEADLINE for scan, command in chains) for due in times
    )


def parse(text: str) -> Metrics:
    rerun = starts(text)["rerun"]
    begin, end = (rerun.first("watch", name).time for name in ("begin", "end"))
    metrics = start_times(text) | {name: fmean(values) for name, values in latencies(rerun).items()}
    if whole := latencies(rerun).get("latency"):
        metrics |= {"latency_p99": percentiles((each, 1) for each in whole)["p99"], "latency_max": max(whole)}
        metrics["delivered"] = sum(begin <= times[-1] <= end for times in commands(rerun)) / (end - begin)
    killed = max((one.time for one in rerun.events if one.kind == "killed"), default=math.inf)
    if killed == math.inf:
        metrics["missed"] = count_missed([(times[0], times[-1]) for times in commands(rerun)], begin, end)
    if later := [times[-1] for times in commands(rerun) if times[0] > killed]:
        metrics["recovery"] = min(later) - rerun.first("kill").time
    return metrics | rerun.load(begin, end)


def distributions(text: str) -> dict[str, list[list[float]]]:
    return {name: histogram(values) for name, values in latencies(starts(text)["rerun"]).items()}
