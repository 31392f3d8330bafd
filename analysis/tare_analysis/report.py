"""Writes the tables and the report of a result folder."""

from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from tare_analysis import notes, numerals
from tare_analysis.plot import interval_plot
from tare_analysis.results import Results, host_name
from tare_runner.plan import Request


def replace(path: Path, text: str) -> None:
    """A full disk must not leave half a table that looks whole."""
    unfinished = path.with_name(f".{path.name}.part")
    try:
        unfinished.write_text(text, encoding="utf-8")
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def used(results: Results) -> dict[str, Any]:
    """The definitions of the benchmarks and engines that the run asked for."""
    manifest = results.header["manifest"]
    defined = manifest["benchmarks"] | manifest["engines"]
    request = Request(**results.request)
    return {name: defined[name] for name in request.benchmarks + request.engines if name in defined}


def html(results: Results, summary: pd.DataFrame) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.globals.update(percent=numerals.percent, span=numerals.span, amount=numerals.amount)
    metrics = [
        {
            "benchmark": benchmark,
            "metric": metric,
            "rows": list(rows.itertuples()),
            "plot": interval_plot(rows, results.request["margin"], f"{benchmark} {metric}"),
        }
        for (benchmark, metric), rows in summary.groupby(["benchmark", "metric"], sort=False)
    ]
    return environment.get_template("report.html.j2").render(
        run=results.header,
        host=host_name(results.header),
        request=results.request,
        metrics=metrics,
        warnings=list(notes.warnings(results, summary)),
        problems=list(notes.problems(results)),
        outliers=list(notes.flagged(results).itertuples()),
        facts=notes.facts(results),
        used=used(results),
    )


def write_tables(results: Results, summary: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in (("samples", results.samples), ("summary", summary), ("problems", results.problems)):
        replace(folder / f"{name}.csv", table.to_csv(index=False))


def write_report(results: Results, summary: pd.DataFrame, folder: Path) -> None:
    write_tables(results, summary, folder)
    replace(folder / "report.html", html(results, summary))
