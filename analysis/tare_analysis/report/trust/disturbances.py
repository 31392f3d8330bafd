"""The checks that rest on readings of the host: throttling, steal, other work, swap and growing memory."""

import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from tare_analysis.report.sections import usage
from tare_analysis.report.sections.usage import Watched
from tare_analysis.report.trust.check import Check, Status
from tare_analysis.results import Results
from tare_analysis.wording import counted, listed


def grows(results: Results, key: str, entry: Watched) -> float:
    # A benchmark that starts one instance after another is meant to grow.
    if results.definition(entry.sample.benchmark).instances:
        return 0
    # A tool that makes files grows the kernel's memory for some seconds, and that is no leak.
    return usage.steady_growth(entry.usage.series.get(key, []), 60 if key == "host_memory" else 10)


@dataclass(frozen=True)
class Readings:
    results: Results
    entries: list[Watched]

    def where(self, happened: Callable[[Watched], object]) -> str:
        """The measurements in which something happened, or nothing."""
        places = [f"{self.results.title(e.sample.benchmark)} on {e.sample.case}" for e in self.entries if happened(e)]
        return f"in {len(places)} of {counted(len(self.entries), 'measurement')}: {listed(places, 2)}" if places else ""

    def throttling(self) -> Check:
        states = [item for entry in self.entries for item in entry.usage.throttled.items()]
        degrees = [entry.usage.celsius for entry in self.entries if entry.usage.celsius is not None]
        heat = f" The hottest reading was {max(degrees):.0f} °C." if degrees else ""
        if not states:
            return Check("Throttling", Status.UNKNOWN, f"This machine does not report it.{heat}", "Watch for drift.")
        if where := self.where(lambda entry: any(entry.usage.throttled.values())):
            said = f"The CPUs were held back ({listed((cause for cause, state in states if state), 9)}) {where}.{heat}"
            advice = "Cool the machine or use --cool-down, use a stronger power supply, or lift the quota."
            return Check("Throttling", Status.WARNING, said, advice)
        return Check("Throttling", Status.OK, f"No sign of: {listed((cause for cause, _ in states), 9)}.{heat}")

    def steal(self) -> Check:
        # In under a second, one tick is already a few percent.
        if where := self.where(lambda e: usage.statistics([e], "steal")[0] * min(1, e.usage.seconds) > 2):
            said = f"The hypervisor took over 2% of the CPUs' time {where}."
            return Check("Steal", Status.WARNING, said, "Use bare metal, or a VM with CPUs of its own.")
        return Check(
            "Steal", Status.OK, f"Steal was {usage.statistics(self.entries, 'steal')[0]:.1f}% of the CPUs' time."
        )

    def other_work(self) -> Check:
        name, cpus = "Other work", self.results.header.machine.cpus
        rest = [
            usage.statistics([e], "host_cpu")[0]
            - usage.statistics([e], "platform_cpu")[0]
            - 100 * (e.sample.neighbour.cpus if e.sample.neighbour else 0) / cpus
            for e in self.entries
        ]
        if not (rest := [share for share in rest if not math.isnan(share)]):
            return Check(name, Status.UNKNOWN, "The platform's processes could not be told from the rest.")
        # The median, since the kernel's own threads work for the disk and network tests.
        cores = max(0, statistics.median(rest)) * cpus / 100
        besides = ", besides the neighbour," * bool(self.results.header.neighbours)
        said = f"Other processes{besides} typically used {cores:.0%} of a CPU."
        if cores > 0.25:
            return Check(name, Status.WARNING, said, "Stop them, or measure on a host image.")
        return Check(name, Status.OK, said)

    def swap(self) -> Check:
        if where := self.where(lambda entry: entry.usage.swapped_pages):
            advice = "Turn swap off, as --tune does, or give guests less with --guest-memory."
            return Check("Swap", Status.WARNING, f"The host swapped {where}.", advice)
        return Check("Swap", Status.OK, "The host did not swap.")

    def growth(self) -> Check:
        name, found = "Memory growth", []
        rounds: dict[int, list[float]] = {}
        for entry in self.entries:
            rounds.setdefault(entry.sample.round, []).extend(entry.usage.series["host_memory"])
        # The least of a round is what stays in use between benchmarks.
        if grown := usage.steady_growth([min(rounds[number]) for number in sorted(rounds)], 5):
            found.append(f"The host's memory in use grew steadily over the rounds, by {grown:.0f} MiB.")
        for key, whose in (("platform_memory", "The platform's"), ("host_memory", "The host's")):
            if where := self.where(partial(grows, self.results, key)):
                found.append(f"{whose} memory grew steadily {where}.")
        if found:
            advice = (
                "Look for a leak. A guest also grows as it first touches its memory, and the kernel as files are made."
            )
            return Check(name, Status.WARNING, " ".join(found), advice)
        long = sum(len(entry.usage.series["seconds"]) >= 10 for entry in self.entries)
        looked = [f"over the {len(rounds)} rounds"] * (len(rounds) >= 5)
        looked += [f"within the {counted(long, 'measurement')} of ten seconds or more"] * bool(long)
        if not looked:
            return Check(name, Status.UNKNOWN, "It needs five rounds, or a measurement of ten seconds.", "Add rounds.")
        return Check(name, Status.OK, f"No steady growth {', or '.join(looked)}.")


def run_checks(results: Results) -> Iterator[Check]:
    if entries := usage.watched(results):
        watched = Readings(results, entries)
        yield from (watched.throttling(), watched.steal(), watched.other_work(), watched.swap(), watched.growth())
    else:
        advice = "`tare run` takes them at quick and paper scale, unless the machine is emulated."
        if any(sample.usage for sample in results.measurements):
            advice = "Each measurement was too short for them. Give the workload more to do."
        yield Check("Throttling, steal, swap, memory", Status.UNKNOWN, "There are no readings of the host.", advice)
