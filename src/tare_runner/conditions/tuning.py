"""--tune: makes the machine quiet for as long as a run lasts, and keeps tuned and untuned samples apart."""

import contextlib
import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tare_model.errors import Stopped, TareError
from tare_runner.conditions import restoring
from tare_runner.conditions.guardian import guarded
from tare_runner.conditions.restoring import RECORD
from tare_runner.machine import knobs
from tare_runner.machine.knobs import LeftAlone, Tweak
from tare_runner.progress import say

# For the guardian of a run that has just been killed.
PATIENCE = 5.0


@dataclass(frozen=True)
class Tuning:
    root: Path
    # The state of each knob that the run was asked to hold. It is None for a run without --tune.
    held: dict[str, str] | None = None
    # What was done and what was not, in words.
    notes: list[str] = field(default_factory=list)
    took_cpus: bool = False

    def require_steady(self) -> None:
        if self.held is None:
            if restoring.recorded_changes(self.root):
                raise Stopped("another run of Tare has tuned this machine, and samples must not be mixed")
            return
        now = knobs.describe_knobs(self.root)
        for name, value in self.held.items():
            if now.get(name) != value:
                raise Stopped(
                    f"something else has changed the {name} from '{value}' to '{now.get(name)}'. "
                    "Stop what manages it, such as tuned, TLP or power-profiles-daemon"
                )


def require_untuned(root: Path) -> None:
    if restoring.recorded_changes(root):
        raise TareError(
            f"this machine is still tuned for another run of Tare, as {root / RECORD} records. Wait for that run, or "
            "if it has died, restore the machine with `sudo ./tare doctor`."
        )


def apply_knobs(root: Path, names: Sequence[str]) -> list[str]:
    plans = {name: list(find(root)) for name, find in knobs.KNOBS.items() if name in names}
    changes = [(name, step) for name, plan in plans.items() for step in plan if isinstance(step, Tweak)]
    before = knobs.describe_knobs(root)
    restoring.remember(root, [change for _, change in changes])
    for name, change in changes:
        try:
            if change.new != change.old:
                restoring.write_setting(root, change, change.new)
        except OSError as error:
            raise TareError(
                f"{change.path} could not be set to '{change.new}': {error.strerror}. "
                f"To go without, add --tune-except {name}."
            ) from None
    after = knobs.describe_knobs(root)
    notes = [f"{name}: {value}, was {before.get(name)}" for name, value in after.items() if value != before.get(name)]
    notes += [
        f"{name} is left: {step.reason}" for name, plan in plans.items() for step in plan if isinstance(step, LeftAlone)
    ]
    return notes or ["nothing here needed changing, or could be changed"]


@contextlib.contextmanager
def hold_tuning(names: Sequence[str] | None, other_runs: int = 0, root: Path = Path("/")) -> Iterator[Tuning]:
    restoring.recover(root, PATIENCE)
    require_untuned(root)
    if names is None:
        yield Tuning(root)
        return
    if not os.access((root / RECORD).parent, os.W_OK):
        raise TareError(f"--tune needs root, to change the machine and to note its settings in {root / RECORD}")
    if other_runs:
        raise TareError("--tune would change the machine under another run of Tare. Wait for that one to end.")
    with restoring.locked(root, PATIENCE) as lock:
        require_untuned(root)
        with guarded(functools.partial(restoring.restore, root), lock):
            cpus = os.sched_getaffinity(0)
            notes = apply_knobs(root, names)
            if took_cpus := (remaining := os.sched_getaffinity(0)) != cpus:
                notes.append(f"{len(remaining)} of {len(cpus)} CPUs remain")
            for note in notes:
                say(f"tuning: {note}")
            held = {name: value for name, value in knobs.describe_knobs(root).items() if name in names}
            yield Tuning(root, held, notes, took_cpus)
