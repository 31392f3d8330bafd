"""Keeps account of every planned value: measured, failed, skipped, or still to do."""

from collections.abc import Callable, Mapping, Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import Entry, Failure, Launch, Sample, ScheduleNote, Skip, Withdrawal, WorkPlan
from tare_model.obstacles import Obstacle
from tare_model.text import printable
from tare_runner.journal_writer import JournalWriter
from tare_runner.schedule.missing import describe_missing
from tare_runner.scoring import Measurement

HOPELESS_FAILURES = 4
# A shell's status for a program that does not exist.
NOT_FOUND = 127


class Ledger:
    def __init__(self, writer: JournalWriter, say: Callable[[str], None]) -> None:
        self.writer, self.journal, self.say = writer, writer.journal, say
        # A resumed run tries its failures and skips again, so only samples count as done from before.
        self.done = {(each.round, each.case, each.benchmark) for each in self.journal.select(Sample)}
        self.started_before = {launch.case for launch in self.journal.select(Launch)}
        self.printed_units = self.journal.printed_units
        # Pairs of a case and a benchmark, where None stands for all.
        self.skipped: set[tuple[str | None, str | None]] = set()
        self.notes: set[str] = set()
        # When this rises, the rounds must begin again.
        self.withdrawals = 0

    def can_run(self, case: str, benchmark: str) -> bool:
        return self.skipped.isdisjoint([(case, None), (None, benchmark), (case, benchmark)])

    def is_pending(self, round_number: int, case: str, benchmark: str) -> bool:
        return (round_number, case, benchmark) not in self.done and self.can_run(case, benchmark)

    def skip(self, obstacle: Obstacle, case: str | None = None, benchmark: str | None = None, output: str = "") -> None:
        raw = self.writer.save_raw({f"{case}.start": output})[0] if output else None
        self.writer.append(Skip(case=case, benchmark=benchmark, cause=obstacle.cause, remedy=obstacle.remedy, raw=raw))
        self.skipped.add((case, benchmark))
        if not (case and benchmark):
            self.say(f"skipped {case or benchmark}: {obstacle.cause}. {obstacle.remedy}")

    def skip_if_hopeless(self, benchmark: ScaledBenchmark, result: Measurement) -> None:
        """Give up the cases of a user's workload that cannot work on any platform."""
        journal, name = self.journal, benchmark.name
        cases = {case.name for case in journal.cases.values() if case.work == benchmark.work}
        if not (tried := {case for case in cases if self.can_run(case, name)}):
            return
        failed = [each.case for each in journal.select(Failure) if each.case in cases]
        has_only_failed = set(failed) >= tried and not any(sample.case in cases for sample in journal.select(Sample))
        if result.status == NOT_FOUND:
            obstacle = describe_missing(result.output)
        elif benchmark.definition.is_users_command and has_only_failed and len(failed) >= HOPELESS_FAILURES:
            obstacle = Obstacle(
                "it has failed in every launch so far", "Mend what its failures name, and run it again."
            )
        else:
            return
        if len(cases) == len(journal.cases):
            self.skip(obstacle, benchmark=name)
        for case in (case for case in journal.cases if case in tried and self.can_run(case, name)):
            self.skip(obstacle, case)

    def note(self, text: str) -> None:
        """Say once where the run departs from its schedule. A resumed run does not record that again."""
        if text not in self.notes:
            self.notes.add(text)
            self.say(text)
        if (entry := ScheduleNote(text=text)) not in self.journal.entries:
            self.writer.append(entry)

    def withdraw(self, plans: Sequence[WorkPlan], reason: str, seconds: float = 0) -> None:
        """Withdraw all of one benchmark's values, to measure it again by these plans. Their time stays spent."""
        name = plans[0].benchmark
        entries = (entry for entry in self.journal.entries if isinstance(entry, Sample | Failure))
        seconds += sum(entry.seconds for entry in entries if entry.benchmark == name)
        self.note(reason)
        self.writer.append(Withdrawal(benchmark=name, seconds=seconds), *plans)
        self.done = {key for key in self.done if key[2] != name}
        self.withdrawals += 1

    def record_launch(self, launch: Launch) -> None:
        self.writer.append(launch)
        self.started_before.add(launch.case)

    def record(self, round_number: int, benchmark: ScaledBenchmark, results: Mapping[str, Measurement]) -> None:
        """Write what some cases measured of one benchmark, all in one step."""
        units = self.printed_units.setdefault(benchmark.name, {})
        results = {case: result.in_units(benchmark, units) for case, result in results.items()}
        outputs = {f"{case}.{benchmark.name}.{round_number}": result.output for case, result in results.items()}
        entries: list[Entry] = []
        for (case, result), raw in zip(results.items(), self.writer.save_raw(outputs), strict=True):
            entries += to_entries(round_number, case, benchmark, result, raw)
            self.done.add((round_number, case, benchmark.name))
            if result.cause:
                self.say(f"failed: {benchmark.name} on {case}, round {round_number}: {result.cause}")
        self.writer.append(*entries)


def to_entries(round_number: int, case: str, benchmark: ScaledBenchmark, result: Measurement, raw: str) -> list[Entry]:
    entries: list[Entry] = []
    # The failure goes first, because a sample marks the work as done.
    if result.cause:
        failure = Failure(
            round=round_number,
            case=case,
            benchmark=benchmark.name,
            raw=raw,
            metrics=[name for name in benchmark.metrics if name not in result.values],
            cause=printable(result.cause),
            seconds=0 if result.values else result.seconds,
        )
        entries.append(failure)
    if result.values:
        sample = Sample(
            round=round_number,
            case=case,
            benchmark=benchmark.name,
            raw=raw,
            values=result.values,
            seconds=result.seconds,
            slices=result.slices,
            usage=result.usage,
            cgroup=result.cgroup,
            neighbour=result.neighbour,
            **result.extras,
        )
        entries.append(sample)
    return entries
