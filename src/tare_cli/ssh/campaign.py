"""A run on other machines: `run --ssh`, its `resume`, and `stop`."""

import argparse
import contextlib
import re
import secrets
import shlex
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tare_analysis.folders import HOSTS
from tare_cli import baseline, era, like, planning, preflight
from tare_cli.reading import conclude
from tare_cli.remote import companions
from tare_cli.remote.board import Board, build
from tare_cli.remote.companions import link_to, say
from tare_cli.remote.jobs import Job
from tare_cli.remote.link import Link, Unreachable
from tare_cli.remote.record import Record, holding
from tare_model.errors import TareError, UsageError
from tare_runner.journal import NAME, read_journal, require_unused
from tare_runner.plan import Request

# Two builds at once would fetch the same packages twice.
BUILDING = threading.Lock()


@dataclass(frozen=True)
class Host:
    record: Record
    entry: dict[str, Any]

    @property
    def request(self) -> Request:
        return Request(**self.entry["order"]["request"])

    @property
    def folder(self) -> Path:
        return self.record.folder / str(self.entry["folder"])

    @property
    def job(self) -> Job:
        return Job(link_to(self.entry), f"tare-run-{self.entry['job']}")

    @property
    def peer(self) -> Job | None:
        return Job(link_to(peer), f"tare-peer-{self.entry['job']}") if (peer := self.request.peer) else None

    def start(self) -> None:
        """Does whatever an earlier attempt left undone."""
        job, request = self.job, self.request
        if (state := job.ask("state")) not in ("absent", "stopped"):
            return
        for one in filter(None, [job, self.peer]):
            one.require_idle()
        if state == "absent":
            board = Board.reach(job.link)
            catalog = board.catalog(planning.catalog_of(request))
            with BUILDING:
                outpost = build(request, planning.usable_platforms(catalog, request), board.realtime_limit)
            board.supply(outpost, job.say)
            if peer := self.peer:
                if peer.ask("state") == "absent":
                    other, command = companions.supply_peer(catalog, request)
                    other.require_systemd()
                    peer.submit(f"the peer of {job.link.destination}", command, None, None)
                peer.ask("start")
                try:
                    companions.checked(
                        job.link, outpost, companions.orders(catalog, request, self.entry["order"]["scratch"])
                    )
                except TareError as error:
                    said = peer.link.ask("log", peer.name)
                    peer.ask("forget")
                    raise type(error)(f"{error}" + f" The peer said: {said}" * bool(said)) from None
            job.submit(str(self.folder.resolve()), outpost.command("run", job.folder), self.entry["order"], self.folder)
        job.ask("start")

    def collect(self) -> None:
        """The machine forgets the run only once its results are on this disk."""
        job = self.job
        if job.ask("state") != "absent":
            job.bring_back(self.folder)
            baseline.copy_raw(self.request, self.folder)
        self.entry["collected"] = True
        self.record.save()
        self.clear()

    def clear(self) -> None:
        self.job.ask("forget")
        if peer := self.peer:
            try:
                peer.ask("forget")
            except Unreachable as error:
                # The report must not wait for it.
                say("tare", f"{error}. When it is back, run there: systemctl disable --now {peer.name}")

    def see_through(self) -> None:
        job = self.job
        job.patiently(self.start)
        state = job.follow()
        job.patiently(self.collect)
        if state != "0":
            how = "was stopped" if state in ("stopped", "absent") else "ended early; its reason is above"
            raise TareError(f"the run on {job.link.destination} {how}")

    def stop(self) -> None:
        self.job.ask("halt")
        self.collect()


@contextlib.contextmanager
def detachable(folder: Path) -> Iterator[None]:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        name = shlex.quote(str(folder))
        raise TareError(
            f"detached. What has started goes on. To attach again: tare resume {name}. To end it: tare stop {name}"
        ) from None


def at_once(hosts: list[Host], work: Callable[[Host], None]) -> list[str]:
    """One machine's failure does not end the others' runs. Returns the failures."""
    failures: list[str] = []
    unfinished = {host.entry["destination"] for host in hosts}

    def attempt(host: Host) -> None:
        try:
            work(host)
        except (TareError, OSError) as error:
            failures.append(str(error))
            if len(hosts) > 1:
                say("tare", str(error))
        unfinished.remove(host.entry["destination"])

    threads = [threading.Thread(target=attempt, args=[host], daemon=True) for host in hosts]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    return failures + [f"Tare itself failed for {name}" for name in unfinished]


def finish(record: Record, hosts: list[Host], work: Callable[[Host], None]) -> int:
    with detachable(record.folder):
        failures = at_once(hosts, work)
    measured = any((record.folder / entry["folder"] / NAME).exists() for entry in record.hosts)
    status = conclude(record.folder, partial=bool(failures) or work is Host.stop) if measured else 1
    if failures:
        raise TareError(f"{'; '.join(failures).rstrip('.')}. To go on: tare resume {shlex.quote(str(record.folder))}")
    return status


