"""Makes a journal of measurements that were made elsewhere."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from tare_analysis.importer import records, sheets
from tare_analysis.importer.labels import LOST_LABELS, UNPAIRED, find_source_run, load_runs_beside, restore_labels
from tare_analysis.importer.records import Reader, Record
from tare_analysis.importer.table import Sheet, Wanted, too_large
from tare_analysis.results import SAMPLE_COLUMNS
from tare_analysis.wording import fold_name, listed
from tare_model.benchmark import Benchmark, Better, Metric
from tare_model.entries import End, Entry, Sample
from tare_model.errors import TareError
from tare_model.journal import Header, ImportedFrom
from tare_model.journal_file import format_line
from tare_model.machine import Machine
from tare_model.manifest import Manifest
from tare_model.platform import NATIVE, Platform
from tare_model.request import Request
from tare_model.serialization import encode

# The flags of `tare import`, by name.
Options = Mapping[str, str | None]
SCALE = "imported"
# The report has a cell for each platform and metric, whether or not the table fills it.
MOST_CELLS = 50_000
MOST_HOSTS, MOST_PLATFORMS = 100, 200


def require_bounded(rows: list[Record]) -> None:
    platforms = len({record.platform for record in rows})
    metrics = len({(record.host, record.benchmark, record.metric) for record in rows})
    for count, most, what in (
        (len({record.host for record in rows}), MOST_HOSTS, "hosts"),
        (platforms, MOST_PLATFORMS, "platforms"),
        (platforms * metrics, MOST_CELLS, "pairs of a platform and a host's metric"),
    ):
        if count > most:
            raise too_large(f"{most:,} {what}")


def find_reference(host: str, platforms: list[str], baseline: str) -> str:
    """Return the table's own spelling of the platform that ratios are taken against."""
    for platform in platforms:
        if fold_name(platform) == fold_name(baseline):
            return platform
    where = "" if host == records.DEFAULT_HOST else f" on the host {host}"
    raise TareError(
        f"it has no platform called {baseline}{where} to compare with, only {listed(platforms, 10)}. "
        "Name one of these with --baseline."
    )


def describe_guesses(metrics: dict[str, dict[str, Metric]], guessed: dict[str, list[str]]) -> Iterator[str]:
    for better in Better:
        if names := [
            f"{name} {each}" for name in guessed for each in guessed[name] if metrics[name][each].better == better
        ]:
            guess = f"{better} is taken as better for {listed(names)}"
            yield f"With no `better` and no unit of time or throughput, {guess}. --better settles it."


def choose_baseline(sheet: Sheet, rows: list[Record], given: str | None) -> str:
    has_native = any(record.platform == NATIVE for record in rows)
    return given or (rows[0].platform if sheet.is_from_hyperfine and not has_native else NATIVE)


def make_header(reader: Reader, rows: list[Record], origin: ImportedFrom, baseline: str) -> Header:
    host = rows[0].host
    platforms = list(dict.fromkeys(record.platform for record in rows))
    reference = find_reference(host, platforms, baseline)
    metrics: dict[str, dict[str, Metric]] = {}
    guessed: dict[str, list[str]] = {}
    for benchmark, name in dict.fromkeys((record.benchmark, record.metric) for record in rows):
        metrics.setdefault(benchmark, {})[name] = reader.define_metric(host, benchmark, name)
        if reader.is_guessed(host, benchmark, name):
            guessed.setdefault(benchmark, []).append(name)
    notes = [*origin.notes, *describe_guesses(metrics, guessed)]
    origin = replace(origin, notes=notes, guessed=guessed, values=len(rows))
    benchmarks = {name: Benchmark(metrics=defined, scales={SCALE: {}}) for name, defined in metrics.items()}
    return Header(
        imported=origin,
        # Tare's own samples.csv marks an emulated host so, and its figures must stay marked.
        machine=Machine(emulated=host.endswith(":emulated")),
        manifest=Manifest.from_json({"benchmarks": encode(benchmarks)}),
        request=Request.from_options(
            study=Path(origin.file).stem,
            host=host.removesuffix(":emulated"),
            platforms=list(map(Platform, dict.fromkeys([reference, *platforms]))),
            reference=None if reference == NATIVE else reference,
            benchmarks=list(metrics),
            scale=SCALE,
            rounds=len({record.round for record in rows}),
        ),
    )


def make_entries(rows: list[Record]) -> Iterator[Entry]:
    samples: dict[tuple[int, str, str], dict[str, float]] = {}
    for record in rows:
        samples.setdefault((record.round, record.platform, record.benchmark), {})[record.metric] = record.value
    for (number, platform, benchmark), values in samples.items():
        yield Sample(round=number, case=platform, benchmark=benchmark, values=values)
    yield End()


def make_lines(path: Path, options: Options) -> Iterator[Header | Entry]:
    data = sheets.read_bytes(path)
    wanted = Wanted(options.get("baseline") or NATIVE, list(filter(None, (options.get("platforms") or "").split(","))))
    sheet = sheets.read_sheet(data, options.get("encoding"), options.get("sheet"), wanted)
    if wanted.platforms and not sheet.is_wide:
        raise TareError("--platforms names columns, and this is no table with a column for each platform")
    is_from_tare = sheet.columns | {"case"} == set(SAMPLE_COLUMNS)
    # Several of a run's cases may have one platform.
    for _, cells in sheet.rows if is_from_tare else []:
        cells["platform"] = cells.pop("case", None) or cells["platform"]
    reader, notes = records.read_records(sheet, options.get("decimal"))
    require_bounded(reader.records)
    reader.fill_in(options.get("unit"), options.get("better"))
    hosts: dict[str, list[Record]] = {}
    for record in reader.records:
        hosts.setdefault(record.host, []).append(record)
    flags = [f"--{name}={value}" for name, value in options.items() if value]
    if sheet.is_from_hyperfine and options.get("pairing") == "paired":
        raise TareError("hyperfine runs one command after another, so its times cannot be paired")
    unpaired = options["pairing"] == "unpaired" if options.get("pairing") else sheet.unpaired
    notes += [UNPAIRED] if unpaired else []
    sha256 = hashlib.sha256(data).hexdigest()
    origin = ImportedFrom(file=path.name, sha256=sha256, options=flags, notes=notes, unpaired=unpaired)
    if not is_from_tare:
        reader.require_work()
    runs = load_runs_beside(path) if is_from_tare else []
    for rows in hosts.values():
        source = find_source_run(runs, rows)
        noted = replace(origin, notes=[*notes, LOST_LABELS]) if is_from_tare and not source else origin
        header = make_header(reader, rows, noted, choose_baseline(sheet, rows, options.get("baseline")))
        yield restore_labels(header, source) if source else header
        yield from make_entries(rows)


def convert_table(path: Path, **options: str | None) -> str:
    """Return the journal's text. The options are those of `tare import`. Each host gets a header of its own."""
    try:
        return "".join(map(format_line, make_lines(path, options)))
    except TareError as error:
        raise TareError(f"{path}: {error}") from None
