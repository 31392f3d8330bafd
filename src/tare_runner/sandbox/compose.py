"""The command lines with which a platform's engine starts each service of a Compose file."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tare_model.commands import Command, expand, fill
from tare_model.compose import wants_limits
from tare_model.engine import Engine
from tare_model.workload import ComposeService

# A container that fills volumes has them here, so that they do not hide the files that they start from.
FILLING = "/.tare/volumes"


@dataclass(frozen=True)
class ServiceLauncher:
    service: ComposeService
    engine: Engine
    # It fills in the names of a command of that engine, for the service's image.
    fill_in: Callable[[Engine, Command], Command]
    # The folder that holds the volumes.
    volumes: str

    @property
    def limited_engine(self) -> Engine:
        """Native has no limits, and neither has a guest without a container."""
        has_limits = self.engine.parameters and wants_limits(self.engine)
        return self.engine.with_settings(self.service.limits) if has_limits else self.engine

    def command(self, engine: Engine, targets: dict[str, str], ports: Sequence[int] = ()) -> Command:
        """`targets` says which volume goes where."""
        values = ({"source": f"{self.volumes}/{name}", "target": target} for target, name in sorted(targets.items()))
        options = [fill([engine.volume or ""], each)[0] for each in values] + engine.options_to_publish(ports)
        return self.fill_in(engine, expand(engine.run, "$devices", options))

    def describe(self) -> dict[str, object]:
        engine, volumes = self.engine, self.service.volumes
        filled = [volume for volume in volumes if volume.origin]
        return {
            "run": self.command(self.limited_engine, {each.target: each.name for each in volumes}, self.service.ports),
            "fill": self.command(engine, {f"{FILLING}/{each.name}": each.name for each in filled}),
            "origins": [word for each in filled for word in (f"{FILLING}/{each.name}", each.origin)],
            "folders": [f"{self.volumes}/{each.name}" for each in volumes],
            "reload": [self.fill_in(engine, step) for step in engine.load] if engine.keeps_writes else [],
        }


def encode_launchers(launchers: Sequence[ServiceLauncher]) -> str:
    """Return them as the value of $launcher, in which a dollar sign is written twice."""
    return json.dumps({launcher.service.name: launcher.describe() for launcher in launchers}).replace("$", "$$")
