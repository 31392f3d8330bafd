"""iperf3's JSON, from the client."""

from tare_runner.parsers import Metrics, ParseError, json_object


def parse(text: str) -> Metrics:
    result = json_object(text)
    # Before 3.14 this is the only sign of failure: the exit status is 0.
    if "error" in result:
        raise ParseError(f"iperf3 failed: {result['error']}")
    end = result["end"]
    if "sum_received" not in end:
        raise ParseError("iperf3 did not print what was received. For UDP that takes version 3.11 or later")
    metrics = {"received": end["sum_received"]["bits_per_second"], "sent": end["sum_sent"]["bits_per_second"]}
    if "retransmits" in end["sum_sent"]:
        metrics["retransmits"] = end["sum_sent"]["retransmits"]
    return metrics | {
        name: end["sum_received"][name] for name in ("jitter_ms", "lost_percent") if name in end["sum_received"]
    }
