"""Begins a run on this machine, or takes up an unfinished one."""

import contextlib
import shlex
import signal
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from tare_model.engine import Engine
from tare_model.entries import End, Resume, TimedEntry
from tare_model.errors import DiskFull, Stopped, TareError, is_disk_full
from tare_model.gpus import GpuUse
from tare_model.journal import JOURNAL_FILE, Header
from tare_model.journal_file import read_journal
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.obstacles import benchmark_obstacle
from tare_model.request import Request
from tare_runner.conditions.conditions import Conditions
from tare_runner.conditions.neighbour import place_neighbour
from tare_runner.conditions.tuning import Tuning, hold_tuning
from tare_runner.explain.explanation import explain
from tare_runner.explain.neighbour_remedies import try_remedies
from tare_runner.journal_writer import open_journal
from tare_runner.machine import knobs
from tare_runner.machine.describe import describe_machine, kernel_tuning
from tare_runner.machine.resources import require_disk
from tare_runner.progress import say, show_progress
from tare_runner.resuming import fingerprint_parsers, require_same_setup
from tare_runner.sandbox.partition import claim_partition
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace, sweep
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.ledger import Ledger
from tare_runner.schedule.placement import choose_sandbox
from tare_runner.size.sizer import size
from tare_runner.status import post
from tare_runner.ticker import ticking, write


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def interrupt(*_: object) -> None:
    """Stopping the platforms takes seconds, in which the user must not doubt that the signal has arrived."""
    write("tare: stopping\n")
    raise KeyboardInterrupt


@contextlib.contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """Turn whatever cuts a run short into an error that says how to go on."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Under nohup, a closed terminal must not end the run.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, interrupt)
    try:
        yield
    except (KeyboardInterrupt, Stopped, OSError) as error:
        if isinstance(error, OSError) and not is_disk_full(error):
            raise
        cause = DiskFull(error.filename or folder) if isinstance(error, OSError) else str(error) or "interrupted"
        journal = folder / JOURNAL_FILE
        if journal.exists() and b"\n" in journal.read_bytes():
            hint = f"Every finished sample is kept. To go on: tare resume {shlex.quote(str(folder))}"
        else:
            journal.unlink(missing_ok=True)
            hint = "Nothing was measured."
        raise TareError(f"{cause}. {hint}") from None


def describe_with_sandbox(sandbox: Sandbox, engines: Mapping[str, Engine]) -> Machine:
    """Describe this machine, now that opening a sandbox has shown what really works."""
    machine = describe_machine(sandbox.workspace.path.parent, engines.values())
    cgroup_problem = "" if sandbox.scope else machine.capabilities.cgroup_problem or "systemd refused to make one"
    capabilities = replace(machine.capabilities, namespace_problem=sandbox.problem, cgroup_problem=cgroup_problem)
    return replace(machine, privilege=sandbox.privilege, capabilities=capabilities)


def require_space(request: Request, machine: Machine, sandbox: Sandbox) -> None:
    """Check the disk once more, now that the size of the engines' images is known."""
    scaled = request.scale_benchmarks(sandbox.manifest.benchmarks)
    benchmarks = [benchmark for benchmark in scaled if not benchmark_obstacle(benchmark.definition, machine)]
    engines = (
        sandbox.manifest.engines.get(case.platform.engine_names[0]) for case in request.cases if case.platform.layers
    )
    stores = [engine.state for engine in engines if engine and not engine.is_virtual_machine]
    # Variants of an engine share its store, unless they are up together.
    copies = len(stores) if request.takes_turns else len(set(stores)) * max(1, len(request.workloads))
    image_mib = sandbox.image_mib
    # Opening a workload's sandbox lays its images out, so what goes wrong there costs no result folder.
    for case in {case.workload: case for case in request.cases}.values() if request.workloads else []:
        with (own := choose_sandbox(sandbox, request, case)).open():
            image_mib = max(image_mib, own.image_mib)
    needed_mib = image_mib * copies
    for kind in request.neighbours:
        with (own := place_neighbour(sandbox, request, kind)).open():
            needed_mib += own.image_mib * len(set(stores))
    require_disk(benchmarks, request.scale, sandbox.workspace.path.parent, needed_mib)


