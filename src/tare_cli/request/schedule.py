"""Decides how a run spends its time: under which schedule, for how many rounds, and within what budget."""

from dataclasses import replace

from tare_cli.publish import require_analysis
from tare_cli.request.target import Target
from tare_model.errors import UsageError, concerning
from tare_model.flags import Flags
from tare_model.journal_file import read_journal
from tare_model.plan import round_seconds
from tare_model.request import LAUNCHES, SLICES, Request
from tare_model.stop_rule import StopRule
from tare_model.study import Study
from tare_model.switches import list_explained

# With fewer, the pilot's own uncertainty costs more rounds than it saves.
PILOT_ROUNDS = 10
# Where that many would take more than this share of a study's budget, a shorter pilot leaves time for the open cells.
MOST_PILOT_SHARE, SHORT_PILOT_ROUNDS = 0.75, 6
BUDGET_OF_PRECISION = 3600.0
# Unless the user gives a budget, an explanation gets this many seconds for each case and benchmark.
EXPLAINING_SECONDS = 90.0
# A user's command is looked at first, so its rounds have few cases.
EXPLAINING_COMMAND_SECONDS = 20.0
# Its rounds run even if they take longer. With fewer, a corrected interval is too wide to show most causes.
LEAST_EXPLAINING_ROUNDS = 5


def find_obstacle_to_slices(flags: Flags, host: str, target: Target) -> str:
    """Return why no two platforms of this run can be up together, if that is so."""
    if not target.is_host(host):
        return f"this machine is not {host}, and its stand-in in QEMU runs one platform at a time"
    return "with --peer, the platforms take the same address on the link to the peer" if flags.peer else ""


@concerning("schedule")
def choose_schedule(flags: Flags, host: str, target: Target) -> str:
    obstacle = find_obstacle_to_slices(flags, host, target)
    # A schedule that --like only recalled yields to the flags that were typed.
    if obstacle and flags.schedule == SLICES and not flags.like:
        raise UsageError(f"--schedule slices cannot be used here: {obstacle}. Use --schedule launches.")
    if obstacle or flags.schedule:
        return LAUNCHES if obstacle else str(flags.schedule)
    # A run that borrows its native follows the schedule of that one.
    if flags.baseline:
        return read_journal(flags.baseline).header.request.method.schedule
    return LAUNCHES if flags.scale == "paper" else SLICES


def choose_pilot(request: Request, budget: float, target: Target) -> int:
    catalog = target.catalog
    seconds = round_seconds(request, request.cases, catalog.benchmarks[request.host], catalog.engines)
    return PILOT_ROUNDS if PILOT_ROUNDS * seconds <= MOST_PILOT_SHARE * budget else SHORT_PILOT_ROUNDS


@concerning("precision", "budget")
def choose_stop_rule(request: Request, flags: Flags, study: Study, target: Target) -> StopRule:
    """Make the request's rounds a pilot if the user, or else the study, gives a precision or a budget."""
    stop, has_ratios = request.stop, not all(case.is_reference for case in request.cases)
    is_own = bool(request.workloads) and not request.explain
    if request.pursued_claims:
        return choose_rule_for_claims(request, flags, study, target)
    # A budget that --like recalled goes with the slices that it was for.
    budget = None if flags.schedule == SLICES and not request.is_sliced and not flags.precision else flags.budget
    if flags.precision or budget:
        require_can_add_rounds(request, flags, target, has_ratios)
        rounds, budget = flags.rounds or PILOT_ROUNDS, budget or BUDGET_OF_PRECISION
        stop = replace(stop, rounds=rounds, precision=flags.precision, budget=budget)
        return replace(stop, ends_early=is_own and not (flags.precision or flags.rounds))
    is_open_ended = request.is_sliced and request.scale == "quick" and has_ratios and not flags.baseline
    # A paper's budget is for its claims alone.
    if not (study.budget and is_open_ended) or flags.rounds or request.agenda:
        return stop
    # A slow workload still gets the study's rounds, since nobody asked for this budget.
    pilot = max(choose_pilot(request, study.budget, target), stop.rounds)
    stop = replace(stop, rounds=pilot, least_rounds=max(2, stop.rounds), budget=study.budget)
    if not request.explain:
        return replace(stop, ends_early=is_own)
    seconds = EXPLAINING_COMMAND_SECONDS if request.benchmarks == ["command"] else EXPLAINING_SECONDS
    share = seconds * len(list_explained(request.cases)) * len(request.benchmarks)
    return replace(stop, budget=min(study.budget, share), least_rounds=max(stop.least_rounds, LEAST_EXPLAINING_ROUNDS))


def choose_rule_for_claims(request: Request, flags: Flags, study: Study, target: Target) -> StopRule:
    stop, budget = request.stop, flags.budget or study.budget
    assert budget
    require_pilot("--budget", flags)
    pilot = flags.rounds or max(choose_pilot(request, budget, target), stop.rounds)
    return replace(stop, rounds=pilot, budget=budget, least_rounds=2 if flags.budget else max(2, stop.rounds))


def require_pilot(flag: str, flags: Flags) -> None:
    if flags.rounds == 1:
        raise UsageError(f"{flag} needs at least 2 rounds to begin with, to see the noise")


def require_can_add_rounds(request: Request, flags: Flags, target: Target, has_ratios: bool) -> None:
    flag = "--precision" if flags.precision else "--budget"
    if flags.baseline:
        raise UsageError(f"{flag} cannot add rounds to a borrowed native. Give --rounds.")
    if not flags.precision and not request.is_sliced:
        raise UsageError("under launches, --budget limits the rounds that --precision adds, so it needs --precision")
    if not target.is_host(request.host):
        raise UsageError(f"this machine is not {request.host}, and emulated figures have no noise for {flag}")
    require_pilot(flag, flags)
    if not has_ratios:
        raise UsageError(f"{flag} needs something to compare: two workloads, or a platform besides native")


@concerning("max_loss")
def require_can_judge(request: Request) -> None:
    """Refuse a --max-loss that could not fail."""
    require_analysis("run --max-loss")
    if all(case.is_reference or case.is_control for case in request.cases):
        raise UsageError("--max-loss needs something to compare: two workloads, or a platform besides native")
    if request.stop.rounds < 2:
        raise UsageError("--max-loss needs at least 2 rounds, since one gives no interval")
