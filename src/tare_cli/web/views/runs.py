"""Watching: the list of runs, one run as it goes, and stopping and resuming it."""

from dataclasses import dataclass, replace
from pathlib import Path

from flask import Blueprint, Response, redirect, render_template, url_for
from werkzeug import Response as Redirect

from tare_analysis.report.labels import describe_scale
from tare_analysis.report.page import Page
from tare_analysis.report.write import render
from tare_cli.web.figures import build_figures
from tare_cli.web.folders import Stage, locate_folder
from tare_cli.web.listing import Listed, find_run, list_runs
from tare_cli.web.permission import compare_study
from tare_cli.web.progress import estimate_progress, read_tail
from tare_cli.web.reading import read_hosts, read_pages
from tare_cli.web.site import NotServed
from tare_cli.web.views.context import current_queue
from tare_cli.web.views.values import locate_output
from tare_cli.web.why import fill_in_why
from tare_model.entries import Failure, Sample
from tare_model.errors import TareError
from tare_model.folders import HOSTS_FILE
from tare_runner.status import Headway

blueprint = Blueprint("runs", __name__)
LOG_LINES, OUTPUT_LINES, MOST_FAILURES = 40, 12, 10
# The report has its styles inline, and no script.
REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"


@dataclass(frozen=True)
class ShownFailure:
    title: str
    cause: str
    raw: str
    output: str


def read_log(run: Listed) -> str:
    return read_tail(current_queue().store.log_of(run.name), LOG_LINES) if run.job and not run.job.is_waiting else ""


def find_progress(run: Listed) -> Headway | None:
    """The journal of a run on another machine is there until the run ends, so only its command can tell."""
    site = current_queue().site
    if run.state not in (Stage.RUNNING, Stage.STOPPING, Stage.STOPPED, Stage.CUT_SHORT):
        return None
    if run.is_active and (site.root / run.name / HOSTS_FILE).exists():
        return run.status.headway
    try:
        hosts = read_hosts(site, run.name)
    except (TareError, OSError):
        return None
    return estimate_progress(hosts[0].results.whole) if hosts else None


def list_failures(name: str, page: Page) -> tuple[list[ShownFailure], int]:
    """Return the first few with the end of their output, and how many there are. One that led to a skip counts."""
    results, failed = page.results, {}
    # In a search, only the rounds of its answer are meant to work.
    for entry in (results.journal if results.request.sizing else results.whole).entries:
        if isinstance(entry, Failure):
            failed[entry.case, entry.benchmark, entry.round] = entry
        elif isinstance(entry, Sample) and (old := failed.get(key := (entry.case, entry.benchmark, entry.round))):
            failed[key] = replace(old, metrics=[metric for metric in old.metrics if metric not in entry.values])
    left, shown = [failure for failure in failed.values() if failure.metrics], []
    for each in left[:MOST_FAILURES]:
        try:
            raw = str(Path(results.machine_folder, each.raw))
            output = read_tail(locate_output(name, raw), OUTPUT_LINES)
        except NotServed:
            raw, output = "", ""
        shown.append(ShownFailure(f"{each.benchmark} on {each.case}, round {each.round}", each.cause, raw, output))
    return shown, len(left)


@blueprint.get("/")
def show_all() -> str:
    queue = current_queue()
    runs = list_runs(queue.site, queue.store)
    return render_template("runs.html.j2", runs=runs, find_progress=find_progress, reasons=queue.reasons)


@blueprint.get("/run/<path:name>")
def show(name: str) -> str:
    queue = current_queue()
    run = find_run(queue.site, queue.store, name)
    try:
        pages, problem = read_pages(queue.site, name), ""
    except (TareError, OSError) as error:
        # A journal is empty for a moment when its run begins.
        pages, problem = [], "" if run.is_active else str(error)
    return render_template(
        "run.html.j2",
        run=run,
        pages=pages,
        problems=[problem or (run.glance.problem if run.state == Stage.DAMAGED else ""), run.error],
        log=read_log(run),
        progress=find_progress(run),
        has_older_study=bool(pages) and compare_study(queue.site, pages[0].results.request) is False,
        reason=queue.reasons.get(name, ""),
        build_figures=build_figures,
        describe_scale=describe_scale,
        list_failures=list_failures,
        fill_in_why=lambda page, place: fill_in_why(queue.site, page, place),
    )


@blueprint.get("/report/<path:name>")
def show_report(name: str) -> Response:
    """It is made from the journal. The folder's own report.html may be stale, and may be anyone's markup."""
    if not (pages := read_pages(current_queue().site, name)):
        raise NotServed(f"{name} has no results")
    return Response(render(pages), headers={"Content-Security-Policy": REPORT_POLICY})


@blueprint.post("/stop/<path:name>")
def stop(name: str) -> Redirect:
    queue = current_queue()
    locate_folder(queue.site, name)
    # After a second click, the job has already left the queue.
    if not queue.is_free(name):
        queue.stop(name)
    return redirect(url_for(".show_all") if queue.is_free(name) else url_for(".show", name=name), 303)


@blueprint.post("/resume/<path:name>")
def resume(name: str) -> Redirect:
    current_queue().resume(name)
    return redirect(url_for(".show", name=name), 303)
