"""Result folders made up for tests."""

import json
import random
from pathlib import Path

from tare_analysis.report.page import Page
from tare_analysis.results import tabulate
from tare_model.journal_file import decode_journals
from tare_model.request import group_options

MACHINE = {"virtual": False, "cpu": "Some CPU", "cpus": 2, "memory_gib": 1, "kernel": "6.1"}


def header(platforms, metrics=("rate",), rounds=6, benchmark=None, machine=None, engines=None, **request):
    defined = {
        name: {"unit": "s", "better": "lower"} if name in ("time", "p99") else {"unit": "1/s", "better": "higher"}
        for name in metrics
    }
    work = {"description": "Work", "versions": {"tool": "1"}, "metrics": defined, "scales": {"quick": {}}}
    return {
        "type": "run",
        "format": 2,
        "started": "2026-01-01",
        "machine": MACHINE | (machine or {}),
        "manifest": {
            "benchmarks": {"work": work | (benchmark or {})},
            "engines": {name: {"kind": "container"} | engine for name, engine in (engines or {}).items()},
            "payload": "p",
            "lock": "12",
        },
        "request": group_options(
            {
                "study": "s",
                "host": "x86",
                "platforms": list(platforms),
                "benchmarks": ["work"],
                "scale": "quick",
                "rounds": rounds,
                "seed": 1,
                "margin": 3,
            }
            | request
        ),
    }


def run(levels, noise=0.002, seed=1, more=lambda platform, number: {}, **options):
    """`levels` has each platform's value, or a function of the round. `more` gives a sample's other fields."""
    chance, first = random.Random(seed), header(levels, **options)
    samples = [
        {
            "type": "sample",
            "case": platform,
            "benchmark": "work",
            "round": number,
            "values": {
                metric: (level(number) if callable(level) else level) * chance.lognormvariate(0, noise)
                for metric in first["manifest"]["benchmarks"]["work"]["metrics"]
            },
        }
        | more(platform, number)
        for number in range(1, first["request"]["stop"]["rounds"] + 1)
        for platform, level in levels.items()
        if level
    ]
    launches = [
        {"type": "launch", "case": sample["case"], "round": sample["round"], "facts": sample.pop("facts")}
        for sample in samples
        if "facts" in sample
    ]
    return [first, *launches, *samples, {"type": "end"}]


def all_beside(kind, platforms):
    """Return the options of a run in which every platform has that neighbour, and none runs alone."""
    cases = [{"name": name, "platform": name, "reference": "native", "neighbour": kind} for name in platforms]
    return {"neighbour": [kind], "cases": cases}


def read(entries):
    return tabulate(decode_journals(enumerate(entries, 1))[0])


def captured_run():
    """Return the entries of a real default run on two cores, without its launches and its readings of the host."""
    lines = Path(__file__).with_name("default-run").joinpath("journal.txt").read_text().splitlines()
    return list(map(json.loads, lines))


def page(entries, reference=None):
    results = read(entries).against(reference) if reference else read(entries)
    return Page(results)


def fail(entries, platform, rounds, cause="hung after 60 s"):
    """Return the entries with failures in place of the platform's samples of those rounds."""

    def replace(entry):
        if entry["type"] != "sample" or entry["case"] != platform or entry["round"] not in rounds:
            return entry
        where = {name: entry[name] for name in ("case", "benchmark", "round")}
        return {"type": "failure", **where, "metrics": list(entry["values"]), "cause": cause, "raw": ""}

    return list(map(replace, entries))


def save(folder, entries):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "journal.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return folder


def usage(seconds=3, **changes):
    series = {"host_cpu": 52, "platform_cpu": 50, "steal": 0, "iowait": 0, "host_memory": 900, "platform_memory": 40}
    series = {name: changes.pop(name, [value] * seconds) for name, value in series.items()}
    calm = {"joules": {}, "swapped_pages": 0, "throttled": {"heat": False}, "celsius": 50, "cost": 0.001}
    return {"usage": calm | {"seconds": seconds, "series": series | {"seconds": list(range(1, seconds + 1))}} | changes}
