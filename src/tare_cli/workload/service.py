"""The workload that the [service] and [load] tables of a study file describe."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tare_cli.toml_file import KeyTypes, require_keys
from tare_cli.workload.application import ROOT_KEYS, read_root
from tare_cli.workload.definition import Workload
from tare_cli.workload.metrics import compile_number_pattern, compile_pattern, define_printed_metric
from tare_model.benchmark import Better, Combine, Metric, Patterns
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.settings import AMOUNT, LIST, SETTINGS_BY_NAME, SWITCH, TEXT, WHOLE
from tare_model.workload import ServiceLoad
from tare_runner.parsers import PERCENTILES

SERVICE_KEYS: KeyTypes = {**ROOT_KEYS, "command": TEXT, "port": WHOLE}
# These stand for the flags of Tare's own load, which takes the place of `command`.
HTTP_KEYS: KeyTypes = {
    **dict.fromkeys(("http", "method", "body"), TEXT),
    **dict.fromkeys(("rate", "connections", "duration"), AMOUNT),
    "header": (str, list),
}
LOAD_KEYS: KeyTypes = {
    **HTTP_KEYS,
    "with": LIST,
    "command": TEXT,
    "warm_up": SWITCH,
    "failures": TEXT,
    "requests": TEXT,
    "metrics": (dict,),
    "latencies": (dict,),
}
METRIC_KEYS = {"pattern": TEXT, "unit": TEXT, "better": TEXT, "combine": TEXT}
LATENCY_KEYS = {"pattern": TEXT, "unit": TEXT}


def parse_service(service: Mapping[str, Any], load: Mapping[str, Any], folder: Path) -> Workload:
    """Check the two tables. Their paths count from the folder of the study file."""
    with errors_in("load"):
        require_keys(load, LOAD_KEYS, required=["http" if load.keys() & HTTP_KEYS.keys() else "command"])
        if "http" in load and (others := sorted(load.keys() - HTTP_KEYS.keys() - {"warm_up"})):
            raise UsageError(f"http is Tare's own load, which needs no {others[0]}")
        metrics = {name: parse_metric(name, table) for name, table in load.get("metrics", {}).items()}
        if "latencies" in load:
            metrics |= parse_latencies(load["latencies"], metrics)
        counting = declare_counts(load.get("failures"), load.get("requests"))
    with errors_in("service"):
        has_image = "image" in service or "dockerfile" in service
        require_keys(service, SERVICE_KEYS, required=["port"] if has_image else ["command", "port"])
        if not 0 < service["port"] < 1 << 16:
            raise UsageError(f"port must be from 1 to 65535, and is {service['port']}")
        root = read_root(service, folder)
    return Workload(
        **root,
        command=service.get("command"),
        port=service["port"],
        metrics=metrics or {"time": Metric("s", Better.LOWER)},
        patterns=replace(
            counting,
            metrics={name: table["pattern"] for name, table in load.get("metrics", {}).items()},
            latencies=load.get("latencies", {}).get("pattern", ""),
        ),
        service=ServiceLoad(
            load=load.get("command", ""), warm_up=load.get("warm_up", True), packages=load.get("with", [])
        ),
    )


def declare_counts(failures: str | None, requests: str | None, prefix: str = "") -> Patterns:
    """Return the user's patterns for a load's failed requests and for all. `prefix` makes a key a flag."""
    if requests and not failures:
        raise UsageError(f"{prefix}requests gives the total for {prefix}failures, so it needs that")
    return Patterns(
        failures=[compile_pattern(failures, f"{prefix}failures").pattern] if failures else [],
        requests=compile_pattern(requests, f"{prefix}requests").pattern if requests else "",
    )


def parse_metric(name: str, table: Any) -> Metric:
    if not isinstance(table, dict):
        raise UsageError(f"{name} must be in a table that names the metric, such as [load.metrics.throughput]")
    with errors_in(f"metrics.{name}"):
        require_keys(table, METRIC_KEYS, required=["pattern", "better"])
        require_known("value of better", table["better"], list(Better))
        compile_number_pattern(table["pattern"], "pattern")
        if "combine" in table:
            require_known("value of combine", table["combine"], SETTINGS_BY_NAME["combine"].choices)
    return define_printed_metric(
        name, table["pattern"], table.get("unit", ""), table["better"], table.get("combine", "")
    )


def parse_latencies(table: Mapping[str, Any], named: Mapping[str, Metric]) -> dict[str, Metric]:
    with errors_in("latencies"):
        require_keys(table, LATENCY_KEYS, required=LATENCY_KEYS)
        compile_number_pattern(table["pattern"], "pattern")
        if taken := sorted(named.keys() & PERCENTILES.keys()):
            raise UsageError(f"they give the metric {taken[0]}, so [load.metrics.{taken[0]}] needs another name")
    return {
        name: Metric(table["unit"], Better.LOWER, label=f"p{rank / 10:g}", combine=Combine.HISTOGRAM, may_be_zero=True)
        for name, rank in PERCENTILES.items()
    }
