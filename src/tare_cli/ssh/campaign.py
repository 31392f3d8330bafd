"""A run on one or more other machines: `run --ssh`, its `resume`, and `stop`."""

import contextlib
import re
import secrets
import shlex
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from tare_cli.backend.catalog import read_catalog
from tare_cli.backend.revision import current_revision
from tare_cli.publish import conclude
from tare_cli.request.baseline import require_same_work
from tare_cli.request.build import Plan, build_plan, default_folder
from tare_cli.request.describe import print_dry_run, summarize_plan
from tare_cli.request.differences import print_differences
from tare_cli.request.other_machines import resolve_ssh_config
from tare_cli.request.repeat import PreviousRun
from tare_cli.request.resume import change_limits
from tare_cli.request.target import Target
from tare_cli.ssh.board import Board, build_remote
from tare_cli.ssh.companions import locate_peer
from tare_cli.ssh.link import Link
from tare_cli.ssh.record import HostEntry, HostsRecord, RunOrder, attach
from tare_cli.ssh.remote_run import RemoteRun
from tare_model.errors import TareError, UsageError, concerning
from tare_model.flags import Flags
from tare_model.folders import claim_folder, require_unused
from tare_model.journal import JOURNAL_FILE
from tare_model.journal_file import read_journal
from tare_model.manifest import Manifest
from tare_model.ownership import filling
from tare_model.plan import guest_memory_mib
from tare_model.settings import DEFAULT_SCRATCH
from tare_runner.progress import say
from tare_runner.ticker import ticking

Step = Callable[[RemoteRun], None]


def begin(flags: Flags, previous: PreviousRun | None) -> int:
    # These mistakes are found before any machine is reached.
    if flags.out:
        require_unused(flags.out)
    if flags.baseline:
        read_journal(flags.baseline)
    boards, catalog = reach_boards(flags), read_catalog(flags.era)
    plans = [locate_peer(build_plan(flags, Target(catalog, board.machine), previous)) for board in boards]
    if flags.dry_run:
        for plan in plans:
            print(f"on {plan.target.machine.destination}:")
            print_differences(plan, sys.stdout)
            print_dry_run(plan.target, plan.request)
        return 0
    names = name_folders([board.link.destination for board in boards])
    wanted = default_folder([plan.request for plan in plans])
    with contextlib.nullcontext(flags.out) if flags.out else claim_folder(wanted) as folder:
        require_unused(folder)
        machines = zip(boards, plans, names, strict=True)
        hosts = [prepare_host(board, plan, folder, name) for board, plan, name in machines]
        with filling(folder), attach(folder, hosts) as record:
            return finish(record, RemoteRun.run_to_end, flags.table)


def resume(folder: Path, flags: Flags) -> int:
    with attach(folder) as record:
        if all(host.collected for host in record.hosts):
            for host in record.hosts:
                request, scratch = change_limits(host.order.request, flags), str(flags.scratch or host.order.scratch)
                host.order = replace(host.order, request=request, scratch=scratch, shown=str(folder))
                # A kill between collecting and forgetting leaves the old job.
                RemoteRun(record, host).remove_jobs()
                host.collected = False
            record.save()
        elif flags.timeout or flags.budget or flags.scratch:
            raise UsageError(f"a run that is going cannot be changed. First: tare stop {shlex.quote(str(folder))}")
        return finish(record, RemoteRun.run_to_end, flags.table)


def stop(folder: Path) -> None:
    with attach(folder) as record:
        finish(record, RemoteRun.stop)
    say(f"tare: stopped. To go on: tare resume {shlex.quote(str(folder))}")


