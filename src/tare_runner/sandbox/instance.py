"""One launch of a platform: starts it layer by layer, and stops it again."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import Application, Benchmark
from tare_model.commands import Command, expand, fill
from tare_model.compose import configure
from tare_model.container import Container
from tare_model.engine import GUEST_MEMORY_PERCENT, Engine, Kind
from tare_model.platform import NATIVE, NamedPlatform, Platform
from tare_model.request import EngineOptions
from tare_model.serialization import encode_fields
from tare_model.workload import MAIN_IMAGE
from tare_runner.sandbox.block_groups import spread_launches
from tare_runner.sandbox.channel import Channel, PlatformBroken
from tare_runner.sandbox.compose import ServiceLaunchers, complete_ulimits
from tare_runner.sandbox.keeper import start_keeper
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.volumes import list_volume_options, renew_binds

# The disk image is sparse. This size has enough inodes for Bonnie++ at paper scale.
GUEST_DISK_MIB = 16384
# An image of the large benchmarks has gigabytes, and an SD card writes a few megabytes a second.
LOAD_LIMIT = 1800
TRIAL_LIMIT = 30
# A guest's or a pod's launcher ends with this status when the machine lacks something.
CANNOT_RUN_HERE = 77
INSTANCE_MARK = "%instance%"


def time_limit(expected_seconds: float) -> float:
    """Return when a step counts as hung. It is generous, since a Pi on an SD card is far slower than the estimates."""
    return 120 + 20 * expected_seconds


def engine_values(options: EngineOptions) -> dict[str, object]:
    """Return what an engine's commands may name. An option is empty if it was not given."""
    values = {name: "" if value is None else value for name, value in encode_fields(options).items()}
    return values | {"guest_disk": GUEST_DISK_MIB, "guest_memory_percent": GUEST_MEMORY_PERCENT, "guest_may_pin": "yes"}


def parse_facts(text: str) -> dict[str, str]:
    return dict(re.findall(r"^([a-z_]+)=(.*)$", text, re.MULTILINE))


