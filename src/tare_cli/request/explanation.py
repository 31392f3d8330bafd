"""Refuses a request that could not be explained, and foresees the cases that an explanation adds."""

from collections.abc import Iterator, Sequence

from tare_cli.request.target import Target
from tare_model.case import Case
from tare_model.errors import UsageError, require_known
from tare_model.explain_entries import Switch
from tare_model.flags import Flags
from tare_model.request import Request
from tare_model.switches import (
    is_other_version,
    is_set_on,
    list_chosen_switches,
    list_explained,
    list_switches,
    list_variants,
)


def require_explainable(request: Request, flags: Flags, target: Target) -> None:
    if not target.is_host(request.host):
        raise UsageError(f"this machine is not {request.host}, and only the real one can be explained. Use --ssh.")
    if request.variation.sweep:
        raise UsageError("explain takes no sweep. `tare run` compares those.")
    if flags.baseline:
        raise UsageError("explain measures native in the same rounds as each variant, so it cannot take --baseline")
    if not (explained := list_explained(request.cases)):
        raise UsageError(f"explain needs a platform to compare with {request.cases[0].reference}. Give --platforms.")
    if request.stop.rounds < 2:
        raise UsageError("explain needs at least 2 rounds, since one gives no interval. Give --rounds.")
    switches = [each for case in explained for each in list_switches(case, target.catalog.engines)]
    known = dict.fromkeys(name for switch in switches for name in (switch.name, switch.parameter))
    for name in request.explain.mechanisms if request.explain else []:
        if not known:
            raise UsageError(
                "no platform of this run has a mechanism that can be turned off, so leave out --mechanisms"
            )
        require_known("mechanism", name, known)


def list_candidates(case: Case, request: Request, target: Target) -> list[Switch]:
    """Return the mechanisms that the case's settings leave on."""
    if is_other_version(case, request.cases):
        return []
    switches = list_chosen_switches(case, target.catalog.engines, request.explain)
    return [each for each in switches if is_set_on(each, case.platform, target.catalog.engines)]


def with_candidates(cases: Sequence[Case], request: Request, target: Target) -> list[Case]:
    """Return the cases with the variants that they would have if all those mechanisms were in use."""
    engines, explained = target.catalog.engines, list_explained(cases)
    variants = (
        each for case in explained for each in list_variants(case, list_candidates(case, request, target), engines)
    )
    return list({case.name: case for case in [*cases, *variants]}.values())


def describe_candidates(request: Request, target: Target) -> Iterator[str]:
    for case in list_explained(request.cases):
        names = ", ".join(switch.name for switch in list_candidates(case, request, target))
        yield f"mechanisms of {case.name}, if a start finds them in use: {names or 'none'}"
