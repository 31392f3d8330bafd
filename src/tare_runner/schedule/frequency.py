"""Keeps turns from giving platforms different CPU frequencies.

A scaling governor slows a CPU that is often idle. A tool that waits for five others' turns on a CPU of its own would
work at a low frequency, and one that cannot pause, or has longer slices, at a high one.
"""

from collections.abc import Iterable, Mapping, Sequence

from tare_model.benchmark import Fixed, ScaledBenchmark
from tare_model.engine import Engine
from tare_runner.schedule.ledger import Ledger

STEADY_GOVERNORS = {"performance", "userspace"}


def is_scaling(knobs: Mapping[str, str]) -> bool:
    """`powersave` counts too, since with Intel's and AMD's own drivers it follows the load."""
    return "governor" in knobs and not STEADY_GOVERNORS.issuperset(knobs["governor"].split(", "))


def can_share_one_cpu(engines: Iterable[Engine]) -> bool:
    """Return whether a tool in each of these can choose any of the machine's own CPUs."""
    return not any(
        engine.boots_kernel or any("allowed_cpus" in effect.facts for effect in engine.effects.values())
        for engine in engines
    )


def leaves_cpus_idle(benchmark: ScaledBenchmark, ledger: Ledger) -> bool:
    """Return whether a governor would slow the CPUs between this benchmark's turns. One that all share stays busy."""
    header, slices = ledger.journal.header, benchmark.definition.slices
    if not (slices and is_scaling(header.knobs)):
        return False
    cases = [case for case in header.request.cases if ledger.can_run(case.name, benchmark.name)]
    engines = (engine for case in cases for engine in header.manifest.stack(case.platform))
    return not (benchmark.pacing.pause and slices.one_cpu and can_share_one_cpu(engines))


def must_run_whole(benchmark: ScaledBenchmark, ledger: Ledger) -> bool:
    """The frequency rises during a slice. In a fixed time all gain alike, but at fixed work the slowest gains most."""
    slices = benchmark.definition.slices
    return bool(slices and slices.fixed == Fixed.WORK and leaves_cpus_idle(benchmark, ledger))


def keep_frequencies_equal(benchmarks: Sequence[ScaledBenchmark], ledger: Ledger) -> list[ScaledBenchmark]:
    """Return the benchmarks without the pauses in which a governor would slow their CPUs."""
    names = [each.name for each in benchmarks if each.pacing.pause and leaves_cpus_idle(each, ledger)]
    if names:
        ledger.note(
            f"These do not pause, since the CPU governor would slow a tool that waits: {', '.join(names)}. "
            "With --tune they do, and their intervals are narrower."
        )
    return [each.with_pacing(pause=0) if each.name in names else each for each in benchmarks]