@concerning("ssh")
def reach_boards(flags: Flags) -> list[Board]:
    if flags.ssh and flags.vm:
        raise UsageError("--vm needs Tare to run on the VM's own host, or --baseline, so it cannot go with --ssh")
    if flags.kubeconfig:
        raise UsageError("a cluster is measured only from its own node, so --kubeconfig cannot go with --ssh")
    if len(flags.ssh) > 1 and (flags.peer or flags.baseline):
        flag = "--peer" if flags.peer else "--baseline"
        raise UsageError(f"several machines cannot share one {flag}. Give each a run of its own.")
    # They are reached one at a time, since SSH may ask about a host key.
    destinations = [flags.vm] if flags.vm else flags.ssh
    boards = [Board.reach(Link(destination, resolve_ssh_config(flags))) for destination in destinations]
    for position, board in enumerate(boards):
        board.require_systemd()
        for other in boards[:position]:
            if other.identity == board.identity:
                raise UsageError(f"{other.link.destination} and {board.link.destination} are the same machine")
    return boards


def name_folders(destinations: list[str]) -> list[str]:
    """Return a short and distinct name for each machine's folder. A single machine gets the run's own folder."""
    if len(destinations) == 1:
        return ["."]
    without_users = [destination.rpartition("@")[2] for destination in destinations]
    for candidates in (without_users, destinations):
        names = [re.sub(r"[^A-Za-z0-9]+", "-", name.removeprefix("ssh://")).strip("-") for name in candidates]
        # The report has two folders of its own.
        if len({name.lower() for name in names} - {"", "figures", "tables"}) == len(names):
            return names
    return [f"{number}-{name}" for number, name in enumerate(names, 1)]


def prepare_host(board: Board, plan: Plan, folder: Path, subfolder: str) -> HostEntry:
    """Build what the machine needs, say what it will do, and return its entry of hosts.json."""
    # The plan's own scratch folder is on the other machine.
    plan = plan.pin_workloads(DEFAULT_SCRATCH)
    request, target, link = plan.request, plan.target, board.link
    build = build_remote(request, target.platforms_to_fetch(request), board.has_realtime_limit)
    manifest = Manifest.read(build.manifest)
    require_same_work(request, manifest)
    print_differences(plan, sys.stderr, manifest)
    link.say(f"{summarize_plan(target, request)} Results go to {folder / subfolder}")
    order = RunOrder(
        request=request,
        scratch=str(plan.scratch),
        revision=current_revision(),
        guests=guest_memory_mib(request, target.catalog.engines, target.machine),
        shown=str(folder),
    )
    job = secrets.token_hex(4)
    return HostEntry(destination=link.destination, config=link.config, job=job, folder=subfolder, order=order)


def finish(record: HostsRecord, step: Step, table: bool = False) -> int:
    """Take the step on each machine whose results are not here yet, and then write the report."""
    with detach_on_interrupt(record.folder), ticking("measuring"):
        failures = run_in_parallel([RemoteRun(record, host) for host in record.hosts if not host.collected], step)
    status = 1
    if any((record.folder / host.folder / JOURNAL_FILE).exists() for host in record.hosts):
        status = conclude(record.folder, partial=bool(failures) or step is RemoteRun.stop, table=table)
    if failures:
        raise TareError(f"{'; '.join(failures).rstrip('.')}. To go on: tare resume {shlex.quote(str(record.folder))}")
    return status


@contextlib.contextmanager
def detach_on_interrupt(folder: Path) -> Iterator[None]:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        name = shlex.quote(str(folder))
        raise TareError(
            f"detached. What has started goes on. To attach again: tare resume {name}. To end it: tare stop {name}"
        ) from None


def run_in_parallel(runs: list[RemoteRun], step: Step) -> list[str]:
    """Return the failures. One machine's failure does not end the others' runs."""
    failures: list[str] = []
    unfinished = {run.entry.destination for run in runs}

    def attempt(run: RemoteRun) -> None:
        try:
            step(run)
        except (TareError, OSError) as error:
            failures.append(str(error))
            if len(runs) > 1:
                say(f"tare: {error}")
        unfinished.remove(run.entry.destination)

    # They are daemons, so that Ctrl-C need not wait for them.
    threads = [threading.Thread(target=attempt, args=[run], daemon=True) for run in runs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return failures + [f"Tare itself failed for {destination}" for destination in unfinished]
