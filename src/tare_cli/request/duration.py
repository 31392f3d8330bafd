"""Says how many rounds a plan has, and how long they take, before anything has run."""

from collections.abc import Sequence

from tare_cli.request.target import Target
from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.parsing import format_duration, format_limit
from tare_model.request import Request
from tare_runner.schedule.duration import foresee_duration, price_round
from tare_runner.schedule.rehearsal import Rehearsal
from tare_runner.schedule.slicing import fit_turns, shorten_rounds
from tare_runner.schedule.tally import Cell

# A plan runs nothing, so it gives the duration for each of these lengths of the user's own command.
SUPPOSED_SECONDS = (1, 60)


def suppose_pacing(request: Request, case: Case, name: str, seconds: float, target: Target) -> ScaledBenchmark:
    """Return the benchmark as the case would run it, if one run of the user's own workload took so many seconds."""
    whole = request.scale_benchmark(name, target.catalog.benchmarks[request.host][name], case)
    is_sliced = request.can_slice(whole, target.catalog.engines)
    if not (workload := request.workloads.get(case.workload)):
        return whole.as_slice() if is_sliced else whole
    seconds = workload.load_seconds or seconds
    if not is_sliced:
        return whole.with_parameters({"seconds": seconds})
    return shorten_rounds([fit_turns(whole.as_slice(), Rehearsal([seconds]))], request)[0]


def suppose_prices(
    request: Request, cases: Sequence[Case], benchmarks: Sequence[str], seconds: float, target: Target
) -> dict[Cell, float]:
    definitions, work = target.catalog.benchmarks[request.host], []
    for case in cases:
        split = case.platform.container_split
        names = [name for name in benchmarks if case.runs(name) and definitions[name].has_split(split)]
        work.append((case, [suppose_pacing(request, case, name, seconds, target) for name in names]))
    return price_round(request, work, target.catalog.engines)


def describe_rounds(request: Request, one_round: float) -> str:
    stop = request.stop
    if not stop.budget:
        return str(stop.rounds)
    if stop.least_rounds * one_round > stop.budget:
        return str(min(stop.rounds, stop.least_rounds))
    goal = f"until each interval is within ±{stop.precision:g}%" if stop.precision else "until each figure is settled"
    goal = "until its claims are decided" if request.pursued_claims else goal
    is_pilot_whole = stop.rounds * one_round <= stop.budget and not stop.ends_early
    first = stop.rounds if is_pilot_whole else stop.least_rounds
    return f"{first}, and more {goal}, within a budget of {format_limit(stop.budget)}"


def describe_time(
    request: Request, cases: Sequence[Case], benchmarks: Sequence[str], target: Target
) -> tuple[str, str]:
    """Return the rounds and the duration, in words."""
    if not target.is_host(request.host):
        return str(request.stop.rounds), "some minutes a round"
    supposed = {seconds: suppose_prices(request, cases, benchmarks, seconds, target) for seconds in SUPPOSED_SECONDS}
    (short, first), (long, second) = supposed.items()
    rounds, duration = describe_rounds(request, sum(first.values())), str(foresee_duration(request, first))
    if first == second:
        return rounds, duration
    what = "the load" if request.benchmarks == ["service"] else f"the {benchmarks[0]}"
    return rounds, (
        f"{duration} if {what} takes {format_duration(short)}, "
        f"and {foresee_duration(request, second)} if it takes {format_duration(long)}"
    )
