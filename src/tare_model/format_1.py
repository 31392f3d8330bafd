"""Turns the JSON of a format 1 journal into that of format 2. No other code knows of format 1."""

import re
from collections.abc import Iterator
from typing import Any

from tare_model.request import LAUNCHES, group_options

Json = dict[str, Any]
# Tare 0.1.0 recorded no subjects or labels. These are for the default study in its result folders.
LABELS: dict[str, tuple[str, dict[str, str]]] = {
    "sysbench-cpu": ("CPU", {"events": "Finding primes"}),
    "sysbench-memory": ("memory", {"bandwidth": "Writing to memory"}),
    "sysbench-fileio": ("disk", {"writes": "Cached file writes"}),
    "sysbench-fsync": ("disk", {"writes": "Writes with fsync"}),
    "bonnie++": ("disk", {"seq_create": "Creating files", "ran_create": "Creating files in random order"}),
    "dbench": ("disk", {"throughput": "A file server's work"}),
    "fio": ("disk", {"read_iops": "Direct reads", "write_iops": "Direct writes"}),
    "iperf3-send": ("network", {"received": "Sending over TCP"}),
    "iperf3-receive": ("network", {"received": "Receiving over TCP"}),
    "iperf3-udp": ("network", {"received": "Sending over UDP"}),
    "ping": ("network", {"rtt_avg": "A round trip"}),
    "startup": ("start-up", {"mean": "Starting and stopping"}),
}
# Its importer recorded its guesses only in this note, which names the first few.
GUESSES = "With no `better` and no unit of time, higher is taken as better for "


def make_case(name: str, reference: str, neighbour: str | None) -> Json:
    """A neighbour competed with every platform of a run, and the platform's name did not say so."""
    return {"name": name, "platform": name, "reference": reference, "neighbour": neighbour or ""}


def upgrade_workload(old: Json) -> Json:
    pattern, service = old.get("pattern") or {}, old.get("service") or {}
    patterns = {name: service[name] for name in ("latencies", "failures", "requests") if name in service}
    patterns["metrics"] = {"value": pattern} if isinstance(pattern, str) else pattern
    copy = old.get("files") or old.get("mounts") or (old.get("image") or {}).get("digest", "")
    return old | {
        "definition": old["definition"] | {"patterns": patterns if old["name"] != "application" else None},
        "command": old["command"] if isinstance(old.get("command"), str) else "",
        "contents": old.get("contents") or ({"files": copy} if copy else {}),
        # Its copy lacks the files that say how its command starts, so it must be pinned again.
        "files": "",
    }


def upgrade_request(old: Json) -> Json:
    if "variation" in old:
        return old
    workload, neighbour = old.get("workload"), old.get("neighbour")
    options = {name: value for name, value in old.items() if name not in ("workload", "has_quota")} | {
        "schedule": old.get("schedule") or LAUNCHES,
        "in_step": old.get("explain") is not None,
        "neighbour": [neighbour] if neighbour else [],
        "cases": [make_case(name, old.get("reference") or "native", neighbour) for name in old["platforms"]],
        "workloads": {"": upgrade_workload(workload)} if workload else {},
        "workload_flags": workload.get("flags", []) if workload else [],
    }
    if baseline := old.get("baseline"):
        options["baseline"] = baseline | {"entries": [with_case(entry) for entry in baseline.get("entries", [])]}
    return group_options(options)


def with_case(entry: Json, suffix: str = "") -> Json:
    return entry | {"case": entry["platform"] and entry["platform"] + suffix} if "platform" in entry else entry


def upgrade_import(origin: Json, request: Json, benchmarks: Json) -> Json:
    notes, guessed = list(origin.get("notes", [])), dict(origin.get("guessed", {}))
    for note in (note for note in notes if note.startswith(GUESSES) and not origin.get("guessed")):
        for name, benchmark in benchmarks.items():
            guessed[name] = [
                metric
                for metric, definition in benchmark["metrics"].items()
                if definition["better"] == "higher" and (f"{name} {metric}" in note or note.endswith(" more."))
            ]
    for option in origin.get("options", []) if not request.get("reference") else []:
        if renamed := re.fullmatch(r"--baseline=(?!(?i:native)$)(.*)", option):
            notes.append(f"What is called native here is the table's {renamed[1]}. Import it again to keep its name.")
    return origin | {"notes": notes, "guessed": guessed}


