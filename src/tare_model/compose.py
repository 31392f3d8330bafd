"""What a workload's containers need of a platform, and which of their settings it goes without."""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from tare_model.container import Container
from tare_model.engine import Engine, Kind
from tare_model.mechanism import DEFAULT
from tare_model.platform import NamedPlatform, Platform

LIMITS = ("cpus", "cpuset", "memory")
# The keys that the parameter `options` carries.
OPTION_KEYS = ("cap_drop", "logging", "shm_size", "ulimits")


def wants_limits(engine: Engine) -> bool:
    """A user who has turned cgroups off asks for the services without their limits."""
    return engine.settings.get("cgroups") != "off"


def shares_network(engine: Engine) -> bool:
    """Return whether its containers are on the network around it, so that no port is published."""
    return not engine.options_to_publish([1])


def makes_networks(engine: Engine) -> bool:
    """gVisor cannot reach Docker's DNS server, and the user's own engine is left with the networks that it had."""
    is_ours = "network" in engine.parameters and engine.connects and not engine.on_machine
    return engine.oci_options and is_ours and not shares_network(engine)


def find_network_owner(container: Container, containers: Sequence[Container]) -> str:
    """Return the container whose network namespace it is in."""
    joined = next((each for each in containers if each.name == container.joins.get("network")), None)
    return find_network_owner(joined, containers) if joined else container.name


def list_clashing(containers: Sequence[Container]) -> list[str]:
    """Return those that cannot be on one network with the rest. One that has kept its port's number stays on it."""
    ports: dict[str, set[str]] = {}
    for each in sorted(containers, key=lambda each: not is_reached_directly(each)):
        ports.setdefault(find_network_owner(each, containers), set()).update(each.listens)
    taken, clashing = set[str](), []
    for owner, wanted in ports.items():
        if taken.isdisjoint(wanted):
            taken |= wanted
        else:
            clashing.append(owner)
    return clashing


def is_reached_directly(container: Container) -> bool:
    return bool(container.published) and all(port.startswith(f"{n}/") for port, n in container.published.items())


def choose_settings(container: Container, engine: Engine, typed: Collection[str] = ()) -> dict[str, str]:
    """Return those of its settings that apply. `typed` are the parameters that the platform's name sets."""
    if not engine.oci_options:
        return {}
    settings = {name: value for name, value in container.limits.items() if name in engine.parameters}
    if not wants_limits(engine):
        settings = {name: value for name, value in settings.items() if name not in LIMITS}
    if "options" in settings:
        needs = engine.parameters["options"].effect_of_words
        kept = [
            word for word in shlex.split(settings.pop("options")) if wants_limits(engine) or not needs([word]).requires
        ]
        is_turned_off = "options" in typed and "options" not in engine.settings
        settings |= {"options": shlex.join(kept)} if kept and not is_turned_off else {}
    return {name: value for name, value in settings.items() if name not in typed or name == "options"}


def list_typed(platform: Platform) -> list[str]:
    return [name for layer in platform.layers[-1:] for name, _ in layer.settings]


def lend_settings(containers: Sequence[Container], engines: Iterable[Engine]) -> dict[str, NamedPlatform]:
    """Return the engines with the containers' settings as their own, so that `explain` finds them as mechanisms."""
    lent = {}
    for engine in (each for each in engines if each.oci_options):
        settings: dict[str, str] = {}
        for container in reversed(containers):
            settings |= choose_settings(container, engine, engine.settings)
        # A mechanism that only some of them have turned off is still on.
        for name in [name for name, value in settings.items() if value == "off"]:
            if not all(name in each.limits for each in containers):
                del settings[name]
        if all(each.network_mode == "host" for each in containers) and "network" in engine.parameters:
            settings["network"] = "host"
        if settings := {name: value for name, value in settings.items() if name not in engine.settings}:
            lent[engine.name] = NamedPlatform(engine.name, settings)
    return lent


