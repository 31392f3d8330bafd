"""Makes a journal of measurements that were made elsewhere."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tare_analysis import records, sheets
from tare_analysis.records import Reader, Record
from tare_analysis.wording import listed
from tare_model.errors import TareError
from tare_runner.journal import FORMAT, Entry
from tare_runner.plan import BASELINE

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


def host_entries(reader: Reader, own: list[Record], origin: dict[str, Any]) -> Iterator[Entry]:
    host = own[0].host
    platforms = list(dict.fromkeys(record.platform for record in own))
    if BASELINE not in platforms:
        where = f" on the host {host}" * (host != records.DEFAULT_HOST)
        raise TareError(
            f"it has no platform called {BASELINE}{where} to compare with, only {listed(platforms, 10)}. "
            "Name the one that is with --baseline."
        )
    metrics: dict[str, dict[str, dict[str, str]]] = {}
    for benchmark, metric in dict.fromkeys((record.benchmark, record.metric) for record in own):
        metrics.setdefault(benchmark, {})[metric] = reader.definition(host, benchmark, metric)
    if guessed := [
        f"{name} {metric}"
        for name in metrics
        for metric in metrics[name]
        if metrics[name][metric]["better"] == "higher" and (host, name, metric, "better") not in reader.traits
    ]:
        origin = origin | {
            "notes": [
                *origin["notes"],
                f"With no `better` and no unit of time, higher is taken as better for {listed(guessed)}.",
            ]
        }
    yield {
        "type": "run",
        "format": FORMAT,
        "imported": origin,
        # Tare's own samples.csv marks an emulated host so, and its figures must stay marked.
        "machine": {"virtual": False, "emulated": host.endswith(":emulated")},
        "manifest": {
            "benchmarks": {
                name: {"description": "", "metrics": some, "scales": {SCALE: {}}} for name, some in metrics.items()
            },
            "engines": {},
        },
        "request": {
            "study": Path(origin["file"]).stem,
            "host": host.removesuffix(":emulated"),
            "platforms": list(dict.fromkeys([BASELINE, *platforms])),
            "benchmarks": list(metrics),
            "scale": SCALE,
            "rounds": len({record.round for record in own}),
            "margin": MARGIN,
        },
    }
    samples: dict[tuple[int, str, str], dict[str, float]] = {}
    for record in own:
        samples.setdefault((record.round, record.platform, record.benchmark), {})[record.metric] = record.value
    for (number, platform, benchmark), values in samples.items():
        yield {"type": "sample", "round": number, "platform": platform, "benchmark": benchmark, "values": values}
    yield {"type": "end"}


def journal(path: Path, **options: str | None) -> str:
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
        origin = {"file": path.name, "sha256": hashlib.sha256(data).hexdigest(), "options": flags, "notes": notes}
        return "".join(
            json.dumps(entry) + "\n" for own in hosts.values() for entry in host_entries(reader, own, origin)
        )
    except TareError as error:
        raise TareError(f"{path}: {error}") from None
