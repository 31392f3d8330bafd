"""Checking: every raw value of a run, and the tool's own output behind it."""

from pathlib import Path

from flask import Blueprint, Response, render_template, request, send_file

from tare_cli.web.folders import locate_folder
from tare_cli.web.raw_values import list_values
from tare_cli.web.reading import read_pages
from tare_cli.web.site import NotServed
from tare_cli.web.views.context import current_queue
from tare_model.errors import require_known
from tare_model.folders import holds_run

blueprint = Blueprint("values", __name__)
SHOWN_BYTES = 1 << 19


def locate_output(name: str, raw: str) -> Path:
    """Return a file of a run's raw/ folder. Its name comes from an address or a journal, so it may be anything."""
    site = current_queue().site
    folder = locate_folder(site, name)
    path = site.confine(folder / raw)
    if not (holds_run(folder) and path.is_relative_to(folder) and path.parent.name == "raw" and path.is_file()):
        raise NotServed(f"{name} has no output {raw}")
    return path


@blueprint.get("/values/<path:name>")
def show(name: str) -> str:
    if not (pages := read_pages(current_queue().site, name)):
        raise NotServed(f"{name} has no results")
    # By benchmark, how many of its values are outliers.
    benchmarks = {benchmark: 0 for page in pages for benchmark in page.results.request.benchmarks}
    for outlier in (outlier for page in pages for outlier in page.outliers):
        benchmarks[outlier.key[1]] += 1
    benchmark = request.args.get("benchmark", "") or "".join(list(benchmarks)[:1])
    require_known("benchmark", benchmark, benchmarks)
    hosts = [(page, list_values(page, benchmark)) for page in pages]
    return render_template("values.html.j2", name=name, benchmarks=benchmarks, benchmark=benchmark, hosts=hosts)


@blueprint.get("/output/<path:name>")
def show_output(name: str) -> str | Response:
    path = locate_output(name, raw := request.args.get("file", ""))
    if "download" in request.args:
        return send_file(path, mimetype="text/plain", as_attachment=True)
    with path.open("rb") as file:
        text, is_cut = file.read(SHOWN_BYTES).decode(errors="replace"), bool(file.read(1))
    return render_template("output.html.j2", name=name, raw=raw, text=text, is_cut=is_cut)
