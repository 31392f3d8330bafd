"""Keeps account of every planned value: measured, failed, skipped, or still to do."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.entries import Entry, Failure, Launch, Sample, ScheduleNote, Skip, SlicePlan
from tare_model.obstacles import Obstacle
from tare_model.platform import Platform
from tare_model.text import printable
from tare_runner.journal_writer import JournalWriter
from tare_runner.measure import Measurement

HOPELESS_FAILURES = 4


class Ledger:
    def __init__(self, writer: JournalWriter, say: Callable[[str], None]) -> None:
        self.writer, self.say = writer, say
        # A resumed run tries its failures and skips again, so only samples count as done from before.
        self.done = {(each.round, each.platform, each.benchmark) for each in writer.journal.select(Sample)}
        self.started_before = {launch.platform for launch in writer.journal.select(Launch)}
        self.printed_units = writer.journal.printed_units
        # Pairs of a platform and a benchmark, where None stands for all.
        self.skipped: set[tuple[Platform | None, str | None]] = set()
        # The benchmarks that have a new plan, which the rounds have yet to take up.
        self.replanned: set[str] = set()

    def can_run(self, platform: Platform, benchmark: str) -> bool:
        return self.skipped.isdisjoint([(platform, None), (None, benchmark), (platform, benchmark)])

    def is_pending(self, round_number: int, platform: Platform, benchmark: str) -> bool:
        return (round_number, platform, benchmark) not in self.done and self.can_run(platform, benchmark)

    def has_only_failed(self, benchmark: str) -> bool:
        """Return whether it has failed on every platform, often enough to rule out bad luck, and never worked."""
        journal = self.writer.journal
        if any(sample.benchmark == benchmark for sample in journal.select(Sample)):
            return False
        failed = [failure.platform for failure in journal.select(Failure) if failure.benchmark == benchmark]
        platforms = [each for each in journal.header.request.launched_platforms if self.can_run(each, benchmark)]
        return len(failed) >= HOPELESS_FAILURES and set(failed) >= set(platforms)

    def leave_out(self, round_number: int, platform: Platform, benchmark: str) -> None:
        """Want no value of a figure that is settled."""
        self.done.add((round_number, platform, benchmark))

    def skip(
        self, obstacle: Obstacle, platform: Platform | None = None, benchmark: str | None = None, output: str = ""
    ) -> None:
        raw = self.writer.save_raw({f"{platform}.start": output})[0] if output else None
        entry = Skip(platform=platform, benchmark=benchmark, cause=obstacle.cause, remedy=obstacle.remedy, raw=raw)
        self.writer.append(entry)
        self.skipped.add((platform, benchmark))
        if not (platform and benchmark):
            self.say(f"skipped {platform or benchmark}: {obstacle.cause}. {obstacle.remedy}")

    def note(self, text: str) -> None:
        """Say where the run departs from its schedule. A resumed run does not record that again."""
        self.say(text)
        if (entry := ScheduleNote(text=text)) not in self.writer.journal.entries:
            self.writer.append(entry)

    def replan(self, plan: SlicePlan, reason: str) -> None:
        """Withdraw all of a benchmark's values, to measure it again in another way. Their time stays spent."""
        entries = (entry for entry in self.writer.journal.entries if isinstance(entry, SlicePlan | Sample | Failure))
        spent = sum(entry.seconds for entry in entries if entry.benchmark == plan.benchmark)
        self.note(reason)
        self.writer.append(replace(plan, seconds=plan.seconds + spent))
        self.done = {key for key in self.done if key[2] != plan.benchmark}
        self.replanned.add(plan.benchmark)

    def record_launch(self, launch: Launch) -> None:
        self.writer.append(launch)
        self.started_before.add(launch.platform)

    def record(self, round_number: int, benchmark: ScaledBenchmark, results: Mapping[Platform, Measurement]) -> None:
        """Write what some platforms measured of one benchmark, all in one step."""
        units = self.printed_units.setdefault(benchmark.name, {})
        results = {platform: result.in_units(benchmark, units) for platform, result in results.items()}
        outputs = {f"{platform}.{benchmark.name}.{round_number}": result.output for platform, result in results.items()}
        entries: list[Entry] = []
        for (platform, result), raw in zip(results.items(), self.writer.save_raw(outputs), strict=True):
            entries += to_entries(round_number, platform, benchmark, result, raw)
            self.done.add((round_number, platform, benchmark.name))
            if result.cause:
                self.say(f"failed: {benchmark.name} on {platform}, round {round_number}: {result.cause}")
        self.writer.append(*entries)


def to_entries(
    round_number: int, platform: Platform, benchmark: ScaledBenchmark, result: Measurement, raw: str
) -> list[Entry]:
    entries: list[Entry] = []
    # The failure goes first, because a sample marks the work as done.
    if result.cause:
        failure = Failure(
            round=round_number,
            platform=platform,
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
            platform=platform,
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
