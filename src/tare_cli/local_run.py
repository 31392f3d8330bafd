"""Begins or resumes a run on this machine. For another kind of host, QEMU stands in."""

import contextlib
import functools
import sys
from pathlib import Path

from tare_cli.backend import emulate
from tare_cli.backend.catalog import read_catalog
from tare_cli.backend.manifests import build_manifest
from tare_cli.backend.revision import current_revision
from tare_cli.publish import conclude
from tare_cli.request import baseline, preflight
from tare_cli.request.boot_tests import run_boot_tests
from tare_cli.request.build import Plan, build_plan, default_folder
from tare_cli.request.describe import describe_left_out, print_dry_run, summarize_plan
from tare_cli.request.differences import print_differences
from tare_cli.request.repeat import PreviousRun
from tare_cli.request.resume import change_limits, read_catalog_for, require_understood
from tare_cli.request.target import Target
from tare_cli.ssh.companions import connect_companions, locate_peer
from tare_cli.sudo.helper import as_root, has_helper
from tare_cli.sudo.offer import offer_sudo_for_run, offer_sudo_to_resume
from tare_model.errors import TareError, UsageError, writing_to
from tare_model.flags import Flags
from tare_model.folders import HOSTS_FILE, claim_folder, require_creatable, require_unused
from tare_model.journal_file import read_journal
from tare_model.ownership import filling
from tare_model.settings import DEFAULT_SCRATCH
from tare_runner.resuming import describe_way_back, require_current_format
from tare_runner.run import execute
from tare_runner.sandbox.partition import require_block_device
from tare_runner.sandbox.workspace import require_writable


def begin(flags: Flags, previous: PreviousRun | None) -> int:
    target = Target.this_machine(read_catalog(flags.era), flags.scratch or DEFAULT_SCRATCH)
    plan = build_plan(flags, offer_sudo_for_run(flags, target, previous), previous)
    if flags.out:
        require_unused(flags.out)
    if not flags.dry_run and (tried := run_boot_tests(plan)):
        plan = build_plan(flags, tried, previous)
    plan = locate_peer(plan)
    if flags.out:
        return begin_in(flags.out, plan, flags)
    folder = default_folder([plan.request])
    require_creatable(folder)
    with contextlib.nullcontext(folder) if flags.dry_run else claim_folder(folder) as claimed:
        return begin_in(claimed, plan, flags)


def begin_in(folder: Path, plan: Plan, flags: Flags) -> int:
    require_writable(plan.scratch)
    if plan.request.engine_options.partition:
        require_block_device(plan.request.engine_options.partition)
    if not plan.target.is_host(plan.request.host):
        return run_emulated(plan, folder, flags)
    if flags.dry_run:
        print_differences(plan, sys.stdout)
        print_dry_run(plan.target, plan.request)
    preflight.require_installed(plan.request)
    preflight.require_reference(plan.target, plan.request)
    preflight.require_room(plan.target, plan.request, plan.scratch)
    if flags.dry_run:
        return 0
    with writing_to(plan.scratch):
        pinned = plan.pin_workloads(plan.scratch)
    with contextlib.closing(contextlib.ExitStack()) as clearing_up:
        measure(pinned, folder, clearing_up)
        return conclude(folder, table=flags.table)


def run_emulated(plan: Plan, folder: Path, flags: Flags) -> int:
    emulate.require_possible(plan.request)
    print(emulate.describe_emulation(plan.request, plan.target.host), file=sys.stderr)
    if flags.dry_run:
        print_differences(plan, sys.stdout)
        print_dry_run(plan.target, plan.request)
        return 0
    print_differences(plan, sys.stderr)
    with filling(folder):
        emulate.run_in_qemu(plan.request, folder)
    return conclude(folder, table=flags.table)


def measure(plan: Plan, folder: Path, clearing_up: contextlib.ExitStack) -> None:
    target = plan.target
    manifest = build_manifest(plan.request, target.platforms_to_fetch(plan.request))
    baseline.require_same_work(plan.request, manifest)
    print_differences(plan, sys.stderr, manifest)
    summary = f"{summarize_plan(target, plan.request)} Results go to {folder}"
    print(summary, *describe_left_out(plan.request), sep="\n", file=sys.stderr, flush=True)
    with connect_companions(target, plan.request, plan.scratch) as request:
        revision, engines = current_revision(), target.catalog.engines
        run = functools.partial(execute, revision=revision, known_engines=engines)
        as_root(run, request, manifest, folder, plan.scratch, clearing_up=None if has_helper() else clearing_up)
    with filling(folder):
        baseline.copy_raw_output(request, folder)


def resume(folder: Path, flags: Flags) -> int:
    header = read_journal(folder).header
    if header.imported:
        raise UsageError(f"{folder} was imported from a table, so there is no run to resume")
    require_understood(folder, header.unknown_settings)
    require_current_format(header)
    request = change_limits(header.request, flags)
    if request.machines.ssh and (folder.resolve().parent / HOSTS_FILE).is_file():
        raise UsageError(f"{folder} is one machine of a run on several. Resume the folder that holds it.")
    scratch = flags.scratch or Path(header.scratch or DEFAULT_SCRATCH)
    offer_sudo_to_resume(header)
    target = Target.this_machine(read_catalog_for(request, describe_way_back(header)), scratch)
    if request.host not in target.catalog.hosts or not target.is_host(request.host):
        raise TareError(f"the machine has changed: this run began on {request.host}, and this is {target.host}")
    manifest = build_manifest(request, target.platforms_to_fetch(request))
    revision, engines = current_revision(), target.catalog.engines
    with connect_companions(target, request, scratch) as request:
        as_root(execute, request, manifest, folder, scratch, resume=True, revision=revision, known_engines=engines)
    with filling(folder):
        baseline.copy_raw_output(request, folder)
    return conclude(folder, table=flags.table)
