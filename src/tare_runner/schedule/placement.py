"""Chooses where a launch happens, and what links it to the peer of the network tests."""

from collections.abc import Sequence
from dataclasses import replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.engine import Engine, Kind
from tare_model.machine import Privilege
from tare_model.platform import NATIVE
from tare_model.request import Request
from tare_runner.sandbox.machine_link import MachineLink
from tare_runner.sandbox.macvlan import Macvlan
from tare_runner.sandbox.sandbox import Sandbox


def choose_sandbox(base: Sandbox, request: Request, case: Case, number: int | None = None) -> Sandbox:
    """Return one with the case's workload. With the case's number, no other that is up shares its folders."""
    workload, suffix = request.workloads.get(case.workload), "" if number is None else f"p{number}"
    # Native has the one in which its workload was rehearsed, so that its files are unpacked only once.
    if workload and (not suffix or case.platform == NATIVE):
        suffix = f"w{list(request.workloads).index(case.workload)}"
    workspace = base.workspace.nested(suffix) if suffix else base.workspace
    return replace(base, workspace=workspace, files=workload.files if workload else "")


def place_launch(
    request: Request, sandbox: Sandbox, stack: list[Engine], benchmarks: Sequence[ScaledBenchmark]
) -> Sandbox:
    """Return its sandbox: in namespaces here, on the machine itself or in a managed VM, and with its link."""
    kinds, peer, vm = {engine.kind for engine in stack}, request.machines.peer, request.machines.vm
    sandbox = replace(sandbox, on_machine=any(engine.is_users_cluster or engine.on_machine for engine in stack))
    if not peer and needs_machine_link(request, sandbox, stack, benchmarks):
        sandbox = replace(sandbox, machine_link=MachineLink.unused())
    if peer and any(benchmark.definition.peer for benchmark in benchmarks):
        sandbox = replace(sandbox, link=Macvlan(peer.address, peer.subnet))
    if vm and vm.command and Kind.MANAGED in kinds:
        sandbox = replace(sandbox, remote=vm.command, privilege=Privilege.ROOT)
    return sandbox


def needs_machine_link(
    request: Request, sandbox: Sandbox, stack: list[Engine], benchmarks: Sequence[ScaledBenchmark]
) -> bool:
    """The user's own engine is on the machine's network, so the native that it is compared with must be too."""
    manifest, definitions = sandbox.manifest, [benchmark.definition for benchmark in benchmarks]
    if sandbox.privilege != Privilege.ROOT:
        return False
    if any(engine.on_machine for engine in stack):
        return any(definition.peer for definition in definitions)
    in_run = [manifest.engines[name] for name in request.engine_names if name in manifest.engines]
    is_native = all(engine.name == manifest.root_engine for engine in stack)
    # An application's processes announce themselves to every network that they find, and a server listens on all.
    is_contained = not any(definition.application or definition.port for definition in definitions)
    return is_native and is_contained and any(engine.on_machine for engine in in_run)
