"""What a reader must know of a run's tuning, its waits to cool down, and its neighbour."""

import statistics
from collections.abc import Iterator

from tare_analysis.numerals import amount
from tare_analysis.report.trust.check import Check, Status
from tare_analysis.results import Results
from tare_analysis.wording import counted
from tare_model.entries import CoolDown, NeighbourWork, Resume
from tare_model.neighbour import KINDS, Neighbour

# Of the header's `tuning`: what changes the speed of the CPUs outright.
SPEED = ("governor", "boost", "no_turbo", "smt")
# A neighbour of the user's may not do what was meant if it uses fewer CPUs, or starts more often in a second.
IDLE_CPUS, MOST_REPEATS = 0.02, 25


def list_warnings(results: Results) -> Iterator[str]:
    if kind := results.neighbour:
        yield (
            f"These are not the figures of an idle machine. A {kind} neighbour competed with every measurement, "
            "native's too: in a second container or guest of the same kind, and beside native as plain processes."
        )
    first = results.header.knobs
    later = (entry.knobs for entry in results.journal.select(Resume) if entry.knobs is not None)
    if moved := sorted({name for one in later for name in first if one.get(name) != first[name]}):
        yield f"This run was resumed with other settings than it began with: {', '.join(moved)}."
    if baseline := results.request.machines.baseline:
        ours, theirs = results.header.tuning, baseline.tuning or {}
        # A guest, or dom0, may not see the setting at all.
        unlike = [name for name in SPEED if name in ours and name in theirs and ours[name] != theirs[name]]
        if unlike or ("tuned" in ours) != ("tuned" in theirs):
            yield f"The borrowed native was tuned otherwise ({', '.join(unlike) or '--tune'}), and that counts as cost."


def doubt_own_neighbour(kind: str, works: list[tuple[NeighbourWork, float]]) -> str:
    """Each work comes with the seconds of its measurement."""
    if Neighbour.parse(kind).kind in KINDS:
        return ""
    if statistics.median(work.cpus for work, _ in works) < IDLE_CPUS:
        return "It was nearly idle, so a busy one may cost more. Give it work to do."
    if statistics.median(work.repeats / (seconds or 1) for work, seconds in works) > MOST_REPEATS:
        return "Its command ends almost at once, so this is mostly the cost of starting it again and again."
    return ""


def neighbour_work(results: Results, kind: str) -> Check:
    rates: dict[str, list[float]] = {}
    unit, works = "", []
    for entry in results.measurements:
        if (work := entry.neighbour) and results.cases[entry.case].neighbour == kind:
            rates.setdefault(entry.case, []).append(work.rate)
            works.append((work, entry.seconds))
            unit = work.unit
    if not rates:
        return Check("Neighbour", Status.UNKNOWN, "No measurement was finished beside it.")
    medians = {name: statistics.median(rates[name]) for name in results.cases if name in rates}
    each = ", ".join(f"{amount(rate)} beside {name}" for name, rate in medians.items())
    said = f"The {kind} neighbour's median work, in {unit}: {each}."
    if doubt := doubt_own_neighbour(kind, works):
        return Check("Neighbour", Status.WARNING, said, doubt)
    if max(medians.values()) > 2 * min(medians.values()):
        advice = "A platform may look better because its neighbour got less done. Read the two together."
        return Check("Neighbour", Status.WARNING, said, advice)
    return Check("Neighbour", Status.OK, said)


def cooling(results: Results, wanted: float) -> Check:
    if not (waits := list(results.journal.select(CoolDown))):
        return Check("Cooling", Status.UNKNOWN, "No measurement was begun.")
    if hot := [entry.celsius for entry in waits if entry.celsius > wanted]:
        said = (
            f"{len(hot)} of {counted(len(waits), 'measurement')} began above {wanted:g} °C, at up to {max(hot):g} °C."
        )
        return Check("Cooling", Status.WARNING, said, "Cool the machine better, or raise --cool-limit.")
    seconds = sum(entry.seconds for entry in waits)
    return Check(
        "Cooling", Status.OK, f"Every measurement began at {wanted:g} °C or less, after {seconds:.0f} s in all."
    )


def run_checks(results: Results) -> Iterator[Check]:
    for kind in dict.fromkeys(case.neighbour for case in results.cases.values() if case.neighbour):
        yield neighbour_work(results, kind)
    if results.request.method.cool_down:
        yield cooling(results, results.request.method.cool_down)
