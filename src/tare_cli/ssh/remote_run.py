"""One machine's part of a run over SSH. Each step can be tried again after a dropped link."""

import threading
from dataclasses import dataclass
from pathlib import Path

from tare_cli.request.baseline import copy_raw_output
from tare_cli.request.resume import read_catalog_for
from tare_cli.request.target import Target
from tare_cli.ssh import companions
from tare_cli.ssh.board import Board, RemoteBuild, build_remote
from tare_cli.ssh.jobs import RemoteJob
from tare_cli.ssh.link import Link, Unreachable
from tare_cli.ssh.record import HostEntry, HostsRecord
from tare_model.errors import TareError
from tare_model.request import Request
from tare_runner.progress import say

# Two builds at once would fetch the same packages twice.
BUILDING = threading.Lock()


@dataclass(frozen=True)
class RemoteRun:
    record: HostsRecord
    entry: HostEntry

    @property
    def request(self) -> Request:
        return self.entry.order.request

    @property
    def folder(self) -> Path:
        return self.record.folder / self.entry.folder

    @property
    def job(self) -> RemoteJob:
        return RemoteJob(Link(self.entry.destination, self.entry.config), f"tare-run-{self.entry.job}")

    @property
    def peer_job(self) -> RemoteJob | None:
        peer = self.request.machines.peer
        return RemoteJob(Link(peer.destination, peer.config), f"tare-peer-{self.entry.job}") if peer else None

    def run_to_end(self) -> None:
        job = self.job
        job.retry(self.start)
        state = job.follow()
        job.retry(self.collect)
        if state != "0":
            outcome = "was stopped" if state in ("stopped", "absent") else "ended early; its reason is above"
            raise TareError(f"the run on {job.link.destination} {outcome}")

    def stop(self) -> None:
        self.job.ask("halt")
        self.collect()

    def start(self) -> None:
        """Do whatever an earlier attempt left undone."""
        if (state := self.job.ask("state")) not in ("absent", "stopped"):
            return
        for job in filter(None, [self.job, self.peer_job]):
            job.require_idle()
        if state == "absent":
            self.submit()
        self.job.ask("start")

    def submit(self) -> None:
        job, board = self.job, Board.reach(self.job.link)
        target = Target(read_catalog_for(self.request), board.machine)
        with BUILDING:
            build = build_remote(self.request, target.platforms_to_fetch(self.request), board.has_realtime_limit)
        board.install(build)
        if peer_job := self.peer_job:
            self.start_peer(peer_job, target, build)
        job.submit(str(self.folder.resolve()), build.command("run", job.folder), self.entry.order, self.folder)

    def start_peer(self, peer_job: RemoteJob, target: Target, build: RemoteBuild) -> None:
        if peer_job.ask("state") == "absent":
            board, command = companions.install_peer(target, self.request)
            board.require_systemd()
            peer_job.submit(f"the peer of {self.entry.destination}", command)
        peer_job.ask("start")
        argument = companions.sandbox_argument(self.request, self.entry.order.scratch)
        try:
            companions.check_machine(self.job.link, build, argument)
        except TareError as error:
            log = peer_job.ask("log")
            peer_job.ask("forget")
            raise type(error)(f"{error} The peer said: {log}" if log else str(error)) from None

    def collect(self) -> None:
        """Bring back the results. The machine forgets the run only once they are on this disk."""
        if self.job.ask("state") != "absent":
            self.job.bring_back(self.folder)
            copy_raw_output(self.request, self.folder)
        self.entry.collected = True
        self.record.save()
        self.remove_jobs()

    def remove_jobs(self) -> None:
        self.job.ask("forget")
        if peer_job := self.peer_job:
            try:
                peer_job.ask("forget")
            except Unreachable as error:
                # The report must not wait for the peer.
                say(f"tare: {error}. When it is back, run there: systemctl disable --now {peer_job.name}")
