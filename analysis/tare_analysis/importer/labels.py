"""Keeps the labels of Tare's own samples.csv, whose columns do not say its scale, stand-ins or emulated engines."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tare_analysis.directions import is_guessed
from tare_analysis.importer.records import Record
from tare_analysis.results import Results, load_all, native_machine
from tare_model.engine import Kind
from tare_model.errors import TareError
from tare_model.journal import Header
from tare_model.manifest import Manifest
from tare_model.serialization import encode

UNPAIRED = (
    "The platforms did not take turns, as far as the file says. So the intervals are unpaired (Welch's), and whatever "
    "else changed between one platform's runs and the next's counts as cost."
)
LOST_LABELS = (
    "This table has the columns of Tare's samples.csv, which do not tell smoke scale, stand-ins, emulated engines or "
    "failed rounds. If it is one, import it from within its result folder, or use `tare report`."
)


def load_runs_beside(table: Path) -> list[Results]:
    """Return the runs of the result folder that holds the table, or none if it is in no such folder."""
    try:
        return load_all(table.parent)
    except (TareError, OSError):
        return []


def find_source_run(runs: Sequence[Results], records: list[Record]) -> Results | None:
    """Return the run that measured all these values. A table that only lies in its folder gets no labels from it."""

    def holds(run: Results, record: Record) -> bool:
        measured = run.series.get((record.platform, record.benchmark, record.metric), {})
        return math.isclose(measured.get(record.round, 0), record.value, rel_tol=1e-6)

    named = (run for run in runs if run.host == records[0].host)
    return next((run for run in named if all(holds(run, record) for record in records)), None)


def restore_labels(header: Header, source: Results) -> Header:
    scale, benchmarks = source.request.scale, {}
    for name, benchmark in header.manifest.benchmarks.items():
        original = source.definition(name)
        metrics = {
            key: replace(metric, label=original.metrics[key].label, part=original.metrics[key].part)
            for key, metric in benchmark.metrics.items()
        }
        benchmarks[name] = replace(
            benchmark,
            metrics=metrics,
            scales={scale: {}},
            description=original.description,
            subject=original.subject,
            stand_in=original.stand_in,
            outside=original.outside,
        )
    emulated = [name for name in source.request.engine_names if source.against_native().is_emulated(name)]
    engines = {name: {"kind": Kind.GUEST, "emulated": True} for name in emulated}
    origin = header.imported
    if origin:
        notes = [*origin.notes, *(source.header.imported.notes if source.header.imported else [])]
        if source.failures:
            notes.append(
                "Some rounds of the original run failed. This table leaves them out; its problems.csv has them."
            )
        unpaired = origin.unpaired or any(map(source.is_unpaired, source.cases))
        # The table's `better` is only as good as the source's.
        guessed = {
            name: names
            for name, benchmark in benchmarks.items()
            if (names := [metric for metric in benchmark.metrics if is_guessed(source.header, name, metric)])
        }
        notes += [UNPAIRED] if unpaired else []
        origin = replace(origin, notes=list(dict.fromkeys(notes)), unpaired=unpaired, guessed=origin.guessed | guessed)
    return replace(
        header,
        imported=origin,
        machine=replace(header.machine, virtual=native_machine(source.header).virtual),
        manifest=Manifest.from_json({"benchmarks": encode(benchmarks), "engines": engines}),
        request=replace(header.request, scale=scale),
    )
