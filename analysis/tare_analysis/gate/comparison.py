"""The gate's verdict on two runs, with what a reader must know about it."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tare_analysis import provenance
from tare_analysis.accounting import describe_record
from tare_analysis.gate.changes import FAILING, Change, Outcome, find_changes
from tare_analysis.gate.matching import Pair
from tare_analysis.problems import MISSING
from tare_analysis.provenance import list_workload_changes
from tare_analysis.report.caveats import describe_tools_warnings
from tare_analysis.results import Results
from tare_analysis.wording import counted, join_with_and, listed
from tare_model.errors import UsageError
from tare_model.setup import Topic


@dataclass(frozen=True)
class Rules:
    """The flags of `tare compare`."""

    max_loss: float
    absolute: bool = False
    require_held: bool = False
    only: Sequence[str] = ()


@dataclass(frozen=True)
class Comparison:
    pairs: Sequence[Pair]
    rules: Rules
    changes: list[Change]

    @property
    def failing(self) -> list[Change]:
        return [change for change in self.changes if change.fails(self.rules.require_held)]

    @property
    def reference(self) -> str:
        return listed(new.reference for _, new in self.pairs)

    def count(self, outcome: Outcome) -> int:
        return sum(change.outcome == outcome for change in self.changes)

    def list_set_up_changes(self, leave_out: Topic | None = None) -> list[list[str]]:
        """Return the name, the old value and the new value of each."""
        return [
            [f"{new.host}: {name}" if self.pairs[1:] else name, *values]
            for old, new in self.pairs
            for name, *values in provenance.list_differences([old, new], leave_out)
        ]

    def list_cautions(self) -> Iterator[str]:
        runs = [run for pair in self.pairs for run in pair]
        if unsure := self.count(Outcome.UNSURE):
            limit = f"{self.rules.max_loss:g}%"
            yield f"More rounds are needed to show or rule out a loss above {limit} in {counted(unsure, 'figure')}."
        yield from dict.fromkeys(text for _, new in self.pairs for text in describe_tools_warnings(new))
        if dropped := self.count(Outcome.DROPPED):
            yield f"The new run leaves out {counted(dropped, 'figure')} of the old."
        if self.rules.only:
            yield f"Only the figures that match {' or '.join(self.rules.only)} were compared."
        if not all(run.journal.finished for run in runs):
            yield "A run is unfinished."
        yield from dict.fromkeys(note for run in runs for note in describe_record(run.journal))
        if missing := sum(int((run.problems["cause"] == MISSING.cause).sum()) for run in runs):
            yield f"The journals lack {counted(missing, 'planned value')}, which `tare resume` measures again."
        if any(run.request.scale == "smoke" for run in runs):
            yield "A run is at smoke scale, whose figures are too short to compare."
        yield from dict.fromkeys(note for run in runs if run.header.imported for note in run.header.imported.notes)
        for old, new in dict.fromkeys(tuple(run.neighbour or "none" for run in pair) for pair in self.pairs):
            if old != new:
                yield f"The neighbour is {old} in the old run and {new} in the new. That counts as a change."
            elif new != "none":
                yield f"Both runs were measured beside a {new} neighbour, and not on an idle machine."
        if self.rules.absolute:
            yield "These are absolute values of runs made at different times, so a change in the machine counts too."
            return
        yield from dict.fromkeys(self.describe_workload_changes())
        if worse := self.find_worse_references():
            loss = f"{self.reference} itself is worse in {listed(worse)}."
            yield f"{loss} That may be the machine. Only --absolute gates it."

    def describe_workload_changes(self) -> Iterator[str]:
        for old, new in self.pairs:
            if parts := list_workload_changes(old, new):
                yield (
                    f"The workload changed in its {join_with_and(parts)}, so its values are judged as well as its "
                    f"ratios to {new.reference}. A change in the machine's speed between the two runs counts too."
                )
                if old.header.machine.id != new.header.machine.id:
                    yield "The runs were made on different machines. Measure both workloads on one to tell them apart."

    def find_worse_references(self) -> list[str]:
        unchanged = [pair for pair in self.pairs if not list_workload_changes(*pair)]
        try:
            changes = find_changes(unchanged, self.rules.max_loss, absolute=True)
        except UsageError:
            return []
        references = {(new.host, name) for _, new in self.pairs for name in new.references}
        regressions = (change for change in changes if change.outcome == Outcome.REGRESSED)
        return [change.title for change in regressions if (change.host, change.case) in references]

    def to_json(self) -> str:
        rules = self.rules
        document = {
            "passed": not self.failing,
            "max_loss": rules.max_loss,
            "absolute": rules.absolute,
            "require_held": rules.require_held,
            "only": list(rules.only),
            "reference": None if rules.absolute else self.reference,
            "changes": [encode_change(change, rules) for change in self.changes],
            "cautions": list(self.list_cautions()),
            "set_up": [dict(zip(("what", "old", "new"), row, strict=True)) for row in self.list_set_up_changes()],
        }
        return json.dumps(document, indent=2, allow_nan=False) + "\n"


def encode_change(change: Change, rules: Rules) -> dict[str, object]:
    interval = change.interval
    numbers = {
        "old": change.old,
        "new": change.new,
        "change": interval.relative - 100,
        "ci_low": interval.low - 100,
        "ci_high": interval.high - 100,
    }
    return {
        "host": change.host,
        "platform": change.platform,
        "case": change.case,
        "benchmark": change.benchmark,
        "metric": change.metric,
        "outcome": change.outcome.value,
        "absolute": change.absolute,
        "difference": change.is_difference,
        "fails": change.fails(rules.require_held),
        **{name: number if math.isfinite(number) else None for name, number in numbers.items()},
        "emulated": change.is_emulated,
        "failures": [{"round": number, "cause": cause} for number, cause in change.failures.items()],
    }


def require_evidence(changes: Sequence[Change], absolute: bool, old_runs: Sequence[Results] = ()) -> None:
    """Refuse a comparison that could not have failed, since it must not pass."""
    if any(change.outcome in FAILING or change.is_judged for change in changes):
        return
    if any(change.outcome == Outcome.UNSURE for change in changes):
        raise UsageError("nothing can be compared: an interval needs two rounds in each run")
    if causes := [cause for run in old_runs for by_round in run.failures.values() for cause in by_round.values()]:
        raise UsageError(f"nothing can be compared: the old run lacks the figures, since it failed: {causes[0]}")
    hint = "" if absolute else " besides the reference. To compare that itself, use --absolute"
    raise UsageError(f"nothing can be compared: the runs have no platform and metric in common{hint}")


def compare_runs(pairs: Sequence[Pair], rules: Rules) -> Comparison:
    changes = find_changes(pairs, rules.max_loss, rules.absolute, rules.only)
    require_evidence(changes, rules.absolute, [old for old, _ in pairs])
    return Comparison(pairs, rules, changes)
