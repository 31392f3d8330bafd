"""Tabulates what the pass of counting saw, for each unit of work."""

from collections.abc import Iterator, Sequence

from tare_analysis.numerals import amount
from tare_analysis.report.sections.section import Block
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.units import is_speed, quantity
from tare_analysis.wording import join_with_and
from tare_model.benchmark import Better
from tare_model.explain_entries import Counts

OF_PROCESSES = {
    "user": "User time",
    "system": "System time",
    "voluntary_switches": "Context switches, to wait",
    "forced_switches": "Context switches, forced",
    "minor_faults": "Page faults, minor",
    "major_faults": "Page faults, major",
    "blocks_read": "Blocks of 512 bytes read",
    "blocks_written": "Blocks of 512 bytes written",
    "packets_received": "Packets received",
    "packets_sent": "Packets sent",
}
OF_MACHINE = {"disk_requests": "Disk requests", "cycles": "Cycles", "vm_exits": "VM exits", "joules": "Joules"}
GROUPS = {"processes": "The counters of its processes", "system_calls": "System calls"}
MOST_CALLS = 6
INTRODUCTION = (
    "These were counted after all timing, in a few runs of their own, so they have no intervals. A counter of the "
    "whole machine includes other programs' work."
)


def title_of(counter: str) -> str:
    name, _, meter = counter.partition(" ")
    if name in OF_MACHINE:
        return f"{OF_MACHINE[name]}, {meter or 'whole machine'}"
    return (OF_PROCESSES | GROUPS).get(name, name)


def find_rate(results: Results, columns: Sequence[Counts]) -> str | None:
    """Return a metric that says how much work each platform did in its fixed time."""
    for name, metric in results.definition(columns[0].benchmark).metrics.items():
        is_rate = metric.better == Better.HIGHER and is_speed(metric.unit)
        if is_rate and columns[0].runs and all(name in counts.values for counts in columns if counts.runs):
            return name
    return None


def format_counter(name: str, counts: Counts, scale: float) -> str:
    if name not in counts.counters:
        return "not counted"
    value = counts.counters[name] * scale
    return quantity(value, "s") if name in ("user", "system") and value else amount(value)


def tabulate_counters(results: Results, columns: Sequence[Counts]) -> Table:
    rate = find_rate(results, columns) if columns[0].is_timed else None
    scales = [columns[0].values[rate] / counts.values[rate] if rate and counts.runs else 1 for counts in columns]
    found = dict.fromkeys(name for counts in columns for name in counts.counters)
    rows = [
        [title_of(name), *(format_counter(name, *pair) for pair in zip(columns, scales, strict=True))]
        for name in [
            *(name for name in OF_PROCESSES if name in found),
            *(name for name in found if name not in OF_PROCESSES),
        ]
    ]
    unit = f"For the work of one run on {columns[0].case}" if rate else "For one run"
    if columns[0].is_timed and not rate:
        unit += " of a fixed time"
    headings = [unit, *(results.case_title(counts.case) for counts in columns)]
    return Table(f"evidence {columns[0].benchmark}", headings, "l" + "r" * len(columns), rows)


def format_call(name: str, counts: Counts) -> str:
    if not counts.system_calls:
        return "not counted"
    call = next((call for call in counts.system_calls if call.name == name), None)
    return f"{call.calls:,} \N{MULTIPLICATION SIGN} {quantity(call.seconds / call.calls, 's', 2)}" if call else "little"


def tabulate_calls(results: Results, columns: Sequence[Counts]) -> Table:
    calls = sorted((call for counts in columns for call in counts.system_calls), key=lambda call: -call.seconds)
    names = list(dict.fromkeys(call.name for call in calls))[:MOST_CALLS]
    rows = [[name, *(format_call(name, counts) for counts in columns)] for name in names]
    notes = ["The time of a call includes its waiting, and what strace adds to it."]
    if cut := [counts for counts in columns if counts.traced_seconds]:
        where = join_with_and([counts.case for counts in cut])
        notes.append(
            f"On {where}, only the first {cut[0].traced_seconds:g} s were traced, so the calls are of less than a run."
        )
    if columns[0].is_timed:
        notes.append("The tool runs for a fixed time, so its calls are not of equal work.")
    headings = ["System calls in one run", *(results.case_title(counts.case) for counts in columns)]
    return Table(f"system calls {columns[0].benchmark}", headings, "l" + "r" * len(columns), rows, notes)


def list_gaps(counts: Counts) -> dict[str, str]:
    lacking = [name for name in OF_PROCESSES if name not in counts.counters and "processes" not in counts.uncounted]
    return counts.uncounted | dict.fromkeys(lacking, "a server's processes do not show it in full")


def describe_gaps(columns: Sequence[Counts]) -> Iterator[str]:
    places: dict[tuple[str, str], list[str]] = {}
    for counts in columns:
        for name, reason in list_gaps(counts).items():
            places.setdefault((title_of(name).removesuffix(", whole machine"), reason), []).append(counts.case)
    for (title, reason), platforms in places.items():
        where = "" if len(platforms) == len(columns) else f" on {join_with_and(platforms)}"
        yield f"{title}{where}: {reason.rstrip('.')}."


def build_block(results: Results, columns: Sequence[Counts]) -> Block:
    tables = [table for table in (tabulate_counters(results, columns), tabulate_calls(results, columns)) if table.rows]
    gaps = list(describe_gaps(columns))
    sentences = [
        INTRODUCTION,
        *(note for table in tables for note in table.notes),
        *(["Not counted:", *gaps] if gaps else []),
    ]
    return Block(f"Evidence: {results.title(columns[0].benchmark)}", " ".join(sentences), tables=tables)
