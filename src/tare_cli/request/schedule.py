"""Decides how a run spends its time: under which schedule, for how many rounds, and within what budget."""

from dataclasses import replace

from tare_cli.request.target import Target
from tare_model.errors import UsageError
from tare_model.plan import round_seconds
from tare_model.request import LAUNCHES, SLICES, Flags, Request
from tare_model.study import Study

# With fewer, the pilot's own uncertainty costs more rounds than it saves.
PILOT_ROUNDS = 10
# Where that many would take more than this share of a study's budget, a shorter pilot leaves time for the open cells.
MOST_PILOT_SHARE, SHORT_PILOT_ROUNDS = 0.75, 6
BUDGET_OF_PRECISION = 3600.0


def find_obstacle_to_slices(request: Request, flags: Flags, target: Target) -> str:
    """Return why no two platforms of this run can be up together, if that is so."""
    if not target.is_host(request.host):
        return f"this machine is not {request.host}, and its stand-in in QEMU runs one platform at a time"
    if request.neighbour:
        return "with --neighbour, each platform has a neighbour that competes with it alone"
    if flags.peer:
        return "with --peer, the platforms take the same address on the link to the peer"
    return ""


def apply_schedule(request: Request, flags: Flags, target: Target) -> Request:
    obstacle = find_obstacle_to_slices(request, flags, target)
    # A schedule that --like only recalled yields to the flags that were typed.
    if obstacle and request.is_sliced and not flags.like:
        raise UsageError(f"--schedule slices cannot be used here: {obstacle}. Use --schedule launches.")
    if obstacle:
        is_budget_recalled = request.is_sliced and not request.precision
        return replace(request, schedule=LAUNCHES, budget=None if is_budget_recalled else request.budget)
    # A run that borrows its native follows the schedule of that one.
    if request.schedule or flags.baseline:
        return request
    return replace(request, schedule=LAUNCHES if request.scale == "paper" else SLICES)


def choose_pilot(request: Request, budget: float, target: Target) -> int:
    catalog = target.catalog
    seconds = round_seconds(request, request.platforms, catalog.benchmarks[request.host], catalog.engines)
    return PILOT_ROUNDS if PILOT_ROUNDS * seconds <= MOST_PILOT_SHARE * budget else SHORT_PILOT_ROUNDS


def apply_budget(request: Request, flags: Flags, study: Study, target: Target) -> Request:
    """Make the rounds a pilot if the user, or else the study, gives a precision or a budget."""
    if request.precision or request.budget:
        require_can_add_rounds(request, flags, target)
        return replace(request, rounds=flags.rounds or PILOT_ROUNDS, budget=request.budget or BUDGET_OF_PRECISION)
    if (
        study.budget
        and request.is_sliced
        and request.scale == "quick"
        and not flags.rounds
        and len(request.platforms) > 1
    ):
        # A slow workload still gets the study's rounds, since nobody asked for this budget.
        pilot = max(choose_pilot(request, study.budget, target), request.rounds)
        return replace(request, rounds=pilot, least_rounds=max(2, request.rounds), budget=study.budget)
    return request


def require_can_add_rounds(request: Request, flags: Flags, target: Target) -> None:
    flag = "--precision" if request.precision else "--budget"
    if not request.precision and request.schedule == LAUNCHES:
        raise UsageError("under launches, --budget limits the rounds that --precision adds, so it needs --precision")
    if not target.is_host(request.host):
        raise UsageError(f"this machine is not {request.host}, and emulated figures have no noise for {flag}")
    if flags.rounds == 1:
        raise UsageError(f"{flag} needs at least 2 rounds to begin with, to see the noise")
    if len(request.platforms) < 2:
        raise UsageError(f"{flag} needs a platform to compare with native")
