"""An order is a job that is not queued yet, with its plan. The plan is that of the command's --dry-run."""

import os
import re
import secrets
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tare_cli import temporary
from tare_cli.request.study_file import read_anchored_text
from tare_cli.web import questions
from tare_cli.web.form import FOLDER_NAME, Form
from tare_cli.web.jobs import Job, hash_name
from tare_cli.web.queue import Queue
from tare_cli.web.site import THIS_MACHINE, Site
from tare_model.settings import SETTINGS_BY_NAME
from tare_runner.status import VARIABLE, DryRun, read_status

PLAN_SECONDS = 120


@dataclass(frozen=True)
class Draw:
    """What would differ between the plan and the run if each chose it anew. The form carries it along."""

    seed: str
    stamp: str

    @classmethod
    def of(cls, form: Form) -> "Draw":
        if re.fullmatch(r"[0-9]{1,6} [0-9]{8}-[0-9]{6}", form.text("draw")):
            return cls(*form.text("draw").split())
        return cls(str(secrets.randbelow(1_000_000)), time.strftime("%Y%m%d-%H%M%S"))


@dataclass(frozen=True)
class Order:
    job: Job
    # The text of the study file that the form was turned into, if it needed one.
    study_text: str
    plan: DryRun


def fingerprint(orders: list[Order], form: Form) -> str:
    """Return what tells whether the form, and its study file, are still those whose plan was shown."""
    return hash_name(repr([[order.job.arguments for order in orders], form.text("start")]))


def place_arguments(site: Site, machine: str) -> list[str]:
    if machine == THIS_MACHINE:
        return [f"--scratch={site.scratch}"] if site.scratch else []
    return [f"--ssh={machine}", *([f"--ssh-config={site.ssh_config}"] if site.ssh_config else [])]


def name_folder(form: Form, draw: Draw, machine: str, queue: Queue) -> str:
    def tidy(text: str) -> str:
        return re.sub(r"[^A-Za-z0-9]+", "-", text).strip("-")[:40]

    name, place = form.text("out"), tidy(form.site.target.host if machine == THIS_MACHINE else machine)
    if not name:
        name = f"{tidy(Path(form.study_name).stem) or 'run'}-{place}-{draw.stamp}"
    elif not FOLDER_NAME.fullmatch(name):
        form.errors["out"] = (
            "use up to 100 letters, digits, dots, dashes and underscores, and begin with a letter or digit"
        )
        return name
    elif len(form.read_machines()) > 1:
        name = f"{name}-{place}"
    if not queue.is_free(name):
        form.errors["out"] = f"there is already a run called {name}"
    return name


def ask_for_plan(form: Form, job: Job) -> DryRun | None:
    """A refusal goes to the field that it is about."""
    with temporary.folder() as folder:
        try:
            done = subprocess.run(
                [*form.site.program, *job.arguments, "--dry-run"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=PLAN_SECONDS,
                cwd="/",
                env=os.environ | {VARIABLE: str(folder / "status")},
                # Without a terminal, SSH fails where it would ask for a password or about a host key.
                start_new_session=True,
                check=False,
            )
        except subprocess.TimeoutExpired:
            form.errors["machines"] = f"{job.machines[0]} gave no plan within {PLAN_SECONDS} s"
            return None
        status = read_status(folder / "status")
    if done.returncode or not status.plan:
        message = status.error or f"the plan could not be made: {done.stderr.strip()[-500:]}"
        form.errors.setdefault(form.find_field(status.about), message)
    return status.plan


def freeze_study(form: Form, own_text: str, queue: Queue) -> str:
    """Return the study's argument. A file is copied, so that an edit changes no run that has been planned."""
    path = form.site.study_files.get(form.study_name)
    if not (path or own_text):
        return form.study_name
    name, text = (path.stem, read_anchored_text(path)) if path else (form.study_name, own_text)
    return str(queue.store.keep_study(name, text))


def build_orders(form: Form, draw: Draw, queue: Queue) -> list[Order]:
    """Return one for each machine, so that each waits only for its own. With a mistake, the form has errors instead."""
    site, study = form.site, form.read_study()
    benchmarks = form.read_ticked("benchmarks", "benchmark", site.target.catalog.benchmarks[site.target.host])
    lists = {"benchmarks": benchmarks, "platforms": form.read_platforms(study)}
    command, *flags = questions.read_question(form)
    flags += [SETTINGS_BY_NAME[name].as_argument(names) for name, names in lists.items() if names]
    flags += [*questions.read_workloads(form), *questions.read_sweeps(form), *form.read_settings(study)]
    flags += [] if form.text("seed") else [f"--seed={draw.seed}"]
    study_text, due = form.write_study(study, benchmarks), form.read_start()
    folders = {machine: name_folder(form, draw, machine, queue) for machine in form.read_machines()}
    if len(set(folders.values())) < len(folders):
        form.errors["machines"] = "two of these would get folders of the same name. Queue them one by one."
    if form.errors:
        return []
    study_argument, orders = freeze_study(form, study_text, queue), []
    title = form.text("name") or "; ".join(form.fields.get("workloads", [])) or form.study_name
    for machine, folder in folders.items():
        arguments = [command, study_argument, *flags, *place_arguments(site, machine), f"--out={site.root / folder}"]
        seed = int(form.text("seed") or draw.seed)
        job = Job(folder=folder, arguments=arguments, machines=[machine], due=due, title=title, seed=seed)
        if plan := ask_for_plan(form, job):
            orders.append(Order(job, study_text, plan))
    return [] if form.errors else orders
