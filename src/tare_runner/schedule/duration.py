"""Foresees how long a run takes: for its plan, and again once the user's workload has had its first try."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.parsing import format_duration
from tare_model.plan import splitting_seconds, starting_seconds
from tare_model.request import Request
from tare_model.sizing import LAUNCHES_OF_SEARCH
from tare_model.switches import list_explained
from tare_runner.schedule.rounds import LEAST_SETTLING_ROUNDS
from tare_runner.schedule.tally import LAUNCH, Cell
from tare_runner.schedule.turns import LONG_TURN

# That of Tare's own HTTP load, and the time that a small server takes to start and to stop.
WARM_UP_SECONDS, SERVER_SECONDS = 1, 0.5
# A remedy's fresh rounds have three cases. A neighbour's have two, and one for each of about three limits.
CASES_OF_REMEDY, CASES_OF_LIMITS = 3, 5
# The survey, the counts and the profiles of an explanation take about this many launches for each platform.
SIDE_LAUNCHES = 5
# Two durations are given as one if the longer is at most this many times the shorter.
SIMILAR = 4 / 3


@dataclass(frozen=True)
class Duration:
    least: float
    most: float

    def __str__(self) -> str:
        least, most = format_duration(self.least), format_duration(self.most)
        if least == most or self.most <= SIMILAR * self.least:
            return f"about {most}"
        return f"{least} to {most}"


def price_cell(request: Request, case: Case, paced: ScaledBenchmark, engines: Mapping[str, Engine]) -> float:
    """Return how long a case should take over a benchmark in one round, with the runs that are not scored."""
    seconds, workload = paced.round_seconds + splitting_seconds(case.platform), request.workloads.get(case.workload)
    if paced.turns and case.has_quota(engines):
        seconds = max(LONG_TURN, paced.seconds) + (0 if paced.definition.is_service else paced.seconds)
    if workload and workload.service:
        warm_up = WARM_UP_SECONDS if workload.service.is_http else paced.seconds
        return seconds + SERVER_SECONDS + (warm_up if workload.service.warm_up else 0)
    return seconds + (paced.seconds if paced.is_warm else 0)


def price_round(
    request: Request, work: Sequence[tuple[Case, Sequence[ScaledBenchmark]]], engines: Mapping[str, Engine]
) -> dict[Cell, float]:
    """Return the seconds of each cell, and of each launch."""
    prices = {}
    for case, benchmarks in work:
        prices[case.name, LAUNCH] = starting_seconds(case.platform, engines)
        prices |= {(case.name, each.name): price_cell(request, case, each, engines) for each in benchmarks}
    return prices


def count_later_launches(request: Request) -> int:
    """Return about how many follow the run's own rounds."""
    if request.sizing:
        return LAUNCHES_OF_SEARCH * len(request.cases)
    if request.explain:
        rounds = request.stop.least_rounds if request.stop.budget else request.stop.rounds
        return len(list_explained(request.cases)) * (CASES_OF_REMEDY * rounds + SIDE_LAUNCHES)
    beside = [case for case in request.cases if case.neighbour] if request.tries_remedies else []
    return len(beside) * CASES_OF_LIMITS * request.stop.rounds


def foresee_duration(request: Request, prices: Mapping[Cell, float]) -> Duration:
    """A run with a budget ends somewhere between its first rounds and that, and only its figures can tell where."""
    stop, one_round = request.stop, sum(prices.values())
    least = most = stop.rounds * one_round
    if stop.budget:
        most = max(stop.budget, stop.least_rounds * one_round)
        least = min(most, min(stop.rounds, LEAST_SETTLING_ROUNDS) * one_round if stop.ends_early else least)
    later = count_later_launches(request) * one_round / max(1, len({case for case, _ in prices}))
    # Remedies are tried only if there is a cost.
    return Duration(least + (later if request.sizing else 0), most + later)
