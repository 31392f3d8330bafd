"""Judges the loads of one case's round together. Work that failed is no work."""

from dataclasses import replace

from tare_model.benchmark import Patterns
from tare_model.sizing import is_mostly
from tare_runner.load_tools import Count, count_by_known_tools
from tare_runner.measure import Trial
from tare_runner.parsers import ParseError, normalize
from tare_runner.scoring import Measurement
from tare_runner.stopwatch import Timed


def count_requests(output: str, patterns: Patterns | None) -> Count:
    try:
        timed = Timed.read(output)
    except ParseError:
        # The load has failed already, and its report may say why.
        count = count_by_known_tools(output)
        return count if count and (count.failed or count.abort) else Count(None)
    return timed.count_requests(patterns) or Count(None)


def describe_failures(count: Count, max_errors: float) -> str:
    """Return why these requests fail their round, or nothing if they do not."""
    if count.abort:
        return f"the load was cut short: {count.abort}"
    ways = ", ".join(f"{number:,} {way}" for way, number in count.failures.most_common(3))
    if count.total is None:
        if not count.failed:
            return ""
        advice = ". --max-errors needs the number of all requests, from --requests or load.requests"
        return f"requests failed: {ways}{advice if max_errors else ''}"
    share = 100 * count.failed / count.total if count.total else 0
    # Rounding must not turn exactly the allowed share into more.
    if share <= max_errors * (1 + 1e-9):
        return ""
    allowed = f", and {max_errors:g}% may" if max_errors else ""
    return f"{count.failed:,} of {count.total:,} requests failed ({share:.3g}%{allowed}): {ways}"


def judge_loads(result: Measurement, trial: Trial, max_errors: float) -> Measurement:
    """Fail the round if too many requests did, and otherwise record whether the generator or the server fell behind."""
    if not result.completed:
        return result
    texts = list(map(normalize, trial.outputs))
    try:
        counts = [count_requests(text, trial.benchmark.definition.patterns) for text in texts]
        cause = describe_failures(sum(counts, Count()), max_errors)
        if not cause and any(count.total == 0 for count in counts):
            cause = "no request of a load was answered"
        if not cause and result.values:
            loads = list(map(Timed.read, texts))
            marks = {
                "saturated": any(each.is_saturated for each in loads),
                "overloaded": is_mostly([each.is_overloaded for each in loads]),
            }
            return replace(result, extras=result.extras | marks)
    except ParseError as error:
        cause = str(error)
    return replace(result, values={}, extras={}, cause=cause) if cause else result
