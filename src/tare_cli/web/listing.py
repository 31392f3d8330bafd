"""Puts together what a folder's files, its lock and its job say of a run."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from tare_cli.publish import REPORTING_STEP
from tare_cli.web.folders import Glance, Stage, find_folders, glance_at, locate_folder
from tare_cli.web.jobs import Job, JobStore
from tare_cli.web.site import NotServed, Site
from tare_cli.writers import Locks
from tare_model.folders import holds_run
from tare_runner.status import CommandStatus, read_status

GOING = (Stage.RUNNING, Stage.REPORTING, Stage.STOPPING, Stage.STARTING)
ACTIVE = (*GOING, Stage.QUEUED, Stage.DETACHED)
MEASURED = (Stage.FINISHED, Stage.FAILURES)


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M")


@dataclass(frozen=True)
class Listed:
    name: str
    glance: Glance
    job: Job | None
    is_written_to: bool
    # What the job's command has said. It was read after the job was seen to be running or not.
    is_job_running: bool = False
    status: CommandStatus = field(default_factory=CommandStatus)

    @classmethod
    def read(cls, site: Site, store: JobStore, name: str, job: Job | None, locks: Locks) -> "Listed":
        """A run that ends meanwhile must not look cut short, so its files are read last."""
        is_running, is_written_to = bool(job and job.is_running), bool(locks.find_writer(site.root / name))
        status = read_status(store.status_of(name)) if job and not job.is_waiting else CommandStatus()
        return cls(name, glance_at(site, site.root / name), job, is_written_to, is_running, status)

    @cached_property
    def state(self) -> Stage:
        job, found = self.job, self.glance.state
        if job and self.is_job_running:
            if job.is_stopping or job.arguments[0] == "stop":
                return Stage.STOPPING
            # A resumed run has its old end until it has begun to write.
            is_new = job.arguments[0] != "resume" and not self.is_written_to
            if found in MEASURED and (is_new or self.status.has_measured or self.status.step == REPORTING_STEP):
                return Stage.REPORTING
            return Stage.RUNNING if self.is_written_to else Stage.STARTING
        if self.is_written_to:
            return Stage.RUNNING
        if job and job.is_waiting:
            return Stage.QUEUED
        return Stage.CUT_SHORT if found == Stage.STOPPED and self.error else found

    @property
    def error(self) -> str:
        """Why its command ended, unless that was the end of the run or the user's wish."""
        job = self.job
        if not job or job.is_waiting or job.is_stopping or self.is_job_running or self.is_written_to:
            return ""
        if self.status.has_ended:
            return "" if self.status.was_interrupted else self.status.error
        return "" if self.glance.state in MEASURED else "The command was killed, or its machine restarted."

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def can_resume(self) -> bool:
        return self.state in (Stage.STOPPED, Stage.CUT_SHORT, Stage.FAILURES, Stage.DETACHED)

    @property
    def has_results(self) -> bool:
        return self.glance.state not in (Stage.NO_RESULTS, Stage.DAMAGED)

    @property
    def title(self) -> str:
        return self.glance.title or (self.job.title if self.job else "")

    @property
    def machines(self) -> list[str]:
        return list(self.glance.machines or (self.job.machines if self.job else []))

    @property
    def when(self) -> str:
        """When it began or is due, in the server's time zone."""
        if self.job and (self.job.is_waiting or not self.glance.started):
            return format_time(self.job.due)
        try:
            return format_time(datetime.fromisoformat(self.glance.started).timestamp())
        except (ValueError, OverflowError):
            return ""


def list_runs(site: Site, store: JobStore) -> list[Listed]:
    """Return those that are going or waiting, in their order, and then the rest with the newest first."""
    jobs, locks = store.read(), Locks.read()
    runs = [
        Listed.read(site, store, name, jobs.get(name), locks) for name in dict.fromkeys([*jobs, *find_folders(site)])
    ]
    active = sorted((run for run in runs if run.is_active), key=lambda run: ACTIVE.index(run.state))
    rest = (run for run in runs if not run.is_active)
    return active + sorted(rest, key=lambda run: (run.when, run.glance.started), reverse=True)


def find_run(site: Site, store: JobStore, name: str) -> Listed:
    folder, job = locate_folder(site, name), store.read().get(name)
    if not job and not holds_run(folder):
        raise NotServed(f"there is no run {name} in the served folder")
    return Listed.read(site, store, name, job, Locks.read())
