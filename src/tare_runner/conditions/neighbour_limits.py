"""Gives a neighbour its limits, and checks that they are in force.

The engine sets those that it has a parameter for, and the neighbour's whole sandbox gets the others. A weight counts
only among siblings, so it is always the sandbox's.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tare_model.engine import Engine
from tare_model.mechanism import DEFAULT
from tare_model.neighbour import Neighbour
from tare_model.parameter import read_cpu_list
from tare_runner.machine.files import read_text
from tare_runner.sandbox.cgroup import QUOTA_PERIOD
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.sandbox.instance import Instance
from tare_runner.sandbox.sandbox import Sandbox

ALLOWED_CPUS = "--property=AllowedCPUs="


def find_scope(instance: Instance) -> Path | None:
    """Return the cgroup of its whole sandbox, if that has one."""
    if not instance.sandbox.scope:
        return None
    own = read_text(Path(f"/proc/{instance.sandbox.launchers[instance.channel]}/cgroup")).rpartition("0::/")[2]
    return Path("/sys/fs/cgroup", own).parent


def require_no_kill(instance: Instance) -> None:
    """A command may go on without a worker that the kernel has killed."""
    if (scope := find_scope(instance)) and re.search(r"\noom_kill [1-9]", read_text(scope / "memory.events")):
        raise PlatformBroken("it ran out of memory", "")


@dataclass(frozen=True)
class Limits:
    neighbour: Neighbour
    # The measured platform's.
    stack: Sequence[Engine]

    @property
    def of_engine(self) -> dict[str, str]:
        """They take the place of the measured platform's own settings."""
        if not self.stack or any(engine.is_virtual_machine for engine in self.stack):
            return {}
        known = {key: value for key, value in self.neighbour.limits.items() if key in self.stack[0].parameters}
        return known | ({"cpuset": DEFAULT} if "cpuset" in known else {})

    @property
    def engines(self) -> list[Engine]:
        return [*(engine.with_settings(self.of_engine) for engine in self.stack[:1]), *self.stack[1:]]

    @property
    def of_sandbox(self) -> list[tuple[str, str, str]]:
        """For each, systemd's property, and the cgroup's file with its first word."""
        cpus, weight = float(self.neighbour.limits.get("cpus", 0)), self.neighbour.limits.get("weight", "")
        size = self.neighbour.memory_mib << 20
        forms = {
            "cpus": (f"CPUQuota={100 * cpus:.0f}%", "cpu.max", f"{cpus * QUOTA_PERIOD * 1e6:.0f}"),
            "memory": (f"MemoryMax={size}", "memory.max", str(size)),
            "weight": (f"CPUWeight={weight}", "cpu.weight", weight),
        }
        return [forms[key] for key in self.neighbour.list_cgroup_limits(self.stack) if key not in self.of_engine]

    def apply_to(self, sandbox: Sandbox) -> Sandbox:
        scope = [*sandbox.scope, *(f"--property={setting}" for setting, _, _ in self.of_sandbox)]
        if cpus := self.neighbour.limits.get("cpuset"):
            scope = [ALLOWED_CPUS + cpus if word.startswith(ALLOWED_CPUS) else word for word in scope]
        return replace(sandbox, scope=sandbox.scope and scope)

    @contextlib.contextmanager
    def on_its_cpus(self) -> Iterator[None]:
        """What is started meanwhile inherits them, with or without a cgroup."""
        before, cpus = os.sched_getaffinity(0), self.neighbour.limits.get("cpuset")
        os.sched_setaffinity(0, read_cpu_list(cpus) if cpus else before)
        try:
            yield
        finally:
            os.sched_setaffinity(0, before)

    def find_ineffective(self, instance: Instance, facts: Mapping[str, str]) -> str:
        """Return a limit that is not in force, with what is seen instead, or nothing."""
        scope, cpus = find_scope(instance), self.neighbour.limits.get("cpuset")
        for setting, name, wanted in self.of_sandbox:
            if (seen := read_text(scope / name) if scope else "").split()[:1] != [wanted]:
                return f"{setting} did not take effect: {name} is {seen or 'absent'}"
        # Another kernel has its own numbers for CPUs.
        shares_kernel = not any(engine.is_virtual_machine or engine.own_kernel for engine in self.stack)
        if cpus and shares_kernel and facts.get("allowed_cpus") != cpus:
            return f"cpuset={cpus} did not take effect: from inside, the allowed CPUs are {facts.get('allowed_cpus')}"
        return self.engines[0].find_ineffective_setting(facts) if self.of_engine else ""