def upgrade_benchmark(name: str, old: Json) -> Json:
    subject, labels = LABELS.get(name, ("", {}))
    metrics = {key: each | {"label": each.get("label") or labels.get(key, "")} for key, each in old["metrics"].items()}
    return old | {"metrics": metrics, "subject": old.get("subject") or (subject if labels.keys() & metrics else "")}


def upgrade_engine(old: Json) -> Json:
    return {"kind": next((kind for kind in ("managed", "guest", "cluster") if old.get(kind)), "container")} | old


def upgrade_header(old: Json) -> Json:
    manifest = old["manifest"] | {
        "benchmarks": {name: upgrade_benchmark(name, each) for name, each in old["manifest"]["benchmarks"].items()},
        "engines": {name: upgrade_engine(each) for name, each in old["manifest"].get("engines", {}).items()},
    }
    return old | {
        "format": 1,
        "manifest": manifest,
        "request": upgrade_request(old["request"]),
        "neighbours": [old["neighbour"]] if old.get("neighbour") else [],
        "imported": old.get("imported") and upgrade_import(old["imported"], old["request"], manifest["benchmarks"]),
    }


class Upgrade:
    """It takes the entries that follow one header, in their order."""

    def __init__(self, header: Json) -> None:
        self.reference = header["request"].get("reference") or "native"
        self.neighbour = header["request"].get("neighbour")
        self.platforms, self.sliced, self.remedy_plans = list(header["request"]["platforms"]), dict[str, Json](), 0

    @property
    def fresh(self) -> str:
        """What the cases of the latest fresh rounds have after their platforms' names."""
        return f"/fresh{self.remedy_plans if self.remedy_plans > 1 else ''}"

    def upgrade_plan(self, old: Json) -> Iterator[Json]:
        """A whole run's size was an entry of its own, and a second plan of slices withdrew the values of the first."""
        name, is_slicing = old["benchmark"], old["type"] == "slicing"
        if is_slicing and name in self.sliced:
            yield {"type": "withdrawal", "benchmark": name}
        if is_slicing:
            self.sliced[name] = old
        pacing = {"turns": old.get("turns", 0), "alone": self.sliced.get(name, {}).get("alone", False)}
        parameters = {} if is_slicing and not old["turns"] else old.get("parameters", {})
        yield old | {"type": "plan", "pacing": pacing, "parameters": parameters}

    def upgrade_survey(self, old: Json) -> Iterator[Json]:
        layers = old["platform"].partition("@")[0].split("+")
        outer_stacks = ["+".join(layers[:count]) for count in range(1, len(layers))]
        variants = [*outer_stacks, *(switch["variant"] for switch in old["switches"]), old["all_off"]]
        self.platforms += variants
        yield {"type": "cases", "cases": [make_case(name, self.reference, self.neighbour) for name in variants]}
        yield with_case(old)

    def upgrade_remedies(self, old: Json) -> Iterator[Json]:
        self.remedy_plans += 1
        benchmarks: dict[str, list[str]] = {}
        remedies = []
        for remedy in old["remedies"]:
            is_measured = remedy["remedied"] != self.reference
            remedies.append(with_case(remedy) | {"fresh": remedy["remedied"] + self.fresh if is_measured else ""})
            for platform in (self.reference, remedy["remedied"]) if is_measured else ():
                benchmarks.setdefault(platform, []).append(remedy["benchmark"])
        cases = [
            make_case(name + self.fresh, self.reference + self.fresh, self.neighbour)
            | {"platform": name, "benchmarks": names}
            for name, names in benchmarks.items()
        ]
        yield {"type": "cases", "cases": cases, "stop": {"rounds": old["rounds"]}}
        yield {"type": "remedies", "remedies": remedies}

    def upgrade_entry(self, old: Json) -> Iterator[Json]:
        match old.get("type"):
            case "calibration" | "slicing":
                yield from self.upgrade_plan(old)
            case "extension":
                chosen = old.get("platforms", {})
                yield old | {"cases": {name: chosen.get(name, list(self.platforms)) for name in old["benchmarks"]}}
            case "survey":
                yield from self.upgrade_survey(old)
            case "remedies":
                yield from self.upgrade_remedies(old)
            case "variant":
                yield with_case(old["entry"])
            case "remedy":
                yield from [with_case(old["entry"], self.fresh)] if old["entry"].get("platform") else []
            case "counts":
                yield with_case(old, "" if old["platform"] in self.platforms else self.fresh)
            case _:
                yield with_case(old)