def configure(container: Container, engine: Engine, platform: Platform, named: Mapping[str, NamedPlatform]) -> Engine:
    """Return the platform's engine as it starts this container, without what `lend_settings` took from another."""
    typed, lent = list_typed(platform), named.get(engine.name)
    own = choose_settings(container, engine, typed)
    if lent and lent.engine == engine.name:
        engine = engine.with_settings({name: DEFAULT for name in lent.settings if name not in (*typed, "network")})
    if "options" in own and "options" in engine.settings:
        own["options"] += f" {engine.settings['options']}"
    return engine.with_settings(own)


def list_lacking(containers: Sequence[Container], engine: Engine | None) -> list[str]:
    """Return the user's keys that do not apply under the engine, or with none, natively."""
    keys = {key for each in containers for key in each.engine_keys}
    if engine and engine.oci_options:
        lacking = set() if makes_networks(engine) else {"networks"}
        if shares_network(engine):
            lacking |= {"sysctls", "network_mode", "the outer numbers of ports"}
        if "options" not in engine.parameters:
            lacking |= {key for key in keys if key in OPTION_KEYS or key.startswith(("cpu", "mem", "pids", "oom"))}
            lacking |= {"blkio_config", "runtime", "security_opt"}
        if not wants_limits(engine):
            lacking |= {key for key in keys if key.startswith(("cpu", "mem", "pids", "blkio"))}
        keys &= lacking
    return sorted(keys)


def describe_differences(
    containers: Sequence[Container], cases: Mapping[str, Platform], engines: Mapping[str, Engine]
) -> Iterator[str]:
    """Say each thing once that is not as the user wrote it."""
    if changes := dict.fromkeys(change for each in containers for change in each.changes):
        yield f"On every platform: {'; '.join(changes)}."
    platforms: dict[str, list[str]] = {}
    for name, platform in cases.items():
        if lacking := list_lacking(containers, next(reversed(platform.stack(engines)), None)):
            platforms.setdefault(", ".join(lacking), []).append(name)
    for name, platform in cases.items():
        if outranked := sorted(
            {key for each in containers for key in each.limits} & set(list_typed(platform)) - {"options"}
        ):
            yield f"On {name}, the platform's {', '.join(outranked)} takes the place of each container's own."
    for keys, names in platforms.items():
        yield f"These settings do not apply on {', '.join(names)}: {keys}."
    if clashing := list_clashing(containers):
        yield (
            f"Natively the services share one network, but for {', '.join(clashing)}, "
            "whose port is taken there. That traffic crosses a veth pair."
        )


def find_unmet_need(services: Sequence[Container], engine: Engine, cgroup_problem: str) -> tuple[str, str] | None:
    """Return why the engine cannot run them as the file says, and the remedy."""
    remedy = "Use a container engine that can."
    if engine.kind == Kind.CLUSTER:
        return "a cluster does not run Compose files", remedy
    if len(services) > 1 and not engine.connects:
        return f"the containers of {engine.name} cannot reach each other", "Use it as root."
    if engine.publishes:
        return "the ports of a Compose file are published already", "Measure it with network=bridge."
    if engine.volume is None and any(service.volumes or service.tmpfs for service in services):
        return f"{engine.name} cannot be given volumes", remedy
    if (clashing := list_clashing(services)) and engine.oci_options and shares_network(engine):
        return f"on the host's network, the port of {clashing[0]} is taken", "Measure it with network=bridge."
    for service in services if wants_limits(engine) else []:
        for name, value in service.limits.items():
            if name in LIMITS and not (name in engine.parameters and engine.oci_options):
                return f"{engine.name} cannot limit the {name} of {service.name}", remedy
            if cgroup_problem and name in engine.parameters and engine.parameters[name].effect_of(value).requires:
                what = f"the limit on the {name}" if name in LIMITS else "a setting"
                without = (
                    f"{engine.name}:cgroups=off runs the services without limits, and GUEST+{engine.name} with them."
                )
                return f"{what} of {service.name} needs a cgroup, and {cgroup_problem}", without
    return None
