"""Adds up what `perf script` prints, into seconds by stack."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from tare_model.explain_entries import QUEUED, RUNNING, WAITING

FIELDS = "comm,tid,time,period,event,ip,sym,dso"
HEAD = re.compile(r"\s*(.*?) +(\d+) +(\d+\.\d+): +(?:PERF_RECORD_SWITCH (IN|OUT preempt|OUT)|(\d+) +([\w-]+))")
FRAME = re.compile(r"\t *[0-9a-f]+ (.*) \((.*)\)")
# Every wait ends in these, so they tell none from another.
SCHEDULER = re.compile(r"_*(io_)?schedule(_timeout|_hrtimeout\w*|_preempt_disabled)?|_*perf_\w+")
# A parent's wait would count its child's time again.
WAITS_FOR_CHILD = {"do_wait", "wait_for_vfork_done", "kernel_clone", "sigsuspend"}
MOST_STACKS = 400


@dataclass
class Event:
    program: str
    thread: int
    time: float
    # The name of a sample's event, or IN, OUT or OUT preempt.
    kind: str
    period: int
    # Outermost first.
    functions: list[str] = field(default_factory=list)


def name_frame(symbol: str, file: str) -> str:
    """A function with no symbol goes by its file. The compiler's copies of one function go by its name."""
    if symbol == "[unknown]":
        return "" if file == "[unknown]" else f"[{posixpath.basename(file).strip('[]')}]"
    return re.sub(r"\.(isra|part|constprop|cold|llvm)\b.*", "", symbol).replace(";", ",")[:100]


def read_events(text: str) -> Iterator[Event]:
    event = None
    for line in text.splitlines():
        if event and (frame := FRAME.fullmatch(line)):
            if (name := name_frame(frame[1], frame[2])) and event.functions[:1] != [name]:
                event.functions.insert(0, name)
        elif head := HEAD.match(line):
            yield from filter(None, [event])
            event = Event(
                head[1].replace(";", ","), int(head[2]), float(head[3]), head[4] or head[6], int(head[5] or 0)
            )
    yield from filter(None, [event])


def add_up_stacks(text: str, earlier_threads: Collection[int]) -> dict[str, float]:
    """The threads that were there before the run are an engine's or a server's, and their waits are mostly idleness."""
    seconds: dict[tuple[str, ...], float] = defaultdict(float)
    last_functions: dict[int, list[str]] = {}
    away: dict[int, tuple[float, tuple[str, ...]]] = {}
    for event in read_events(text):
        if event.kind == "cpu-clock":
            seconds[(RUNNING, event.program, *event.functions)] += event.period / 1e9
        elif event.thread in earlier_threads:
            continue
        elif event.kind == "context-switches":
            last_functions[event.thread] = [name for name in event.functions if not SCHEDULER.fullmatch(name)]
        elif event.kind == "IN" and event.thread in away:
            since, stack = away.pop(event.thread)
            seconds[stack] += event.time - since
        elif event.kind == "OUT preempt":
            away[event.thread] = event.time, (QUEUED, event.program)
        elif event.kind == "OUT" and WAITS_FOR_CHILD.isdisjoint(functions := last_functions.pop(event.thread, [])):
            away[event.thread] = event.time, (WAITING, event.program, *functions)
    return shorten_stacks(seconds)


def shorten_stacks(seconds: dict[tuple[str, ...], float]) -> dict[str, float]:
    """Cut the lightest stacks back to their callers until few are left. No time is lost by that."""
    seconds = dict(seconds)
    while len(seconds) > MOST_STACKS and (
        deep := sorted((each for each in seconds if each[2:]), key=seconds.__getitem__)
    ):
        for stack in deep[: len(seconds) - MOST_STACKS]:
            seconds[stack[:-1]] = seconds.get(stack[:-1], 0) + seconds.pop(stack)
    return {";".join(stack): round(time, 6) for stack, time in seconds.items()}
