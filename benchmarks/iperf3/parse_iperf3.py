"""iperf3's JSON, whole or as the records of --json-stream."""

import re
from typing import Any

from tare_runner.parsers import Metrics, ParseError, json_objects, quote_warnings

# The least time that Linux waits before it sends a TCP segment again.
RESENDING_SECONDS = 0.2


def read_report(text: str) -> dict[str, Any]:
    objects = json_objects(text)
    records = [(record["event"], record["data"]) for record in objects if "event" in record]
    runs = sum(event == "start" for event, _ in records) if records else len(objects)
    if runs > 1:
        raise ParseError(f"the output holds {runs} runs; give one at a time")
    return dict(records) if records else objects[0]


def read_received_rate(received: dict[str, Any], sent: dict[str, Any]) -> float:
    """Return the receiver's rate, unless its clock ran on while nothing was being sent.

    The message that stops that clock goes by TCP, through the queue that a UDP test floods. If it is dropped, a test
    of one second reads a sixth low. A long test is left as it is printed, since a real link's queue may be that deep.
    """
    late = received["seconds"] - sent["seconds"]
    if received.get("lost_percent") and sent["bytes"] and late >= max(RESENDING_SECONDS, sent["seconds"] / 10):
        return float(8 * received["bytes"] / sent["seconds"])
    return float(received["bits_per_second"])


def read_direction(end: dict[str, Any], suffix: str, is_server: bool) -> Metrics:
    received, sent = end[f"sum_received{suffix}"], end[f"sum_sent{suffix}"]
    metrics = {}
    # The server prints zeros for the client's side, which it is not told.
    if received["bytes"] or not is_server:
        # Only UDP, which counts its losses, can truly deliver nothing.
        if not received["bytes"] and not received.get("lost_percent"):
            raise ParseError("iperf3 has no count of what was received")
        metrics["received"] = read_received_rate(received, sent)
        metrics |= {name: received[name] for name in ("jitter_ms", "lost_percent") if name in received}
    if sent["bytes"] or not is_server:
        metrics["sent"] = sent["bits_per_second"]
        metrics |= {name: sent[name] for name in ("retransmits",) if name in sent}
    return metrics


def parse(text: str) -> Metrics:
    # Some errors come as a line of text, after JSON that looks whole.
    if failed := re.search(r"^iperf3: ((?:error|interrupt|the \w+ has terminated).*)", text, re.MULTILINE):
        raise ParseError(f"iperf3 failed: {failed[1]}")
    report = read_report(text)
    # Before 3.14 this is the only sign of failure: the exit status is 0.
    if "error" in report:
        raise ParseError(f"iperf3 failed: {report['error']}")
    if not (end := report.get("end")):
        raise ParseError("iperf3's output has no results: the test did not reach its end")
    if "sum_received" not in end:
        raise ParseError("iperf3 did not print what was received. For UDP that takes version 3.11 or later")
    if text.partition('"server_output_json"')[0].count('"sum_received"') > 1 and '"event"' not in text:
        raise ParseError("this iperf3 gives both directions of --bidir the same names; use a later version")
    is_server = "accepted_connection" in report.get("start", {})
    metrics = read_direction(end, "", is_server)
    # In a slice the sender pauses. Its own clock stands still meanwhile, and the receiver's does not.
    if "tare-clock:" in text and "tare-pauses: none" not in text:
        metrics["received"] = 8 * end["sum_received"]["bytes"] / end["sum_sent"]["seconds"]
    if "sum_received_bidir_reverse" in end:
        reverse = read_direction(end, "_bidir_reverse", is_server)
        metrics |= {f"reverse_{name}": value for name, value in reverse.items()}
    return metrics


def warnings(text: str) -> list[str]:
    found = quote_warnings("iperf3", r"^(?:warning|WARNING): +(.*)", text)
    if "accepted_connection" in read_report(text).get("start", {}):
        found.append("this is the server's output, which lacks the client's side of the transfer")
    return found
