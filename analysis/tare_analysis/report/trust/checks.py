"""Whether a run can be trusted: a check for each way in which figures go wrong, with advice."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc, stdtr

from tare_analysis import provenance
from tare_analysis.factors import Factor
from tare_analysis.report.trust import conditions, disturbances
from tare_analysis.report.trust.check import Check, Status
from tare_analysis.results import Results
from tare_analysis.stats.outliers import outliers
from tare_analysis.summary import Row
from tare_analysis.wording import counted, listed
from tare_model.entries import Audit
from tare_model.intervals import Interval, Verdict
from tare_model.measured import Key
from tare_model.platform import CONTROL, Platform
from tare_model.statistics import ByRound

NEWER_QEMU = "Part of the cost may come from that. The QEMU of --era debian-13 gives a guest more of a new CPU."
# Storage, network, seccomp and user namespace are what a platform is. These should be equal on all.
ADVICE = {
    "user": "Run every platform as the same user.",
    "environment": "Remove what the engine adds to the environment.",
    "working_path": "Give every platform the same working path.",
    "cpus": "Give guests all CPUs with --guest-cpus, or run Tare under taskset.",
    "cpu_topology": "Run Tare under taskset, on cores that are all alike, and give guests all of those.",
    "cpu_features": NEWER_QEMU,
    "mitigations": NEWER_QEMU,
    "memory": "A guest has less memory, and so less page cache: mind this in buffered disk tests.",
    "kernel": "Part of the cost may be the other kernel's. A host image boots the same one as its guests.",
    "cgroup_cpu": "Remove the CPU limit.",
    "cgroup_memory": "Remove the memory limit.",
    "speculative_store_bypass": "A speculation mitigation differs. The seccomp study shows its cost.",
    "indirect_branch_speculation": "A speculation mitigation differs. The seccomp study shows its cost.",
}
# By the fact that verifies a setting, the facts that the user has thereby chosen to differ.
CHOSEN_WITH = {
    "cpu_limit": ["cgroup_cpu"],
    "memory_limit": ["cgroup_memory"],
    "allowed_cpus": ["cpus", "cpu_topology"],
    "cpus": ["cpus", "cpu_topology"],
    "guest_memory": ["memory"],
}
# gVisor isolates by having a kernel of its own. These facts come from that kernel, so they are expected to differ.
OF_OWN_KERNEL = ["kernel", "cpu_features", "mitigations", "speculative_store_bypass", "indirect_branch_speculation"]
DETAIL_ADVICE = "A tool did different work on different platforms, so its figure is not the cost of isolation alone."


class Outlier(NamedTuple):
    key: Key
    round: int
    value: float


def check_control(results: Results, rows: list[Row]) -> Check:
    own = [row for row in rows if row.is_control and results.compare(row.key).rounds]
    if not own:
        return Check(
            "Control", Status.UNKNOWN, "Native was not measured against itself.", f"Add the platform {CONTROL}."
        )
    differing = sum(row.verdict in (Verdict.SLOWER, Verdict.FASTER) for row in own)
    said = f"Native differs from itself in {differing} of {counted(len(own), 'metric')}. By chance, 1 in 20 does."
    if differing and bdtrc(differing - 1, len(own), 0.05) < 0.051:
        return Check("Control", Status.WARNING, said, "Distrust verdicts of that size, and repeat on an idle machine.")
    if far := sum(abs(row.relative - 100) > 10 for row in own):
        noisy = f"This run is noisy: native is over 10% from itself in {far} of {counted(len(own), 'metric')}."
        return Check("Control", Status.WARNING, noisy, "Add rounds, or use --precision.")
    return Check("Control", Status.OK, said)


def fit_trend(logs: ByRound) -> tuple[float, float]:
    """The fitted change from the first round to the last, and its two-sided p-value."""
    x, y = np.array(list(logs.items())).T
    x, y = x - x.mean(), y - y.mean()
    slope = float(x @ y / (x @ x))
    error = math.sqrt(((y - slope * x) ** 2).sum() / (len(x) - 2) / (x @ x))
    return slope * (x.max() - x.min()), 2 * float(stdtr(len(x) - 2, -abs(slope) / max(error, 1e-12)))


def describe_drift(results: Results, key: Key, size: float) -> str:
    """The size is the logarithm of the last round's performance against the first's."""
    title, factor = (
        results.title(*key[1:]),
        Factor.of(Interval(100 * math.exp(min(size, 700))), results.metric(*key[1:])),
    )
    name = f"{key[0]} {title}" if results.cases[key[0]].is_reference else f"the ratio of {key[0]} in {title}"
    return f"{name} ({factor.words})"


def check_drift(results: Results) -> Check:
    courses = {
        key: (results.level(key) if results.cases[key[0]].is_reference else results.compare(key)).logs
        for key in results.series
    }
    trends = {key: fit_trend(logs) for key, logs in courses.items() if len(logs) >= 4}
    if not trends:
        return Check("Drift", Status.UNKNOWN, "A trend needs four rounds.", "Add rounds.")
    least = math.log1p(results.request.stop.margin / 100)
    found = sorted(
        ((size, key) for key, (size, p) in trends.items() if abs(size) > least and p < 0.05 / len(trends)),
        key=lambda pair: -abs(pair[0]),
    )
    if not found:
        return Check("Drift", Status.OK, "No trend over the rounds stands out from the noise.")
    named = listed(describe_drift(results, key, size) for size, key in found)
    advice = (
        "Pairing by round cancels a drift that all platforms share. A ratio that drifts has no one true value. "
        "Let the machine warm up, and look for heat or a disk that fills."
    )
    return Check("Drift", Status.WARNING, f"From the first round to the last there is a trend in {named}.", advice)


def find_outliers(results: Results) -> list[Outlier]:
    """The samples far from their fellows, with their rounds. They stay in every figure."""
    return [
        Outlier(key, *item)
        for key, values in results.series.items()
        for item, far in zip(values.items(), outliers(list(values.values())), strict=True)
        if far
    ]


def check_outliers(results: Results, far: list[Outlier]) -> Check:
    if all(len(values) < 4 for values in results.series.values()):
        return Check("Outliers", Status.UNKNOWN, "An outlier needs four rounds to stand out from.", "Add rounds.")
    if not far:
        return Check("Outliers", Status.OK, "No value lies far from its fellows.")
    where = listed(results.title(key[1]) for key, *_ in far)
    said = f"Outliers: {len(far):,} of {counted(len(results.samples), 'value')}, in {where}."
    advice = "They are kept, and widen their intervals. If they share a round, look for what else ran then."
    return Check("Outliers", Status.WARNING, said, advice)


def comparable(name: str, value: str) -> object:
    """A platform that cannot see its cgroup, and one that sees no limit, are alike."""
    if name.startswith("cgroup_"):
        return frozenset(part for part in value.replace(provenance.SEPARATOR, ", ").split(", ") if part[:1].isdigit())
    return value


def list_chosen_facts(results: Results, platform: Platform) -> list[str]:
    engines = results.header.manifest.engines
    stack = platform.stack(engines) if platform.is_known(engines) else []
    verified = [fact for engine in stack for name in engine.settings for fact in engine.effects[name].facts]
    chosen = [name for fact in verified for name in CHOSEN_WITH.get(fact, [])]
    return chosen + (OF_OWN_KERNEL if any(engine.own_kernel for engine in stack) else [])


def check_set_ups(results: Results) -> Check:
    seen = provenance.collect_steady_facts(results)
    if not seen:
        return Check(
            "Set-ups",
            Status.UNKNOWN,
            "Nothing was recorded from inside the platforms.",
            "Make sure that they had the same tools, CPUs, memory and kernel.",
        )
    for case in results.cases.values():
        for name in list_chosen_facts(results, case.platform):
            seen.get(name, {}).pop(case.name, None)
    unequal = []
    for name, row in seen.items():
        # A tool's detail is named by its benchmark and a space. It may differ between the points of a sweep.
        works = {case: results.cases[case].work if " " in name else "" for case in row}
        values = {(works[case], comparable(name, value)) for case, value in row.items()}
        if (name in ADVICE or " " in name) and len(values) > len(set(works.values())):
            unequal.append(name)
    if not unequal:
        said = "The platforms differ only in how they isolate, and in the limits you set."
        return Check("Set-ups", Status.OK, said if results.compares_platforms else "The cases were set up alike.")
    who = "platforms" if results.compares_platforms else "cases"
    about = {ADVICE.get(name, DETAIL_ADVICE): name.replace("_", " ") for name in reversed(unequal)}
    advice = " ".join(f"({name}) " * (len(about) > 1) + text for text, name in reversed(about.items()))
    return Check("Set-ups", Status.WARNING, f"The {who} differ in {', '.join(unequal).replace('_', ' ')}.", advice)


def check_audits(results: Results) -> list[Check]:
    """An audit that disagreed has left a note, and its benchmark's figures are then from whole runs."""
    if not any(sample.slices for sample in results.measurements):
        return []
    audits = [audit for audit in results.journal.select(Audit) if audit.agrees and (audit.ratios or not audit.case)]
    compared = [
        f"{results.title(each.benchmark)} on {each.case}" if each.case else "each launch's first run" for each in audits
    ]
    if not compared:
        advice = "A longer run has time for that. --schedule launches uses only whole runs."
        return [Check("Slices", Status.UNKNOWN, "No slices were held against whole runs.", advice)]
    return [Check("Slices", Status.OK, f"Slices and whole runs differed by no more than chance: {listed(compared)}.")]


def run_checks(results: Results, rows: list[Row], far: list[Outlier]) -> list[Check]:
    has_use_for_control = results.compares_platforms or CONTROL in results.request.platforms
    return [
        *([check_control(results, rows)] if has_use_for_control else []),
        *check_audits(results),
        check_drift(results),
        check_outliers(results, far),
        *disturbances.run_checks(results),
        *conditions.run_checks(results),
        check_set_ups(results),
    ]
