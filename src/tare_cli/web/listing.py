"""Puts together what a folder's files, its lock and its job say of a run."""

from dataclasses import dataclass
from datetime import datetime

from tare_cli.web.folders import Glance, Stage, find_folders, glance_at, locate_folder
from tare_cli.web.jobs import Job, JobStore
from tare_cli.web.site import NotServed, Site
from tare_cli.writers import Locks
from tare_model.folders import holds_run

ACTIVE = (Stage.RUNNING, Stage.STARTING, Stage.QUEUED, Stage.DETACHED)


def format_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).strftime("%Y-%m-%d %H:%M")


@dataclass(frozen=True)
class Listed:
    name: str
    glance: Glance
    job: Job | None
    is_written_to: bool

    @property
    def state(self) -> Stage:
        if self.is_written_to:
            return Stage.RUNNING
        if self.job and self.job.is_waiting:
            return Stage.QUEUED
        if self.job and self.job.is_running:
            # After the journal's end, the command still writes the report.
            return Stage.RUNNING if self.glance.state in (Stage.FINISHED, Stage.FAILURES) else Stage.STARTING
        return self.glance.state

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def can_resume(self) -> bool:
        return self.state in (Stage.STOPPED, Stage.FAILURES, Stage.DETACHED)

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
        Listed(name, glance_at(site, site.root / name), jobs.get(name), bool(locks.find_writer(site.root / name)))
        for name in dict.fromkeys([*jobs, *find_folders(site)])
    ]
    states = {run.name: run.state for run in runs}
    active = sorted((run for run in runs if states[run.name] in ACTIVE), key=lambda run: ACTIVE.index(states[run.name]))
    rest = (run for run in runs if states[run.name] not in ACTIVE)
    return active + sorted(rest, key=lambda run: (run.when, run.glance.started), reverse=True)


def find_run(site: Site, store: JobStore, name: str) -> Listed:
    folder, job = locate_folder(site, name), store.read().get(name)
    if not job and not holds_run(folder):
        raise NotServed(f"there is no run {name} in the served folder")
    return Listed(name, glance_at(site, folder), job, bool(Locks.read().find_writer(folder)))
