"""Reads the log of an application's supervisor, for the parsers of applications."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from tare_runner.parsers import ParseError

LINE = re.compile(r"^(\d+\.\d{6}) (\w+) (\S+) ?(.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Event:
    time: float
    kind: str
    name: str
    text: str


@dataclass(frozen=True)
class Start:
    """One start of the application, and all that happened until the next."""

    events: list[Event]
    modules: dict[str, str]

    def first(self, kind: str, name: str | None = None) -> Event:
        found = next((event for event in self.events if event.kind == kind and name in (None, event.name)), None)
        if not found:
            raise ParseError(f"the log has no line '{kind}' for {name or 'the application'}")
        return found

    def lines(self, name: str, prefix: str) -> list[Event]:
        return [
            event
            for event in self.events
            if (event.kind, event.name) == ("out", name) and event.text.startswith(prefix)
        ]

    def spans(self) -> dict[str, tuple[float, float]]:
        """Return, by module, the time from the start of its first process until its last is ready."""
        found: dict[str, list[float]] = {}
        for part, module in self.modules.items():
            found.setdefault(module, []).extend(self.first(kind, part).time for kind in ("start", "ready"))
        return {module: (min(times), max(times)) for module, times in found.items()}

    def engine_span(self) -> tuple[float, float]:
        """Return when the engine began and ended. Attaching to containers that it made in one call is Tare's time."""
        created = [event for event in self.events if event.kind == "created"]
        return self.first("launch").time, (created[0] if created else self.first("go")).time

    def times(self) -> dict[str, float]:
        """Return the engine's time, the application's own, and both."""
        (launch, running), go = self.engine_span(), self.first("go").time
        ready = max(end for _, end in self.spans().values())
        return {"launch": running - launch, "start": ready - go, "total": ready - launch - (go - running)}

    def usage(self) -> list[tuple[float, float, float, float]]:
        """Return the time, CPU seconds, MiB and major faults of all containers together, every quarter second."""
        readings = [event for event in self.events if event.kind == "usage"]
        series: dict[str, list[list[float]]] = {}
        for event in readings:
            series.setdefault(event.name, []).append([event.time, *map(float, event.text.split())])
        began, found = self.first("go").time, []
        places = dict.fromkeys(series, 0)
        for step in range(1, int((readings[-1].time - began) * 4) + 2):
            moment, sums = min(began + step / 4, readings[-1].time), [0.0, 0.0, 0.0]
            for name, rows in series.items():
                while places[name] + 2 < len(rows) and rows[places[name] + 1][0] < moment:
                    places[name] += 1
                before, after = rows[places[name]], rows[min(places[name] + 1, len(rows) - 1)]
                share = min(1, max(0, (moment - before[0]) / (after[0] - before[0] or 1)))
                sums = [
                    total + old + share * (new - old)
                    for total, old, new in zip(sums, before[1:], after[1:], strict=True)
                ]
            found.append((moment, sums[0], sums[1] / 1024, sums[2]))
        return found

    def load(self, begin: float, end: float) -> dict[str, float]:
        """Return the mean CPU use in percent of a core, and the mean memory, between two times."""
        rows = [row for row in self.usage() if begin <= row[0] <= end]
        if len(rows) < 2:
            return {}
        # The time of a process that has ended is rounded down to ticks, so an idle application's total can fall.
        cpu = 100 * max(0, rows[-1][1] - rows[0][1]) / (rows[-1][0] - rows[0][0])
        return {"cpu": cpu, "memory": sum(row[2] for row in rows) / len(rows)}


def starts(text: str) -> dict[str, Start]:
    """Return each start, by the name that the application's steps give each."""
    if failed := re.search(r"^failed: (.*)", text, re.MULTILINE):
        raise ParseError(failed[1])
    events = sorted((Event(float(time), *rest) for time, *rest in LINE.findall(text)), key=lambda event: event.time)
    if (ends := sum(event.kind == "end" for event in events)) != 1:
        raise ParseError(
            f"the output holds {ends} runs; give one at a time" if ends else "the application did not finish"
        )
    modules = {event.name: event.text for event in events if event.kind == "part"}
    found: dict[str, Start] = {}
    for event in events:
        if event.kind == "launch":
            found[event.name] = Start([], modules)
        if found:
            found[next(reversed(found))].events.append(event)
    return found


def start_times(text: str) -> dict[str, float]:
    """Return the metrics of an application that starts as `first` and again as `rerun`."""
    metrics: dict[str, float] = {}
    for phase, start in starts(text).items():
        times = start.times() | {module: end - begin for module, (begin, end) in start.spans().items()}
        metrics |= {f"{name}_{phase}": value for name, value in times.items()}
    return metrics


def timeline(text: str) -> dict[str, Any]:
    """Return, for each start, when the engine and each module began and ended, and its CPU and memory over time."""
    found = {}
    for phase, start in starts(text).items():
        launch, go = start.first("launch"), start.first("go")
        spans = {"engine": start.engine_span()} | start.spans()
        usage = [(go.time, 0.0, 0.0, 0.0), *start.usage()]
        # A long run is thinned, since the journal holds this for each sample.
        usage = usage[:: 1 + len(usage) // 120]
        found[phase] = {
            "containers": int(launch.text),
            "major_faults": round(start.usage()[-1][3]),
            "spans": {name: [round(time - launch.time, 4) for time in span] for name, span in spans.items()},
            "usage": [
                [
                    round(new[0] - launch.time, 3),
                    round(100 * (new[1] - old[1]) / (new[0] - old[0]), 1),
                    round(new[2], 1),
                ]
                for old, new in pairwise(usage)
                if new[0] - old[0] > 0.1
            ],
        }
    return found
