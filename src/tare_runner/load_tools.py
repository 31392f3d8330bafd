"""Counts the requests and the failures in the output of the common load generators. Each is known by its report."""

import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

# h2load's clients average this many times their share of its rate only if some of them ended early.
EARLY_END_FACTOR = 1.2
# Beside latencies of this many seconds wrk's own work is small, so at least this share of its clients is being served.
LEAST_TELLING_LATENCY, LEAST_SERVED = 0.005, 0.4


@dataclass(frozen=True)
class Count:
    # All the requests, with those that failed. It is None if the output does not say.
    total: int | None = 0
    # How many failed in each way.
    failures: Counter[str] = field(default_factory=Counter)
    # Why there may have been more failures than these.
    doubt: str = ""
    # The error at which the generator gave up, so that no share of errors can excuse it.
    abort: str = ""

    @property
    def failed(self) -> int:
        return self.failures.total() if self.total is None else min(self.failures.total(), self.total)

    def __add__(self, other: "Count") -> "Count":
        total = None if self.total is None or other.total is None else self.total + other.total
        return Count(total, self.failures + other.failures, self.doubt or other.doubt, self.abort or other.abort)


def add_up(pattern: str, output: str) -> int:
    """Return the sum of the number that a pattern finds. A load may run its tool several times."""
    return sum(map(int, re.findall(pattern, output, re.MULTILINE)))


def find_line(pattern: str, output: str) -> str:
    return found[0][:200] if (found := re.search(pattern, output, re.MULTILINE)) else ""


def count_statuses(pairs: list[tuple[str, str]]) -> Count:
    """Each pair is an HTTP status, or 0 for no answer, and how often it came."""
    failures = Counter[str]()
    for status, count in pairs:
        if not 0 < int(status) < 400:
            failures[f"had status {status}" if int(status) else "had no answer"] += int(count)
    return Count(sum(int(count) for _, count in pairs), failures)


def count_starved_connections(output: str) -> int:
    """wrk says nothing of a request that is never answered, and its latencies are then those of the lucky clients.

    Each connection always has one request open, so by Little's law the rate times the mean latency is their number.
    """
    pattern = (
        r"threads and (\d+) connections\n +Thread Stats.*\n +Latency +([\d.]+)(ms|s) (?s:.*?)^Requests/sec: +([\d.]+)"
    )
    starved = 0
    for connections, latency, unit, rate in re.findall(pattern, output, re.MULTILINE):
        seconds = float(latency) / (1000 if unit == "ms" else 1)
        if seconds >= LEAST_TELLING_LATENCY and (served := float(rate) * seconds) < LEAST_SERVED * int(connections):
            starved += int(connections) - math.ceil(served)
    return starved


def read_wrk(output: str) -> Count:
    answered = add_up(r"^ +(\d+) requests in ", output)
    errors = {
        kind: add_up(rf"^ +Socket errors:.* {kind} (\d+)", output) for kind in ("connect", "read", "write", "timeout")
    }
    doubt = ""
    # An answer that ends by closing its connection counts both as a request and as an error of reading.
    if answered and errors["read"] == answered:
        errors["read"], doubt = 0, "wrk counts a read error for each answer, as it does if each closes its connection"
    failures = Counter({f"had a {kind} error": count for kind, count in errors.items()})
    failures["had a status of 400 or more"] = add_up(r"^ +Non-2xx or 3xx responses: (\d+)", output)
    failures["had no answer by the end"] = waiting = count_starved_connections(output)
    # A request that timed out is among those that were answered.
    return Count(answered + errors["connect"] + errors["read"] + errors["write"] + waiting, failures, doubt)


def read_ab(output: str) -> Count:
    return sum(map(read_one_run_of_ab, re.split(r"^(?=Document Length:)", output, flags=re.MULTILINE)), Count())


def read_one_run_of_ab(output: str) -> Count:
    """ab calls each answer of another length than the first a failure. A closed connection is one of no length."""
    total, differing = add_up(r"^Complete requests: +(\d+)", output), add_up(r"^ +\(Connect:.* Length: (\d+)", output)
    first_bytes, body_bytes = (
        add_up(rf"^{name}: +(\d+) bytes", output) for name in ("Document Length", "HTML transferred")
    )
    empty, doubt = 0, ""
    if not add_up(r"^Total transferred: +(\d+)", output):
        empty = total
    elif differing and not first_bytes:
        empty = total - differing
    elif body_bytes == first_bytes * (total - differing):
        empty = differing
    elif differing:
        doubt = "the answers differ in length, and ab cannot tell that from a connection that was dropped"
    # One connection that is reset counts under each of these.
    broken = max(add_up(rf"^ +\(Connect:.* {kind}: (\d+)", output) for kind in ("Receive", "Exceptions"))
    unsent = add_up(r"^ +\(Connect: (\d+)", output) + add_up(r"^Write errors: +(\d+)", output)
    refused = add_up(r"^Non-2xx responses: +(\d+)", output)
    return Count(
        total, Counter({"had no answer": max(empty, broken) + unsent, "had a status other than 2xx": refused}), doubt
    )


def read_hey(output: str) -> Count:
    statuses = re.findall(r"^ +\[(\d+)\]\t(\d+) responses$", output, re.MULTILINE)
    errors = re.findall(r"^ +\[(\d+)\]\t(?!\d+ responses$)", output, re.MULTILINE)
    return count_statuses([*statuses, *(("0", count) for count in errors)])


