"""Reads what Tare's own HTTP load printed. That program is instruments/http/http-load.c."""

import re
from dataclasses import dataclass

from tare_runner.load_tools import Count, read_own_load
from tare_runner.parsers import Metrics, ParseError, percentile

RANKS = {"p50": 50, "p90": 90, "p99": 99, "p999": 99.9}
# The generator is behind its schedule if its own delays are over this share of the latencies, and this many ms.
MOST_LAG_SHARE, UNSEEN_LAG = 0.25, 0.05
# A server is overloaded if the rate is above what it sustains by this share.
LEAST_OVERLOAD = 0.01
WARNINGS = {
    "overload": "the server fell ever further behind the rate, so its latencies grow with --duration",
    "behind": "the load generator could not keep its own schedule, and its delays count as latency. Give it a free CPU",
    "held_back": "requests waited for a free connection, and that counts as latency. --connections allows more",
    "resent": "the server closed connections without an answer, and those requests were sent again",
    "redialled": "the server's queue of new connections was full. Real clients would have waited a second for that",
}
# With fewer answers than each number, these percentiles are the slowest answer.
LEAST_ANSWERS = {100: "p99 and p999 are", 1000: "p999 is"}


def read_histogram(name: str, output: str) -> list[tuple[float, int]]:
    """Return each time in milliseconds, with how often it occurred."""
    pairs = re.findall(rf"^{name}: (\S+) (\d+)$", output, re.MULTILINE)
    return sorted((float(microseconds) / 1000, int(count)) for microseconds, count in pairs)


@dataclass(frozen=True)
class HttpReport:
    count: Count
    # The numbers of its first line, by name.
    totals: dict[str, float]
    # Of the requests that were answered well; and how late the generator was for each that was due.
    latencies: list[tuple[float, int]]
    lags: list[tuple[float, int]]

    @classmethod
    def find(cls, output: str) -> "HttpReport | None":
        if not (line := re.search(r"^tare-http: (.*)", output, re.MULTILINE)):
            return None
        totals = {name: float(value) for name, value in re.findall(r"(\w+)=(\S+)", line[1])}
        return cls(read_own_load(output), totals, read_histogram("latency", output), read_histogram("lag", output))

    def measure(self) -> Metrics:
        if not (self.latencies and (total := self.count.total)):
            raise ParseError("no request was answered")
        rates = {
            "throughput": (total - self.count.failed) / self.totals["seconds"],
            "errors": 100 * self.count.failed / total,
        }
        return rates | {name: percentile(self.latencies, rank) for name, rank in RANKS.items()}

    @property
    def is_behind(self) -> bool:
        if not (self.lags and self.latencies):
            return False
        limits = {rank: max(UNSEEN_LAG, MOST_LAG_SHARE * percentile(self.latencies, rank)) for rank in (50, 90, 99)}
        return any(percentile(self.lags, rank) > limit for rank, limit in limits.items())

    @property
    def is_overloaded(self) -> bool:
        return self.totals.get("overload", 0) > LEAST_OVERLOAD

    def list_warnings(self) -> list[str]:
        found = self.totals | {"behind": self.is_behind, "overload": self.is_overloaded}
        warnings = [text for name, text in WARNINGS.items() if found[name]]
        answers = sum(count for _, count in self.latencies)
        for least, tails in LEAST_ANSWERS.items():
            if 0 < answers < least:
                advice = "The true tail may be longer, so give a longer --duration"
                return [
                    *warnings,
                    f"a load had fewer than {least:,} answers, so its {tails} only the slowest. {advice}",
                ]
        return warnings
