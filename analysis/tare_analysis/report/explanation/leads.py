"""Finds, in the profiles of both sides, the functions and waits that hold a cost which no mechanism explains."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from tare_analysis.results import Results
from tare_analysis.units import is_speed, quantity
from tare_model.benchmark import Better
from tare_model.explain_entries import QUEUED, WAITING, Profile
from tare_model.intervals import Estimate

# A kind of time, a program, and its functions from the outermost on.
Stack = tuple[str, ...]
# By round, the seconds of each stack.
Side = dict[int, dict[Stack, float]]
MOST_LEADS = 3
# A lead holds at least this share of the reference's time, and of the largest lead.
LEAST_OF_REFERENCE, LEAST_OF_LARGEST = 0.02, 0.1
# Every system call passes through these, on x86 or on ARM, so they lead nowhere.
KERNEL_ENTRY = re.compile(r"entry_SYSCALL\w*|do_syscall_64|x64_sys_call|(do_)?el0\w*|invoke_syscall")


@dataclass(frozen=True)
class Lead:
    kind: str
    program: str
    # It has none if the time is spread over the whole program.
    function: str
    # The seconds more than on the reference in one run, with their 95% interval.
    more: Estimate

    @property
    def place(self) -> str:
        if self.kind == QUEUED:
            return f"{self.program} waiting for a CPU"
        verb = "waiting" if self.kind == WAITING else "running"
        return f"{self.program} {verb} in {self.function}" if self.function else f"{self.program} {verb}"

    @property
    def amounts(self) -> list[str]:
        mean, half = self.more.mean, self.more.half_width()
        return [quantity(seconds, "s", 2) for seconds in (mean, mean - half, mean + half)]


@dataclass(frozen=True)
class ProfilePair:
    case: str
    reference: str
    benchmark: str
    own: Side
    theirs: Side
    # Why there are no profiles, or no waits in them.
    problem: str

    @classmethod
    def of(cls, results: Results, case: str, benchmark: str) -> "ProfilePair | None":
        found = [
            each for each in results.journal.select(Profile) if (each.explained, each.benchmark) == (case, benchmark)
        ]
        if not found:
            return None
        reference, scales = results.cases[case].reference, find_scales(results, found)
        own, theirs = (
            {
                each.round: {tuple(stack.split(";")): seconds * scale for stack, seconds in each.stacks.items()}
                for each, scale in zip(found, scales, strict=True)
                if each.case == name and each.stacks
            }
            for name in (case, reference)
        )
        if results.cases[case].work != results.cases[reference].work:
            theirs = match_programs(own, theirs)
        return cls(case, reference, benchmark, own, theirs, found[0].problem)

    @cached_property
    def rounds(self) -> list[int]:
        return sorted(self.own.keys() & self.theirs.keys())

    def list_candidates(self, taken: Sequence[Lead]) -> list[tuple[float, Lead]]:
        """Return each program and function that surely takes longer, after its depth. What is taken is left out."""
        more: dict[Stack, dict[int, float]] = defaultdict(lambda: dict.fromkeys(self.rounds, 0.0))
        depths: dict[Stack, int] = {}
        for sign, side in ((1, self.own), (-1, self.theirs)):
            for number in self.rounds:
                for (kind, program, *functions), seconds in side[number].items():
                    names = ["", *functions]
                    if any((each.kind, each.program) == (kind, program) and each.function in names for each in taken):
                        continue
                    for name in {each for each in names if not KERNEL_ENTRY.fullmatch(each)}:
                        more[key := (kind, program, name)][number] += sign * seconds
                        depths[key] = max(depths.get(key, 0), names.index(name))
        leads = [(depths[key], Lead(key[0], key[1], key[2], Estimate.of(each))) for key, each in more.items()]
        return [(depth, lead) for depth, lead in leads if lead.more.mean > lead.more.half_width()]

    @cached_property
    def leads(self) -> list[Lead]:
        """A caller holds all that its callees do, so each lead is the deepest that holds half as much as any."""
        if not self.rounds:
            return []
        leads, least = list[Lead](), LEAST_OF_REFERENCE * fmean(sum(self.theirs[n].values()) for n in self.rounds)
        while len(leads) < MOST_LEADS:
            if not (candidates := [each for each in self.list_candidates(leads) if each[1].more.mean > least]):
                break
            largest = max(lead.more.mean for _, lead in candidates)
            large = (each for each in candidates if each[1].more.mean >= largest / 2)
            leads.append(max(large, key=lambda each: (each[0], each[1].more.mean, each[1].function))[1])
            least = max(least, LEAST_OF_LARGEST * largest)
        return sorted(leads, key=lambda lead: -lead.more.mean)


def match_programs(own: Side, theirs: Side) -> Side:
    """Two versions may be files of different names. Return the reference's side under the other version's name.

    They are taken to be each side's busiest program that the other side does not run.
    """
    new, old = defaultdict[str, float](float), defaultdict[str, float](float)
    for totals, side in ((new, own), (old, theirs)):
        for stacks in side.values():
            for stack, seconds in stacks.items():
                totals[stack[1]] += seconds
    added, gone = sorted(new.keys() - old.keys()), sorted(old.keys() - new.keys())
    if not (added and gone):
        return theirs
    name, former = max(added, key=new.__getitem__), max(gone, key=old.__getitem__)

    def rename(stack: Stack) -> Stack:
        if stack[1] != former:
            return stack
        # A function with no symbol goes by its file.
        return stack[0], name, *(f"[{name}]" if each == f"[{former}]" else each for each in stack[2:])

    return {number: {rename(stack): time for stack, time in stacks.items()} for number, stacks in theirs.items()}


def find_scales(results: Results, profiles: Sequence[Profile]) -> list[float]:
    """A tool that runs for a fixed time does less work where it is slower, so its profiles are scaled to equal work."""
    for name, metric in results.definition(profiles[0].benchmark).metrics.items():
        is_rate = metric.better == Better.HIGHER and is_speed(metric.unit)
        if is_rate and all(each.values.get(name) for each in profiles):
            return [fmean(each.values[name] for each in profiles) / each.values[name] for each in profiles]
    return [1.0] * len(profiles)


def describe_leads(pair: ProfilePair | None) -> str:
    if not pair:
        return "Tare cannot say why."
    if not pair.rounds:
        return f"It could not be profiled: {pair.problem.rstrip('.')}."
    if not pair.leads:
        return "The profiles show no function or wait that surely takes longer."
    clauses = ("{}, {} more ({} to {})".format(lead.place, *lead.amounts) for lead in pair.leads)
    return f"In each run, the profile shows {'; '.join(clauses)}."
