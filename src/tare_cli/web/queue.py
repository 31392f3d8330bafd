"""Begins each job when it is due and its machines are free, and stops and resumes runs."""

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tare_cli.web.folders import Stage
from tare_cli.web.jobs import Job, JobProcess, JobStore
from tare_cli.web.listing import GOING, MEASURED, Listed, find_run, list_runs
from tare_cli.web.permission import require_may_continue
from tare_cli.web.site import THIS_MACHINE, Site
from tare_cli.writers import Locks, interrupt_writer, wait_for_writer
from tare_model.errors import TareError, UsageError
from tare_model.folders import HOSTS_FILE
from tare_runner.progress import say
from tare_runner.sandbox.workspace import sweep
from tare_runner.status import VARIABLE, CommandStatus, write_status

PAUSE_SECONDS = 2


@dataclass(frozen=True)
class Queue:
    site: Site
    store: JobStore
    # By folder, why a job that is due has not begun.
    reasons: dict[str, str] = field(default_factory=dict)
    # By the fields of each form that was queued, its folders.
    accepted: dict[str, list[str]] = field(default_factory=dict)
    children: list["subprocess.Popen[bytes]"] = field(default_factory=list)
    changing: threading.RLock = field(default_factory=threading.RLock)
    changed: threading.Event = field(default_factory=threading.Event)

    def is_free(self, folder: str) -> bool:
        return folder not in self.store.read() and not os.path.lexists(self.site.root / folder)

    def add(self, jobs: Sequence[Job]) -> None:
        with self.changing:
            if taken := [job.folder for job in jobs if not self.is_free(job.folder)]:
                raise UsageError(f"there is already a run called {taken[0]}")
            for job in jobs:
                self.store.save(job)
        self.changed.set()

    def resume(self, name: str) -> None:
        with self.changing:
            run = find_run(self.site, self.store, name)
            # It was asked for twice.
            if run.is_active and run.job and run.job.arguments[0] == "resume":
                return
            if not run.can_resume:
                raise UsageError(f"{name} cannot be resumed, since its state is '{run.state}'")
            require_may_continue(self.site, self.store, self.site.root / name)
            self.follow_with("resume", name, run.machines)

    def follow_with(self, command: str, name: str, machines: list[str]) -> None:
        arguments = [command, str(self.site.root / name)]
        self.store.save(Job(folder=name, arguments=arguments, machines=machines, due=time.time()))
        self.changed.set()

    def stop(self, name: str) -> None:
        """Stop the run, or take its job out of the queue if that is not running."""
        folder = self.site.root / name
        with self.changing:
            run = find_run(self.site, self.store, name)
            job, is_remote = run.job, run.glance.state == Stage.DETACHED and (folder / HOSTS_FILE).is_file()
            if job and not job.is_running and (job.is_waiting or not run.is_active):
                self.store.remove(name)
                return
            # Once all is measured, stopping would only lose the report.
            if run.state in (Stage.STOPPING, Stage.REPORTING):
                return
            if is_remote:
                require_may_continue(self.site, self.store, folder)
            if not interrupt_writer(folder) and job and job.process and job.process.is_alive:
                # It is still fetching or building, and Nix must end with it.
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(job.process.pid, signal.SIGTERM)
            if job:
                self.store.save(replace(job, is_stopping=True))
        wait_for_writer(folder)
        if is_remote:
            # That only detached the command here. The run goes on there until it is told.
            with self.changing:
                self.follow_with("stop", name, [])

    def begin(self, job: Job) -> None:
        # If the server dies in the middle of this, the job must not begin twice.
        self.store.status_of(job.folder).unlink(missing_ok=True)
        self.store.save(replace(job, process=JobProcess(), is_beginning=True))
        command, status = [*self.site.program, *job.arguments], self.store.status_of(job.folder)
        try:
            with self.store.log_of(job.folder).open("wb") as log:
                child = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    env=os.environ | {VARIABLE: str(status)},
                    start_new_session=True,
                )
        except OSError as error:
            write_status(status, CommandStatus(has_ended=True, error=f"the command could not be started: {error}"))
            self.store.save(replace(job, process=JobProcess()))
            return
        self.children.append(child)
        self.store.save(replace(job, process=JobProcess.find(child.pid)))

    def find_obstacle(self, job: Job) -> str:
        """Return what has one of the job's machines, or nothing if it can begin."""
        # This is the common case, and the cheapest to see while a benchmark runs.
        for other in self.store.read().values():
            if other.is_running and set(other.machines) & set(job.machines):
                return f"{other.folder} has the machine"
        for run in list_runs(self.site, self.store):
            is_elsewhere = run.glance.state == Stage.DETACHED and run.name != job.folder
            is_going = run.state in GOING
            if (is_going or is_elsewhere) and (run.name == job.folder or set(run.machines) & set(job.machines)):
                return f"{run.name} has the machine"
        if self.store.list_machines_in_use() & set(job.machines) or (THIS_MACHINE in job.machines and sweep()):
            return "a run in another folder has the machine"
        return ""

    def advance(self) -> None:
        self.children[:] = [child for child in self.children if child.poll() is None]
        # Once a job waits, those behind it on its machine wait too, and need not look.
        waited_for: dict[str, str] = {}
        with self.changing:
            for job in self.store.read().values():
                if job.is_waiting and job.due <= time.time():
                    ahead = next((waited_for[name] for name in job.machines if name in waited_for), "")
                    if reason := ahead or self.find_obstacle(job):
                        self.reasons[job.folder] = reason
                        waited_for |= dict.fromkeys(job.machines, f"{job.folder} is ahead of it")
                    else:
                        self.reasons.pop(job.folder, None)
                        self.begin(job)
                elif job.is_beginning:
                    # An earlier server died while it began this.
                    self.store.save(replace(job, is_beginning=False))
                elif not job.is_waiting and not job.is_running:
                    self.close(job)

    def close(self, job: Job) -> None:
        """Forget a job that has ended, if its folder says all that there is to say."""
        run = Listed.read(self.site, self.store, job.folder, job, Locks.read())
        if run.state not in MEASURED:
            return
        if (run.status.was_interrupted or not run.status.has_ended) and job.arguments[0] != "report":
            # It was ended after its last sample, and so may lack its report.
            self.follow_with("report", job.folder, job.machines)
        elif run.state == Stage.FINISHED and not run.status.error:
            self.store.remove(job.folder)

    def work(self) -> None:
        while True:
            self.changed.clear()
            try:
                self.advance()
            except (TareError, OSError) as error:
                say(f"tare: the queue could not go on, and will try again: {error}")
            self.changed.wait(PAUSE_SECONDS)