def folders(destinations: list[str]) -> list[str]:
    """Short names, that are each a machine's own."""
    if len(destinations) == 1:
        return ["."]
    for names in ([one.rpartition("@")[2] for one in destinations], destinations):
        plain = [re.sub(r"[^A-Za-z0-9]+", "-", name.removeprefix("ssh://")).strip("-") for name in names]
        if len({name.lower() for name in plain} - {"", "figures", "tables"}) == len(plain):
            return plain
    return [f"{number}-{name}" for number, name in enumerate(plain, 1)]


def reach_all(given: argparse.Namespace) -> list[Board]:
    if given.ssh and given.vm:
        raise UsageError("--vm needs Tare to run on the VM's own host, or --baseline, so it cannot go with --ssh")
    if given.kubeconfig:
        raise UsageError("a cluster is measured only from its own node, so --kubeconfig cannot go with --ssh")
    if len(given.ssh) > 1 and (shared := [name for name in ("peer", "baseline") if getattr(given, name)]):
        raise UsageError(f"several machines cannot share one --{shared[0]}. Give each a run of its own.")
    # One at a time, since SSH may ask about a host key.
    boards = [Board.reach(Link(name, companions.config_of(given))) for name in given.ssh or [given.vm]]
    for place, board in enumerate(boards):
        board.require_systemd()
        for other in boards[:place]:
            if other.facts["identity"] == board.facts["identity"]:
                raise UsageError(f"{other.link.destination} and {board.link.destination} are the same machine")
    return boards


def begin(given: argparse.Namespace) -> int:
    if given.out:
        require_unused(given.out)
    if given.baseline:
        read_journal(given.baseline)
    boards, known = reach_all(given), era.catalog(given)
    plans = [planning.planned(board.catalog(known), given) for board in boards]
    kind = "-".join(dict.fromkeys(plan.request.host for plan in plans))
    folder = given.out or Path("results", f"{plans[0].request.study}-{kind}-{time.strftime('%Y%m%d-%H%M%S')}")
    require_unused(folder)
    entries = []
    for board, plan, name in zip(boards, plans, folders([one.link.destination for one in boards]), strict=True):
        destination, catalog = board.link.destination, plan.catalog
        if given.dry_run:
            print(f"on {destination}:")
            like.show_differences(given, replace(plan.request, ssh=None if given.vm else destination))
            planning.print_plan(catalog, plan.request)
            continue
        request = replace(plan.pinned(), ssh=None if given.vm else destination)
        manifest = build(request, planning.usable_platforms(catalog, request), board.realtime_limit).read_manifest()
        baseline.require_same_work(request, manifest)
        like.show_differences(given, request, manifest)
        say(destination, f"{planning.describe(catalog, request)} Results go to {folder / name}")
        order = {
            "request": asdict(request),
            "scratch": str(given.scratch),
            "revision": planning.revision(),
            "guests": preflight.guest_memory(catalog, request),
            "shown": str(folder),
        }
        place = {"destination": destination, "config": board.link.config, "job": secrets.token_hex(4)}
        entries.append(place | {"folder": name, "order": order, "collected": False})
    if given.dry_run:
        return 0
    with holding(folder, entries) as record:
        return finish(record, [Host(record, entry) for entry in entries], Host.see_through)


def resume(given: argparse.Namespace) -> int:
    with holding(given.folder) as record:
        hosts = [Host(record, entry) for entry in record.hosts if not entry["collected"]]
        if hosts and (given.timeout or given.budget or given.scratch):
            raise UsageError(
                f"a run that is going cannot be changed. First: tare stop {shlex.quote(str(given.folder))}"
            )
        if not hosts:
            hosts = [Host(record, entry) for entry in record.hosts]
            for host in hosts:
                order = host.entry["order"]
                order |= {"request": asdict(planning.resumed(host.request, given))}
                order |= {"scratch": str(given.scratch or order["scratch"]), "shown": str(given.folder)}
                # A kill between collecting and forgetting leaves the old job.
                host.clear()
                host.entry["collected"] = False
            record.save()
        return finish(record, hosts, Host.see_through)


def stop(given: argparse.Namespace) -> int:
    if not given.folder.is_dir():
        raise UsageError(f"there is no folder {given.folder}")
    if not (given.folder / HOSTS).is_file():
        raise UsageError(f"{given.folder} is not a run on other machines: it has no {HOSTS}. Ctrl-C stops a run here.")
    with holding(given.folder) as record:
        finish(record, [Host(record, entry) for entry in record.hosts if not entry["collected"]], Host.stop)
    say("tare", f"stopped. To go on: tare resume {shlex.quote(str(given.folder))}")
    return 0
