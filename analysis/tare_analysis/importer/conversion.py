"""Makes a journal of measurements that were made elsewhere."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tare_analysis.importer import records, sheets
from tare_analysis.importer.records import Reader, Record
from tare_analysis.wording import listed
from tare_model.benchmark import Benchmark, Better, Metric
from tare_model.entries import End, Entry, Sample
from tare_model.errors import TareError
from tare_model.journal import Header, ImportedFrom, format_line
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.platform import NATIVE, Platform
from tare_model.request import Request
from tare_model.serialization import encode

SCALE, MARGIN = "imported", 3
# The report has a cell for each platform and metric, whether or not the table fills it.
MOST_CELLS = 50_000
MOST_HOSTS, MOST_PLATFORMS = 100, 200


def require_bounded(found: list[Record]) -> None:
    platforms = len({one.platform for one in found})
    metrics = len({(one.host, one.benchmark, one.metric) for one in found})
    for count, most, what in (
        (len({one.host for one in found}), MOST_HOSTS, "hosts"),
        (platforms, MOST_PLATFORMS, "platforms"),
        (platforms * metrics, MOST_CELLS, "pairs of a platform and a host's metric"),
    ):
        if count > most:
            raise sheets.too_large(f"{most:,} {what}")


def host_entries(reader: Reader, own: list[Record], origin: ImportedFrom) -> Iterator[Header | Entry]:
    host = own[0].host
    platforms = list(dict.fromkeys(record.platform for record in own))
    if NATIVE not in platforms:
        where = f" on the host {host}" * (host != records.DEFAULT_HOST)
        raise TareError(
            f"it has no platform called {NATIVE}{where} to compare with, only {listed(platforms, 10)}. "
            "Name the one that is with --baseline."
        )
    metrics: dict[str, dict[str, Metric]] = {}
    for benchmark, metric in dict.fromkeys((record.benchmark, record.metric) for record in own):
        metrics.setdefault(benchmark, {})[metric] = reader.definition(host, benchmark, metric)
    if guessed := [
        f"{name} {metric}"
        for name in metrics
        for metric in metrics[name]
        if metrics[name][metric].better == Better.HIGHER and (host, name, metric, "better") not in reader.traits
    ]:
        note = f"With no `better` and no unit of time, higher is taken as better for {listed(guessed)}."
        origin = replace(origin, notes=[*origin.notes, note])
    benchmarks = {name: Benchmark(metrics=some, scales={SCALE: {}}) for name, some in metrics.items()}
    yield Header(
        imported=origin,
        # Tare's own samples.csv marks an emulated host so, and its figures must stay marked.
        machine=Machine(emulated=host.endswith(":emulated")),
        manifest=Manifest.from_json({"benchmarks": encode(benchmarks)}),
        request=Request(
            study=Path(origin.file).stem,
            host=host.removesuffix(":emulated"),
            platforms=list(map(Platform, dict.fromkeys([NATIVE, *platforms]))),
            benchmarks=list(metrics),
            scale=SCALE,
            rounds=len({record.round for record in own}),
            margin=MARGIN,
        ),
    )
    samples: dict[tuple[int, str, str], dict[str, float]] = {}
    for record in own:
        samples.setdefault((record.round, record.platform, record.benchmark), {})[record.metric] = record.value
    for (number, platform, benchmark), values in samples.items():
        yield Sample(round=number, platform=Platform(platform), benchmark=benchmark, values=values)
    yield End()


def convert_table(path: Path, **options: str | None) -> str:
    """The options are those of `tare import`. Each host gets a header of its own, and is never pooled with another."""
    try:
        data = sheets.read_bytes(path)
        sheet = sheets.read(data, options.get("encoding"), options.get("sheet"))
        reader, notes = records.read(sheet, options.get("decimal"), options.get("baseline"))
        hosts: dict[str, list[Record]] = {}
        for record in reader.records:
            hosts.setdefault(record.host, []).append(record)
        require_bounded(reader.records)
        flags = [f"--{name}={value}" for name, value in options.items() if value]
        origin = ImportedFrom(file=path.name, sha256=hashlib.sha256(data).hexdigest(), options=flags, notes=notes)
        return "".join(format_line(entry) for own in hosts.values() for entry in host_entries(reader, own, origin))
    except TareError as error:
        raise TareError(f"{path}: {error}") from None
