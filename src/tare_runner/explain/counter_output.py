"""Reads what instruments/counting/count.c prints after a command's own output."""

import json
import re

from tare_model.explain_entries import SystemCall

MARK = "\ntare-count: "
# The journal keeps this many, which take the most time.
MOST_CALLS = 20


class NotCounted(Exception):
    """Its text is the reason."""


def split_output(output: str) -> tuple[str, str]:
    """Return the command's own output, and the counter's."""
    own, mark, counted = output.rpartition(MARK)
    if not mark:
        raise NotCounted("the counter printed nothing")
    return own, counted


def parse_usage(text: str) -> dict[str, float]:
    try:
        counters = {name: float(value) for name, value in json.loads(text.partition("\n")[0]).items()}
    except ValueError:
        raise NotCounted("a process that was left running wrote into the counter's output") from None
    # No program starts without a fault, so a kernel that shows none only pretends to count.
    if not counters["minor_faults"]:
        raise NotCounted("the platform's kernel keeps no counters")
    # A sum over a server's processes falls if one of them has ended.
    return {name: value for name, value in counters.items() if value >= 0}


def parse_trace(text: str) -> tuple[list[SystemCall], bool]:
    """Return the calls that took the most time, and whether the whole run was traced."""
    extent, _, summary = text.partition("\n")
    refusal = re.search(r"attach: .*: (.*)", summary)
    if refusal and refusal[1] != "No such process":
        raise NotCounted(f"strace could not attach to every process: {refusal[1]}")
    # A program of another architecture gets a second table.
    calls: dict[str, SystemCall] = {}
    for name, count, seconds in re.findall(r"^(\w+) +(\d+) +(\d+\.\d+)$", summary, re.MULTILINE):
        earlier = calls.get(name, SystemCall(name, 0, 0))
        calls[name] = SystemCall(name, earlier.calls + int(count), earlier.seconds + float(seconds))
    calls.pop("total", None)
    if extent == "refused" or not calls:
        raise NotCounted("strace could not follow the command on this platform")
    return sorted(calls.values(), key=lambda call: -call.seconds)[:MOST_CALLS], extent == "whole"