def read_hey_csv(output: str) -> Count:
    count = count_statuses(
        [(status, "1") for status in re.findall(r"^(?:[\d.]+,){6}(\d+),[\d.]+$", output, re.MULTILINE)]
    )
    return Count(count.total, count.failures, "hey's CSV leaves out the requests that had no answer")


def read_h2load(output: str) -> Count:
    succeeded, failed, errored = (
        add_up(rf"^requests: .* (\d+) {word}", output) for word in ("succeeded", "failed", "errored")
    )
    failures = Counter({"had a status of 400 or more": failed - errored, "had no answer": errored})
    # With --duration, a client that loses its connection ends with no failure. Its own rate is of its shorter life.
    clients = add_up(r"(\d+) total client\(s\)\. Timing-based", output)
    rates = re.search(r"^finished in \S+, ([\d.]+) req/s(?s:.*?)^req/s +: +\S+ +\S+ +([\d.]+)", output, re.MULTILINE)
    is_one_run = output.count("\nfinished in ") == 1
    has_lost = is_one_run and rates and clients * float(rates[2]) > EARLY_END_FACTOR * float(rates[1])
    abort = "h2load lost connections, and went on without them" if has_lost else ""
    return Count(succeeded + failed, failures, abort=abort)


def read_k6_rate(name: str, output: str) -> tuple[int, int]:
    """Return how often one of k6's rates was true, and of how many. Older versions print the true and the false."""
    lines = re.findall(rf"^[ ✓✗]*{name}\.+: [\d.]+% +(?:(\d+) +out of (\d+)|✓ (\d+) +✗ (\d+))", output, re.MULTILINE)
    pairs = [(int(true), int(of)) if of else (int(yes), int(yes) + int(no)) for true, of, yes, no in lines]
    return sum(true for true, _ in pairs), sum(total for _, total in pairs)


def read_k6(output: str) -> Count:
    failed, requests = read_k6_rate("http_req_failed", output)
    passed, checks = read_k6_rate("checks(?:_succeeded)?", output)
    exceptions = len(re.findall(r"^(?:time=\S+ level=error|ERRO\[).*source=stacktrace", output, re.MULTILINE))
    counts = [
        Count(requests, Counter({"had no answer or an unexpected status": failed})),
        Count(checks, Counter({"failed a check": checks - passed})),
        Count(add_up(r"^[ ✓✗]*iterations\.+: (\d+)", output), Counter({"threw an exception": exceptions})),
    ]
    # One bad answer may show in all three, so only the worst counts.
    return max(counts, key=lambda count: count.failed / count.total if count.total else -1)


def read_vegeta(output: str) -> Count:
    lists = re.findall(r'^Status Codes +\[code:count\](.*)|"status_codes": ?\{([^}]*)', output, re.MULTILINE)
    return count_statuses(re.findall(r'(\d+)"?: ?(\d+)', " ".join(text + json for text, json in lists)))


def read_redis_benchmark(output: str) -> Count:
    """It stops at its first error. Only its long report has the number of requests."""
    error = find_line(
        r"^(?:Error from server|Error writing to the server|Error: |Could not connect to Redis).*", output
    )
    return Count(add_up(r"^ +(\d+) requests completed in ", output) or None, abort=error)


def read_pgbench(output: str) -> Count:
    failures = Counter(
        {
            "met a conflict or a deadlock": add_up(r"^number of failed transactions: (\d+)", output),
            "were skipped as too late": add_up(r"^number of transactions skipped: (\d+)", output),
        }
    )
    done = add_up(r"^number of transactions actually processed: (\d+)", output)
    return Count(done + failures.total(), failures, abort=find_line(r"client \d+ (?:script \d+ )?aborted.*", output))


# By tool, a line that only its report has, and the function that reads that report.
def read_own_load(output: str) -> Count:
    return count_statuses(re.findall(r"^status: (\d+) (\d+)$", output, re.MULTILINE))


TOOLS: dict[str, tuple[str, Callable[[str], Count]]] = {
    "Tare's own": (r"^tare-http: ", read_own_load),
    "wrk": (r"^ +\d+ requests in .*\n(?:.*\n){0,2}Requests/sec:", read_wrk),
    "ab": (r"^Complete requests: .*\n(?:.*\n){1,5}Total transferred:", read_ab),
    "hey": (r"^Status code distribution:", read_hey),
    "hey -o csv": (r"^response-time,DNS\+dialup,.*,status-code,offset$", read_hey_csv),
    "h2load": (r"^requests: \d+ total, .* errored", read_h2load),
    "k6": (r"^[ ✓✗]*(?:http_req_failed|checks|checks_succeeded)\.+: ", read_k6),
    "vegeta": (r'^Status Codes +\[code:count\]|"success": ?[\d.e-]+,\s*"status_codes":', read_vegeta),
    "redis-benchmark": (
        r'^"test","rps"|^ +\d+ requests completed in |: [\d.]+ requests per second, p50=|^Error from server',
        read_redis_benchmark,
    ),
    "pgbench": (r"^number of transactions actually processed: ", read_pgbench),
}


def count_by_known_tools(output: str) -> Count | None:
    """Return None if the output holds the report of no tool that is known."""
    counts = [read(output) for sign, read in TOOLS.values() if re.search(sign, output, re.MULTILINE)]
    return sum(counts, Count()) if counts else None
