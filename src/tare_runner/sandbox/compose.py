"""The command lines with which a platform's engine starts each container of a workload.

instruments/compose/supervisor reads what `describe` returns.
"""

import base64
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

from tare_model.commands import Command, expand, fill
from tare_model.compose import find_network_owner, list_clashing, makes_networks, shares_network
from tare_model.container import VOLUMES, Container, Network
from tare_model.engine import Engine
from tare_model.serialization import encode
from tare_runner.machine.ulimits import read_ceilings


def complete_ulimits(engine: Engine) -> list[str]:
    """Given one limit, Podman 4 asks for its highest of these others, and fails where root may not raise them.

    An engine with no daemon otherwise passes on those of this process.
    """
    given = [word.split("=")[1] for word in engine.run_command if word.startswith("--ulimit=")]
    if engine.services or engine.on_machine or not given:
        return []
    ceilings = {name: n for name, n in read_ceilings().items() if name in ("nofile", "nproc") and name not in given}
    return [f"--ulimit={name}={n}:{n}" for name, n in ceilings.items()]


@dataclass(frozen=True)
class ServiceLaunchers:
    services: Sequence[Container]
    # The platform's engine, and the same with each service's own settings.
    engine: Engine
    configured: Sequence[Engine]
    # It takes an engine, one of its commands, the instance and the image, and fills in the names.
    fill_in: Callable[[Engine, Command, str, str], Command]

    @cached_property
    def volumes(self) -> str:
        """The folder that holds them."""
        return self.fill_in(self.engine, ["$state/volumes"], "", self.services[0].image)[0]

    @property
    def client(self) -> Command:
        """The engine's program, if it has Docker's commands."""
        engine = self.engine
        words = engine.run[: engine.run.index("run")] if engine.oci_options else []
        return self.fill_in(engine, words, "", self.services[0].image)

    def name_container(self, number: int) -> str:
        """An engine that names its containers keeps its own way."""
        given = (word.removeprefix("--name=") for word in self.engine.run if word.startswith("--name="))
        return self.fill_in(self.engine, [next(given, "$run$instance")], f"-{number}", self.services[0].image)[0]

    def name_root(self, number: int) -> str:
        """Return the image whose state holds its root. Where that is a plain folder, each service needs its own."""
        image = self.services[number].image
        is_shared = self.engine.keeps_writes and sum(each.image == image for each in self.services) > 1
        return f"{image}-{number}" if is_shared else image

    def mount(self, name: str, target: str, read_only: bool = False) -> str:
        option = fill([self.engine.volume or ""], {"source": f"{self.volumes}/{name}", "target": target})[0]
        if not read_only or not self.engine.oci_options:
            return option
        return f"{option}:ro" if option.endswith(target) else f"{option},ro"

    def command(self, engine: Engine, number: int, options: Sequence[str], image: str) -> Command:
        options = [*options, *complete_ulimits(engine)]
        words = self.fill_in(engine, expand(engine.run, "$devices", options), f"-{number}", image)
        return [word.replace(f"seccomp={VOLUMES}", f"seccomp={self.volumes}") for word in words]

    def list_networks(self, service: Container) -> list[Network]:
        return service.networks if makes_networks(self.engine) else []

    def has_hosts_file(self, service: Container) -> bool:
        """Return whether it finds the others by a file that the supervisor writes."""
        return not (makes_networks(self.engine) or service.network_mode == "none")

    def publish(self, service: Container) -> Command:
        options = []
        for port, outer in service.published.items():
            inner, _, protocol = port.partition("/")
            same = self.engine.options_to_publish([outer])
            if self.engine.oci_options:
                options += [f"{word.removesuffix(str(outer))}{port}" for word in same]
            elif protocol == "tcp" and inner == str(outer):
                options += same
        return options

    def connect(self, service: Container) -> Command:
        """Return the options for its first network, and its ports and those of the services that share it."""
        if service.network_mode in ("host", "none") and self.engine.oci_options:
            return [] if shares_network(self.engine) else [f"--network={service.network_mode}"]
        if "network" in service.joins and self.engine.oci_options:
            return []
        sharing = [each for each in self.services if find_network_owner(each, self.services) == service.name]
        options = [word for each in sharing for word in self.publish(each)]
        for first in self.list_networks(service)[:1]:
            options += [f"--network={first.name}", *(f"--network-alias={each}" for each in first.aliases)]
            options += first.addresses
        return options

    def list_docker_options(self, number: int) -> Command:
        service, numbers = self.services[number], {each.name: place for place, each in enumerate(self.services)}
        is_on_host = shares_network(self.engine)
        own = [word for word in service.options if not (is_on_host and word.startswith(("--publish", "--sysctl=net")))]
        own += [f"--tmpfs={target}{':' if flags else ''}{flags}" for target, flags in service.tmpfs.items()]
        if not self.has_hosts_file(service) and "network" not in service.joins:
            # Podman 4 does not know the word for the machine around it.
            own += [f"--add-host={each.replace('host-gateway', '$address')}" for each in service.extra_hosts]
        return [
            # With its errors not attached, the service's output goes only to the log driver, as after `up --detach`.
            *("--attach=stdin", "--attach=stdout"),
            *(
                []
                if any(w.startswith("--name=") for w in self.engine.run)
                else [f"--name={self.name_container(number)}"]
            ),
            *own,
            *(
                f"--{kind}=container:{self.name_container(numbers[other])}"
                for kind, other in service.joins.items()
                if not (kind == "network" and is_on_host)
            ),
            *([self.mount(f"hosts-{number}", "/etc/hosts")] if self.has_hosts_file(service) else []),
        ]

    def describe_service(self, number: int) -> dict[str, object]:
        service, engine, is_docker = self.services[number], self.engine, self.engine.oci_options
        tmpfs = {} if is_docker else {f"tmpfs-{number}-{place}": each for place, each in enumerate(service.tmpfs)}
        targets = {target: self.mount(name, target) for name, target in tmpfs.items()}
        targets |= {each.target: self.mount(each.name, each.target, each.read_only) for each in service.volumes}
        options = [targets[target] for target in sorted(targets) if target] + self.connect(service)
        options += self.list_docker_options(number) if is_docker else []
        root = self.fill_in(engine, ["$state/root"], "", self.name_root(number))[0]
        hosts = f"{self.volumes}/hosts-{number}" if is_docker else f"{root}/etc/hosts"
        return {
            **{each.name: encode(getattr(service, each.name)) for each in fields(service)},
            "run": self.command(self.configured[number], number, options, self.name_root(number)),
            "network_owner": find_network_owner(service, self.services),
            "container": self.name_container(number),
            "networks": encode(self.list_networks(service)),
            "hosts": hosts if self.has_hosts_file(service) or not is_docker else "",
            "tmpfs": {f"{self.volumes}/{name}": service.tmpfs[target] for name, target in tmpfs.items()},
            "shared_root": root if self.name_root(number) != service.image else "",
        }

    def describe_image(self, image: str) -> dict[str, object]:
        engine, services = self.engine, [each for each in self.services if each.image == image]
        filled = [volume for each in services for volume in each.volumes if volume.origin]
        return {
            "reload": [self.fill_in(engine, step, "", image) for step in engine.load] if engine.keeps_writes else [],
            "root": self.fill_in(engine, ["$state/root"], "", image)[0],
            "fill": self.command(engine, len(self.services), [self.mount("", VOLUMES)], image),
            "origins": [word for each in filled for word in (f"{VOLUMES}/{each.name}", each.origin)],
        }

    def describe(self) -> str:
        """Return the value of $launcher. As plain JSON, fifty services could be too long for one argument."""
        description = {
            "services": [self.describe_service(number) for number in range(len(self.services))],
            "images": {each.image: self.describe_image(each.image) for each in self.services},
            "volumes": self.volumes,
            "client": self.client,
            "shares_network": shares_network(self.engine),
            "clashing": list_clashing(self.services),
        }
        return base64.b64encode(zlib.compress(json.dumps(description).encode())).decode()
