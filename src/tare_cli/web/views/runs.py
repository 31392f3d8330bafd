"""Watching: the list of runs, one run as it goes, and stopping and resuming it."""

from dataclasses import dataclass

from flask import Blueprint, Response, redirect, render_template, url_for
from werkzeug import Response as Redirect

from tare_analysis.report.labels import describe_scale
from tare_analysis.report.page import Page
from tare_analysis.report.write import render
from tare_cli.web.figures import build_figures
from tare_cli.web.folders import Stage
from tare_cli.web.listing import Listed, find_run, list_runs
from tare_cli.web.progress import ShownProgress, describe_budget, estimate_progress, read_progress, read_tail
from tare_cli.web.reading import read_hosts, read_pages
from tare_cli.web.site import NotServed
from tare_cli.web.views.context import current_queue
from tare_cli.web.views.values import locate_output
from tare_model.errors import TareError
from tare_model.folders import HOSTS_FILE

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


def find_last_words(run: Listed) -> str:
    """Return the error with which the run's command ended, unless the user ended it."""
    if not run.job or run.job.is_running or run.job.is_stopping or run.is_written_to:
        return ""
    line = read_log(run).rpartition("\n")[2]
    return line if line.startswith("tare: ") and not line.startswith("tare: stopped") else ""


def find_progress(run: Listed) -> ShownProgress | None:
    """The journal of a run on another machine is there until the run ends, so only its log can tell."""
    site = current_queue().site
    if run.state != Stage.RUNNING:
        return None
    if run.job and run.job.is_running and (progress := read_progress(read_log(run))):
        return progress
    try:
        hosts = [] if (site.root / run.name / HOSTS_FILE).exists() else read_hosts(site, run.name)
    except (TareError, OSError):
        return None
    return estimate_progress(hosts[0].results.journal) if hosts else None


def list_failures(name: str, page: Page) -> tuple[list[ShownFailure], int]:
    """Return the first few with the end of their output, and how many there are."""
    problems = page.results.problems
    failed = problems[problems["status"] == "failed"].drop_duplicates(["platform", "benchmark", "round"])
    shown = []
    for row in failed.head(MOST_FAILURES).itertuples():
        try:
            raw, output = row.raw, read_tail(locate_output(name, row.raw), OUTPUT_LINES)
        except NotServed:
            raw, output = "", ""
        shown.append(ShownFailure(f"{row.benchmark} on {row.case}, round {row.round}", row.cause, raw, output))
    return shown, len(failed)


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
        pages, problem = [], "" if run.state == Stage.RUNNING else str(error)
    return render_template(
        "run.html.j2",
        run=run,
        pages=pages,
        problems=[problem or (run.glance.problem if run.state == Stage.DAMAGED else ""), find_last_words(run)],
        log=read_log(run),
        progress=find_progress(run),
        budget=describe_budget(pages[0].results.journal) if pages else "",
        reason=queue.reasons.get(name, ""),
        build_figures=build_figures,
        describe_scale=describe_scale,
        list_failures=list_failures,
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
    queue.stop(name)
    return redirect(url_for(".show_all") if queue.is_free(name) else url_for(".show", name=name), 303)


@blueprint.post("/resume/<path:name>")
def resume(name: str) -> Redirect:
    current_queue().resume(name)
    return redirect(url_for(".show", name=name), 303)
