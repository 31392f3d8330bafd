"""Says what in a run needs root, and offers to use sudo for the measuring alone."""

import os
import shutil
import sys
from dataclasses import replace

from tare_cli.backend import nix
from tare_cli.request.build import build_plan
from tare_cli.request.repeat import PreviousRun
from tare_cli.request.target import Target
from tare_cli.sudo import helper
from tare_model.commands import Command
from tare_model.flags import Flags
from tare_model.journal import Header
from tare_model.machine import Privilege
from tare_model.obstacles import benchmark_obstacle
from tare_model.request import Request
from tare_model.settings import DEFAULT_SCRATCH
from tare_runner.machine.cgroups import find_cgroup_problem
from tare_runner.machine.describe import has_all_users

QUESTION = "Use sudo for the measuring alone? The building, the report and the results stay yours. [Y/n] "


def find_sudo() -> Command:
    """Return the command that runs another as root, if a user at a terminal can be offered that."""
    if os.geteuid() == 0 or not (os.isatty(0) and os.isatty(2) and shutil.which("sudo")):
        return []
    if "TARE_SUDO_RELAY" in os.environ:
        return ["sh", str(nix.source_tree() / "nix/pkgs/setup/as-root.sh")]
    # sudo does not work in a user namespace, such as an archive's.
    return ["sudo", "--"] if has_all_users() else []


def offer_sudo(reason: str) -> bool:
    print(f"tare: {reason}\n{QUESTION}", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if line and line.strip().lower() in ("", "y", "yes") and helper.start(find_sudo()):
        return True
    print("tare: going on without root", file=sys.stderr)
    return False


def imagine_root(target: Target) -> Target:
    """Return the machine as root is likely to find it."""
    capabilities = target.machine.capabilities
    capabilities = replace(
        capabilities,
        is_root=True,
        namespace_problem="",
        cgroup_problem=find_cgroup_problem(is_root=True),
        device_problems={path: why for path, why in capabilities.device_problems.items() if not os.path.exists(path)},
    )
    return replace(target, machine=replace(target.machine, capabilities=capabilities))


def list_skipped(target: Target, request: Request) -> list[str]:
    obstacles = {str(case.platform): target.find_obstacle(case, request) for case in request.cases}
    definitions = target.catalog.benchmarks[request.host]
    obstacles |= {name: benchmark_obstacle(definitions[name], target.machine) for name in request.benchmarks}
    return [name for name, obstacle in obstacles.items() if obstacle and obstacle.skips]


def list_needs(flags: Flags, target: Target, previous: PreviousRun | None) -> list[str]:
    """Return the platforms, benchmarks and flags of the run that only root can have."""
    plan = build_plan(flags, imagine_root(target), previous)
    if not target.is_host(plan.request.host):
        return []
    even_for_root = list_skipped(plan.target, plan.request)
    skipped = list_skipped(replace(plan.target, machine=target.machine), plan.request)
    options = {"--tune": plan.request.method.tune, "--peer": plan.request.machines.peer}
    return [name for name in skipped if name not in even_for_root] + [flag for flag, value in options.items() if value]


def offer_sudo_for_run(flags: Flags, target: Target, previous: PreviousRun | None) -> Target:
    """Return the machine as whoever will measure finds it."""
    if flags.dry_run or not find_sudo() or not (needs := list_needs(flags, target, previous)):
        return target
    if not offer_sudo(f"this run needs root for {', '.join(needs)}."):
        return target
    return Target.this_machine(target.catalog, flags.scratch or DEFAULT_SCRATCH)


def offer_sudo_to_resume(header: Header) -> None:
    if header.machine.privilege == Privilege.ROOT and find_sudo():
        offer_sudo("this run was begun as root, so it needs root to go on.")
