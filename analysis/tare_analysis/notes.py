"""What a reader must know about a run before trusting its figures."""

from collections.abc import Iterator

import pandas as pd

from tare_analysis.intervals import Verdict, outliers
from tare_analysis.results import Results
from tare_analysis.summary import KEY
from tare_runner.plan import BASELINE, CONTROL


def warnings(results: Results, summary: pd.DataFrame) -> Iterator[str]:
    if not results.finished:
        yield "This run is unfinished. `tare resume` completes it."
    if emulated := [platform for platform in results.request["platforms"] if results.emulated(platform)]:
        yield f"The figures of {', '.join(emulated)} are emulated. They are not hardware performance."
    if results.header["machine"]["virtual"] and not results.emulated(BASELINE):
        yield "This machine is itself a virtual machine, so native is not bare metal."
    if results.request["scale"] == "smoke":
        yield "Smoke scale only shows that things work. Its figures are too short to compare."
    if results.request["rounds"] < 2:
        yield "One round gives no interval. Use --rounds."
    if any(entry.get("other_runs") for entry in results.entries):
        yield "Another run of Tare was using this machine when this one started."
    kinds = [entry["type"] for entry in results.entries]
    if "resume" in kinds and "sample" in kinds[kinds.index("resume") :]:
        yield "This run was resumed, so a round may pair values taken far apart."
    if results.problems["cause"].str.startswith("hung").any():
        yield "If a tool was only slow, `tare resume` with a longer --timeout tries it again."
    control = summary[(summary["platform"] == CONTROL) & summary["relative"].notna()]
    if far := (~control["relative"].between(90, 110)).sum():
        yield f"This run is noisy: native is over 10% from itself in {far} of {len(control)} metrics. Add rounds."
    if differing := control["verdict"].isin([Verdict.SLOWER, Verdict.FASTER]).sum():
        yield f"Native differs from itself in {differing} of {len(control)} metrics. By chance, 1 in 20 does."


def problems(results: Results) -> Iterator[str]:
    """Each cause once, with where it applied."""
    for (status, cause, remedy), rows in results.problems.groupby(["status", "cause", "remedy"], sort=False):
        platforms, benchmarks = (", ".join(rows[column].unique()) for column in ("platform", "benchmark"))
        if status == Verdict.SKIPPED and rows["benchmark"].nunique() == len(results.request["benchmarks"]):
            yield f"skipped {platforms}: {cause}. {remedy}"
        elif status == Verdict.SKIPPED:
            yield f"skipped {benchmarks} on {platforms}: {cause}. {remedy}"
        else:
            rounds = ", ".join(map(str, sorted(set(rows["round"]))))
            yield f"failed {benchmarks} on {platforms}, round {rounds}: {cause}"


def flagged(results: Results) -> pd.DataFrame:
    """The samples far from their fellows. They stay in every figure."""
    far = [rows[outliers(rows["value"].to_numpy())] for _, rows in results.samples.groupby(KEY, sort=False)]
    return pd.concat(far) if far else results.samples


def facts(results: Results) -> dict[str, dict[str, str]]:
    """By fact, then platform. A fact that changed between launches lists each value."""
    seen: dict[str, dict[str, dict[str, None]]] = {}
    for entry in results.entries:
        for name, value in entry.get("facts", {}).items():
            seen.setdefault(name, {}).setdefault(entry["platform"], {})[value] = None
    return {name: {platform: " / ".join(values) for platform, values in row.items()} for name, row in seen.items()}
