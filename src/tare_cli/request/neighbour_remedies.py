"""Makes the request of `explain` beside a neighbour. What it explains is then the neighbour's cost."""

from dataclasses import replace

from tare_cli.request.repeat import PreviousRun
from tare_cli.request.schedule import LEAST_EXPLAINING_ROUNDS
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.request import Request
from tare_model.stop_rule import StopRule


def make_trial_of_remedies(request: Request, flags: Flags, previous: PreviousRun | None) -> Request:
    refused = {
        "--mechanisms": request.explain and request.explain.mechanisms,
        "--reference": flags.reference,
        "--baseline": flags.baseline,
    }
    if given := [flag for flag, value in refused.items() if value]:
        raise UsageError(f"beside a neighbour, explain compares each platform with itself alone. Leave out {given[0]}")
    if flags.rounds == 1:
        raise UsageError("explain needs at least 2 rounds, since one gives no interval. Give --rounds.")
    # Nothing is compared with native, so it runs only if it was asked for.
    named = flags.platforms or (previous.request.variation.platforms if previous else [])
    platforms = [each for each in request.variation.platforms if each in named or not each.is_native]
    platforms = platforms or request.variation.platforms
    cases = [
        case if case.neighbour else replace(case, reference=case.name)
        for case in request.cases
        if case.parts[0] in platforms or not case.platform.is_native
    ]
    fixed = StopRule(
        rounds=flags.rounds or LEAST_EXPLAINING_ROUNDS, margin=request.stop.margin, max_loss=flags.max_loss
    )
    stop = request.stop if flags.precision or flags.budget else fixed
    return replace(request.with_options(platforms=platforms), explain=None, tries_remedies=True, cases=cases, stop=stop)
