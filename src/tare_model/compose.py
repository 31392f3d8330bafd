"""What the services of a Compose file need of a platform."""

from collections.abc import Sequence

from tare_model.engine import Engine, Kind
from tare_model.workload import ComposeService


def wants_limits(engine: Engine) -> bool:
    """A user who has turned cgroups off asks for the services without their limits."""
    return engine.settings.get("cgroups") != "off"


def find_unmet_need(services: Sequence[ComposeService], engine: Engine, cgroup_problem: str) -> tuple[str, str] | None:
    """Return why the engine cannot run them as the file says, and the remedy."""
    remedy = "Use a container engine that can."
    if engine.kind == Kind.CLUSTER:
        return "a cluster does not run Compose files", remedy
    if len(services) > 1 and not engine.connects:
        return f"the containers of {engine.name} cannot reach each other", "Use it as root."
    if engine.publishes:
        return "the ports of a Compose file are published already", "Measure it with network=bridge."
    if engine.volume is None and any(service.volumes for service in services):
        return f"{engine.name} cannot be given volumes", remedy
    limits = [(service.name, name) for service in services for name in service.limits] if wants_limits(engine) else []
    for service, name in limits:
        if name not in engine.parameters:
            return f"{engine.name} cannot limit the {name} of {service}", remedy
        if cgroup_problem and engine.parameters[name].requires:
            without = f"{engine.name}:cgroups=off runs the services without limits, and GUEST+{engine.name} with them."
            return f"the limit on the {name} of {service} needs a cgroup, and {cgroup_problem}", without
    return None
