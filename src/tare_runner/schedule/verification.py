"""Skips what the facts of a launch show to be other than the user asked for. Its figures would be of something else."""

from collections.abc import Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.engine import Engine
from tare_model.entries import Launch
from tare_model.obstacles import Obstacle
from tare_runner.sandbox.instance import Instance
from tare_runner.schedule.ledger import Ledger


def verify_settings(ledger: Ledger, case: str, instance: Instance, facts: dict[str, str]) -> bool:
    """Return whether every setting took effect. If one did not, the platform is skipped."""
    if not instance.sandbox.HAS_ANSWERS:
        return True
    for place, engine in enumerate(instance.engines):
        if cause := engine.find_ineffective_setting(instance.outer_facts.get(place, facts)):
            ledger.skip(Obstacle(cause, f"Measure {engine.name} without that setting."), case)
            return False
    return True


def skip_other_disk(ledger: Ledger, launch: Launch, stack: list[Engine], benchmarks: Sequence[ScaledBenchmark]) -> None:
    """The user's own engine may keep its layers on another disk than native's, whose speed is no cost of the engine."""
    storage = launch.facts.get("other_disk")
    if not storage or any("$scratch" in word for word in stack[-1].run_command):
        return
    cause, remedy = f"its layers are in {storage}, on another disk than native's", "Give --scratch a folder there."
    for benchmark in benchmarks:
        if benchmark.definition.disk:
            ledger.skip(Obstacle(cause, remedy), launch.case, benchmark.name)
        elif benchmark.definition.is_users_own:
            ledger.note(f"If the command writes files, mind {launch.case}: {cause}. {remedy}")