def make_header(request: Request, machine: Machine, sandbox: Sandbox, conditions: Conditions, tuning: Tuning) -> Header:
    return Header(
        manifest=sandbox.manifest,
        machine=machine,
        request=request,
        tuning=kernel_tuning() | ({"tuned": ", ".join(request.method.tune)} if request.method.tune else {}),
        knobs=knobs.describe_knobs(tuning.root),
        tuned=tuning.notes,
        neighbours=list(conditions.neighbours.values()),
        sizes=machine.capabilities.sizes,
        scratch=str(sandbox.workspace.path.parent),
        started=timestamp(),
    )


def execute(
    request: Request,
    manifest: Manifest,
    folder: Path,
    scratch: Path,
    resume: bool = False,
    revision: str = "",
    known_engines: Mapping[str, Engine] | None = None,
    clearing_up: contextlib.ExitStack | None = None,
    is_followed: bool = False,
) -> None:
    """Measure into a result folder. `known_engines` are the catalog's, which say why the manifest lacks some.

    With `clearing_up`, the workspace is still being removed when this returns, and is gone once that stack closes.
    """
    if other_runs := sweep():
        say("warning: another run of Tare is using this machine, and the two will disturb each other")
    manifest = manifest.for_request(request)
    engines = {name: replace(engine, installed=False) for name, engine in (known_engines or {}).items()}
    engines |= manifest.engines
    with (
        claim_partition(request.engine_options.partition, manifest),
        resumable(folder),
        # Each line of a followed log crosses the link, which may be the one that is measured.
        contextlib.nullcontext() if is_followed else ticking("measuring"),
        hold_tuning(request.method.tune, other_runs) as tuning,
        contextlib.ExitStack() as removal,
    ):
        workspace = removal.enter_context(new_workspace(scratch))
        sandbox = Sandbox.best(manifest, workspace)
        machine = describe_with_sandbox(sandbox, engines)
        if request.gives_gpus or any(manifest.benchmarks[name].gpu == GpuUse.CUDA for name in request.benchmarks):
            sandbox = replace(sandbox, gpus=machine.capabilities.gpus, draws_on_gpu=request.gives_gpus)
        conditions = Conditions.for_request(request, machine, tuning)
        header = make_header(request, machine, sandbox, conditions, tuning)
        header = replace(header, revision=revision, other_runs=other_runs, parsers=fingerprint_parsers(manifest))
        if resume:
            require_same_setup(read_journal(folder).header, header)
        require_space(request, machine, sandbox)
        benchmarks = request.scale_benchmarks(manifest.benchmarks)
        conditions.require_possible(request.engine_options.guest_cpus, benchmarks, machine, workspace.path.parent, say)
        with open_journal(folder, None if resume else header) as writer:
            if resume:
                for damage in writer.journal.damage:
                    say(f"warning: {damage}")
                writer.append(
                    Resume(started=header.started, other_runs=other_runs, knobs=header.knobs, revision=revision)
                )
            with show_progress(is_followed) as progress:
                progress.add_earlier(sum(entry.seconds for entry in writer.journal.select(TimedEntry)))
                ledger = Ledger(writer, progress.say)
                conductor = Conductor(request, engines, machine, sandbox, ledger, conditions, progress)
                if request.explain:
                    explain(conductor)
                elif request.tries_remedies:
                    try_remedies(conductor)
                elif request.sizing:
                    size(conductor, request.sizing)
                else:
                    conductor.measure()
            writer.append(End(ended=timestamp()))
            post(has_measured=True)
        if clearing_up:
            removal.enter_context(workspace.emptying([*sandbox.dies_with_runner(), manifest.program("rm")]))
            clearing_up.enter_context(removal.pop_all())