@dataclass
class Instance:
    sandbox: Sandbox
    channel: Channel
    # Outermost first.
    engines: list[Engine]
    # What the engines' commands may name.
    settings: Mapping[str, object] = field(default_factory=lambda: engine_values(EngineOptions()))
    # The platform's name, whose settings outrank those of a Compose file, and the run's own names for engines.
    platform: Platform = NATIVE
    named_platforms: Mapping[str, NamedPlatform] = field(default_factory=dict)
    # Tare's own open loop then runs ahead of other work, as it must in every case of a run that has neighbours.
    has_urgent_load: bool = False
    # The layer that was started last.
    reached: Engine | None = None
    is_inside: bool = True
    # The seconds that stopping the innermost layer took.
    stopping_seconds: float = 0
    # What a benchmark's command may name.
    values: dict[str, object] = field(default_factory=dict)
    # What the innermost engine said of its own set-up. It is asked only if this is None.
    inspection: dict[str, str] | None = None
    # By place in `engines`, the facts of each outer layer that has settings to verify.
    outer_facts: dict[int, dict[str, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if loan := self.sandbox.gpu_loan:
            self.engines = loan.lend(self.engines)

    @property
    def limit(self) -> float:
        limit = TRIAL_LIMIT if self.sandbox.is_trial else time_limit(sum(engine.seconds for engine in self.engines))
        # An emulated machine starts a guest of its own many times slower.
        return limit * (5 if self.sandbox.emulated else 1)

    def fill_in(self, engine: Engine, command: Command, instance: str = "", image: str = MAIN_IMAGE) -> Command:
        sandbox = self.sandbox
        # An engine whose root is a plain folder has room for only one image in its state.
        suffix = f"/{image}" if engine.keeps_writes and image != MAIN_IMAGE else ""
        places = {
            "state": f"{sandbox.state_path}/{engine.state}{suffix}",
            "image": image,
            "scratch": sandbox.scratch_path,
            "address": sandbox.own_address,
            "run": sandbox.workspace.path.name,
            "instance": instance,
            "programs": sandbox.manifest.program(""),
        }
        return fill(engine.apply_settings(command), {**self.settings, **sandbox.manifest.paths, **places})

    def run_command(
        self, engine: Engine, instance: str = "", ports: Iterable[int] = (), stays: bool = False
    ) -> Command:
        """Return the start of a command line that runs the rest inside the engine.

        An instance `stays` if benchmarks will run in it. Otherwise its start is all that is timed or tested.
        """
        volumes = list_volume_options(self.sandbox.manifest.workload_images, engine)
        command = expand(
            engine.run, "$devices", [*volumes, *engine.options_to_publish(ports), *complete_ulimits(engine)]
        )
        return self.fill_in(engine, expand(command, "$staying", engine.staying if stays else []), instance)

    def application_commands(self, engine: Engine, application: Application) -> dict[str, Command]:
        """Return the engine's `run` and `create`, with the names that the supervisor fills in left as they are."""
        options = [engine.device.replace("$path", path) for path in application.devices if engine.device]
        options += [fill([engine.volume or ""], {"source": path, "target": path})[0] for path in application.shares]
        options += list_volume_options(self.sandbox.manifest.workload_images, engine)
        commands = {"run": engine.run, "create": engine.create}
        return {
            name: self.fill_in(engine, expand(command, "$devices", options), "$instance")
            for name, command in commands.items()
        }

    def adapt(self, benchmark: Benchmark) -> Benchmark:
        """Return the form of a benchmark that this platform runs."""
        return benchmark.through_published_port() if any(engine.publishes for engine in self.engines) else benchmark

    def start_peers(self, benchmarks: Sequence[Benchmark], at_peer: Callable[[Command], Command]) -> None:
        peers = [self.adapt(benchmark).peer for benchmark in benchmarks]
        servers = {tuple(peer.command): peer.ready for peer in peers if peer and peer.command}
        urgent = [self.sandbox.manifest.program("env"), "TARE_URGENT_LOAD=1"] if self.has_urgent_load else []
        for (program, *arguments), ready in servers.items():
            command = at_peer([*urgent, self.sandbox.manifest.program(program), *arguments])
            self.channel.serve(command, ready, self.limit).require_success(f"the peer's {program}")

    def prepare(self, engine: Engine) -> None:
        """Go to where the engine's commands work, with its services up and the image loaded."""
        if keeper := engine.keeper:
            start, undo = self.fill_in(engine, keeper.start), self.fill_in(engine, keeper.undo)
            start_keeper(self.sandbox, self.channel, start, undo)
        if undo := engine.cluster.undo if engine.cluster else engine.undo:
            self.sandbox.workspace.undo_with(self.fill_in(engine, undo))
        self.channel.enter([*self.fill_in(engine, engine.enter), *self.sandbox.manifest.agent], self.limit)
        for step in loan.list_steps(engine) if (loan := self.sandbox.gpu_loan) and engine.has_gpus else []:
            self.channel.job(step, self.limit).require_success("describing the GPUs")
        for service in engine.services:
            served = self.channel.serve(self.fill_in(engine, service.command), service.ready, self.limit)
            served.require_success(f"{engine.name}'s service")
        self.apply_beside(engine)
        # The user's workload may write anywhere, and the next round must not find what it wrote.
        loads_afresh = engine.keeps_writes and self.sandbox.manifest.root
        workload = self.sandbox.manifest.workload_images
        for image in workload.inside_platforms if workload else [MAIN_IMAGE]:
            for number, step in enumerate(engine.load):
                command = step if loads_afresh else ["once", f"$state/loaded-$image-{number}", *step]
                loaded = self.channel.job(self.fill_in(engine, command, image=image), self.limit + LOAD_LIMIT)
                loaded.require_success(f"preparing {engine.name}")
        for step in renew_binds(workload, engine):
            self.channel.job(self.fill_in(engine, step), LOAD_LIMIT).require_success("copying the folders of --bind")
        if workload:
            spread_launches(self.sandbox.workspace.state / engine.state)

    def apply_beside(self, engine: Engine) -> None:
        for name, effect in engine.effects.items():
            if effect.beside:
                self.channel.job(self.fill_in(engine, effect.beside), self.limit).require_success(f"the setting {name}")

    def enter_layer(self, engine: Engine, ports: Iterable[int]) -> None:
        """Start the engine with an agent in it. A guest then gets the workload's images, which its system lacks."""
        workload = self.sandbox.manifest.workload_images if engine.kind == Kind.GUEST else None
        if workload:
            self.channel.serve([workload.program, "send"], "waiting", self.limit).require_success("sending the images")
        command = self.run_command(engine, ports=ports, stays=True)
        self.channel.enter([*command, *self.sandbox.manifest.agent], self.limit)
        for name, effect in engine.effects.items():
            if effect.inside:
                self.channel.job(fill(effect.inside, {}), LOAD_LIMIT).require_success(f"the setting {name}")
        if workload:
            self.channel.job([workload.program, "receive"], LOAD_LIMIT).require_success("receiving the images")

    def inspect(self, engine: Engine) -> dict[str, str]:
        jobs = (self.channel.job(self.fill_in(engine, step), self.limit) for step in engine.inspect)
        return parse_facts("".join(job.require_success(f"setting up {engine.name}") for job in jobs))

    def start(self, benchmarks: Sequence[Benchmark] = ()) -> None:
        agent, self.values = self.sandbox.manifest.agent, self.sandbox.values
        if not self.sandbox.link and not any(engine.is_users_cluster for engine in self.engines):
            self.start_peers(benchmarks, self.sandbox.at_peer)
        for place, engine in enumerate(self.engines):
            self.reached, is_innermost = engine, place == len(self.engines) - 1
            self.prepare(engine)
            if is_innermost and self.inspection is None:
                self.inspection = self.inspect(engine)
            if engine.cluster:
                address = self.channel.job(self.fill_in(engine, engine.cluster.address), self.limit)
                self.values["peer"] = address.require_success("finding the peer").strip()
                self.start_peers(benchmarks, self.fill_in(engine, engine.cluster.peer).__add__)
            ports = {benchmark.port for benchmark in benchmarks if benchmark.port and not benchmark.outside}
            self.enter_layer(engine, ports)
            if engine.settings and not is_innermost:
                self.outer_facts[place] = self.read_facts()
        if not self.engines:
            self.channel.enter(agent, self.limit)

    def make_working_folder(self) -> str:
        folder = self.sandbox.working_path
        self.channel.job(["renew", folder], self.limit).require_success("making the working folder")
        return folder

    def read_facts(self) -> dict[str, str]:
        """Return what the platform looks like from inside."""
        folder = self.make_working_folder()
        text = self.channel.job(["within", folder, "tare-facts"], self.limit).require_success("reading the facts")
        if self.sandbox.gpu_loan:
            command = ["within", folder, "sh", "-c", self.sandbox.manifest.gpu.facts]
            text += self.channel.job(command, self.limit).require_success("looking for the GPUs")
        return parse_facts(text)

    def step_outside(self) -> None:
        """Stop the innermost layer, if it still runs."""
        if self.is_inside:
            started = self.sandbox.now()
            self.channel.leave(self.limit)
            self.is_inside, self.stopping_seconds = False, self.sandbox.now() - started

    def position_for(self, benchmark: Benchmark, split: str) -> str | None:
        """Go to where a benchmark runs, and return its folder there. It has none if it starts the engine itself."""
        innermost = self.engines[-1] if self.engines else None
        if innermost and (workload := self.sandbox.manifest.workload_images) and workload.compose:
            self.step_outside()
            self.values["launcher"] = self.prepare_services(innermost, workload.compose).describe()
            return None
        if benchmark.application:
            commands = {}
            if innermost and not innermost.is_virtual_machine:
                self.step_outside()
                commands = self.application_commands(innermost, benchmark.application)
            self.values |= {"launcher": json.dumps(commands), "split": split}
            return None
        if benchmark.outside:
            self.step_outside()
            launcher = self.run_command(innermost, ports=filter(None, [benchmark.port])) if innermost else []
            self.values["launch_shell"] = shlex.join([*launcher, self.sandbox.manifest.program("sh"), "-c"])
            self.values["launch"] = shlex.join([*launcher, self.sandbox.manifest.program("true")])
            if benchmark.instances:
                self.values |= {
                    "launch_idle": self.idle_launch(innermost),
                    "client": innermost.client if innermost else "",
                }
            return None
        return self.sandbox.working_path

    def prepare_services(self, engine: Engine, services: Sequence[Container]) -> ServiceLaunchers:
        """Return the launchers of a Compose file's services, once their settings have been seen from inside."""
        configured = [configure(service, engine, self.platform, self.named_platforms) for service in services]
        launchers = ServiceLaunchers(services, engine, configured, self.fill_in)
        inside = [self.sandbox.manifest.program("env"), f"PATH={self.sandbox.manifest.program('')}", "tare-facts"]
        verified = [engine.settings]
        for service, own in zip(launchers.services, launchers.configured, strict=True):
            if own.settings not in verified:
                verified.append(own.settings)
                self.apply_beside(own)
                command = launchers.command(own, len(launchers.services), [], service.image)
                text = self.channel.job([*command, *inside], self.limit).require_success(service.name)
                settings = {name: value for name, value in own.settings.items() if name in service.limits}
                if cause := replace(own, settings=settings).find_ineffective_setting(parse_facts(text)):
                    raise PlatformBroken(f"the limits of {service.name} are not in force", cause)
        return launchers

    def idle_launch(self, engine: Engine | None) -> str:
        """Return a line of shell that starts an instance, named by $instance, which waits for its input to end."""
        launcher = self.run_command(engine, INSTANCE_MARK) if engine else []
        line = shlex.join([*launcher, self.sandbox.manifest.program("sh"), "-c", "echo waiting; read -r _"])
        # The line is a value, in which a dollar sign is written twice. The mark is never inside quotes.
        return line.replace("$", "$$").replace(INSTANCE_MARK, "$$instance")

    def is_machine_at_fault(self, error: PlatformBroken) -> bool:
        """Return whether a first failure to start shows a limit of the machine, and not a fault of the platform."""
        if not self.reached:
            return False
        # The launcher of a guest or a pod can tell the two apart. A container engine cannot.
        return self.reached.kind == Kind.CONTAINER or error.status == CANNOT_RUN_HERE

    def read_console(self) -> str:
        """Return what the outermost guest has logged, for when it stops answering."""
        if not self.engines or not self.engines[0].is_virtual_machine:
            return ""
        log = self.sandbox.workspace.state / self.engines[0].state / "console.log"
        return f"\n--- the guest's console\n{log.read_text(errors='replace')}" if log.exists() else ""

    def stop(self, at_once: bool = False) -> None:
        """With `at_once`, a container engine's idle daemon is left to end with the sandbox. Docker's takes a second."""
        if at_once and self.sandbox.isolated and [engine.kind for engine in self.engines] == [Kind.CONTAINER]:
            self.step_outside()
            return
        while self.channel.depth:
            self.channel.leave(self.limit)
