"""Skips the cases and benchmarks that cannot run on this machine, before their first round."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.gpus import GpuUse
from tare_model.machine import Machine, Privilege
from tare_model.obstacles import (
    NEEDS_ROOT,
    NO_GPU,
    Obstacle,
    benchmark_obstacle,
    case_obstacle,
    list_boot_tests,
    pair_obstacle,
)
from tare_model.request import Request
from tare_runner.sandbox.boot_test import run_boot_test
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.ledger import Ledger


@dataclass
class Admission:
    request: Request
    engines: Mapping[str, Engine]
    machine: Machine
    sandbox: Sandbox
    ledger: Ledger
    # The cases that have been looked at.
    seen: set[str] = field(default_factory=set)

    def skip_what_cannot_run(self, cases: Sequence[Case]) -> None:
        new, ledger = [case for case in cases if case.name not in self.seen], self.ledger
        for case in new:
            if obstacle := self.find_case_obstacle(case):
                ledger.skip(obstacle, case.name)
        for name in [] if self.seen else self.request.benchmarks:
            if obstacle := benchmark_obstacle(self.sandbox.manifest.benchmarks[name], self.machine):
                ledger.skip(obstacle, benchmark=name)
        for case, name in itertools.product(new, self.request.benchmarks):
            if (
                case.runs(name)
                and ledger.can_run(case.name, name)
                and (obstacle := self.find_pair_obstacle(case, name))
            ):
                ledger.skip(obstacle, case.name, name)
        self.seen.update(case.name for case in new)

    def find_case_obstacle(self, case: Case) -> Obstacle | None:
        obstacle = case_obstacle(case, self.engines, self.machine, self.request)
        if obstacle and not obstacle.skips:
            self.run_boot_tests(case.platform.stack(self.engines))
            obstacle = case_obstacle(case, self.engines, self.machine, self.request)
        return obstacle if obstacle and obstacle.skips else None

    def find_pair_obstacle(self, case: Case, benchmark: str) -> Obstacle | None:
        stack, definition = self.sandbox.manifest.stack(case.platform), self.sandbox.manifest.benchmarks[benchmark]
        # Only root can link the machine's own network to a peer.
        if definition.peer and self.sandbox.privilege != Privilege.ROOT and any(engine.on_machine for engine in stack):
            return NEEDS_ROOT
        if definition.gpu and (gpus := self.machine.capabilities.gpus):
            if self.request.gives_gpus and not gpus.devices:
                return NO_GPU
            if gpus.devices and definition.gpu == GpuUse.OPENGL and not self.request.gives_gpus:
                self.ledger.note(f"{benchmark} draws in software, since no platform has gpus=all.")
        return pair_obstacle(case.platform, stack, definition, self.request)

    def run_boot_tests(self, stack: list[Engine]) -> None:
        """Run those that the platform requires and the machine has not had, until one fails."""
        outcomes = dict(self.machine.capabilities.boot_tests)
        for name, guests in list_boot_tests(stack).items():
            if name not in outcomes and self.sandbox.IS_INTERACTIVE:
                self.ledger.say(f"booting a test guest, to see whether {name} works here")
                outcomes[name] = run_boot_test(self.sandbox, guests, name)
            if outcomes.get(name):
                break
        self.machine = replace(self.machine, capabilities=replace(self.machine.capabilities, boot_tests=outcomes))
