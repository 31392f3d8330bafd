"""Makes a request an explanation, or refuses one that could not be explained."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tare_cli.request.target import Target
from tare_model.errors import UsageError, require_known
from tare_model.explain_entries import Survey, Switch
from tare_model.platform import CONTROL, Platform
from tare_model.request import Flags, Request
from tare_model.switches import is_set_on, list_chosen_switches, list_explained, list_switches, turn_off

# Unless the user gives a budget, the rounds with the variants get this many seconds for each platform and benchmark.
SECONDS_EACH = 90.0
# They run even if they take longer. With fewer, a corrected interval is too wide to show most causes.
LEAST_ROUNDS = 5


def require_explainable(request: Request, flags: Flags, target: Target) -> None:
    if not target.is_host(request.host):
        raise UsageError(f"this machine is not {request.host}, and only the real one can be explained. Use --ssh.")
    if flags.baseline:
        raise UsageError("explain measures native in the same rounds as each variant, so it cannot take --baseline")
    if not list_explained(request):
        raise UsageError(f"explain needs a platform to compare with {request.reference_platform}. Give --platforms.")
    if request.rounds < 2:
        raise UsageError("explain needs at least 2 rounds, since one gives no interval. Give --rounds.")
    switches = [each for one in list_explained(request) for each in list_switches(one, target.catalog.engines)]
    known = dict.fromkeys(name for switch in switches for name in (switch.name, switch.parameter))
    for name in request.explain.mechanisms if request.explain else []:
        if not known:
            raise UsageError(
                "no platform of this run has a mechanism that can be turned off, so leave out --mechanisms"
            )
        require_known("mechanism", name, known)


def apply_explanation(request: Request, flags: Flags, target: Target) -> Request:
    if not flags.explain:
        return request
    request = replace(request, explain=flags.explain)
    require_explainable(request, flags, target)
    # The variants that change nothing show the noise, so a study's control would only take time.
    if not flags.platforms and request.reference != CONTROL:
        request = replace(request, platforms=[platform for platform in request.platforms if platform != CONTROL])
    if request.budget and not (flags.budget or flags.precision):
        share = SECONDS_EACH * len(list_explained(request)) * len(request.benchmarks)
        request = replace(
            request, budget=min(request.budget, share), least_rounds=max(request.least_rounds, LEAST_ROUNDS)
        )
    return request


def list_candidates(platform: Platform, request: Request, target: Target) -> list[Switch]:
    """Return the mechanisms that the platform's settings leave on."""
    engines = target.catalog.engines
    return [each for each in list_chosen_switches(platform, engines, request) if is_set_on(each, platform, engines)]


def with_candidates(platforms: Sequence[Platform], request: Request, target: Target) -> list[Platform]:
    """Return the platforms with the variants that they would have if all those mechanisms were in use."""
    variants: list[Platform] = []
    for platform in (each for each in list_explained(request) if each in platforms):
        switches = list_candidates(platform, request, target)
        all_off = turn_off(platform, switches, target.catalog.engines)
        variants += Survey(platform=platform, switches=switches, all_off=all_off).variants
    return list(dict.fromkeys([*platforms, *variants]))


def describe_candidates(request: Request, target: Target) -> Iterator[str]:
    for platform in list_explained(request):
        names = ", ".join(switch.name for switch in list_candidates(platform, request, target))
        yield f"mechanisms of {platform}, if a start finds them in use: {names or 'none'}"
