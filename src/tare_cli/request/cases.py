"""Lists the cases of a run. docs/guides/comparing.md says what they are called, and what each is compared with."""

import itertools
from dataclasses import replace

from tare_cli.request.neighbours import list_neighbours
from tare_cli.request.sweeps import (
    CONTAINERS,
    choose_setter,
    list_points,
    move_to_point,
    read_sweeps,
    require_few_cases,
    set_containers,
)
from tare_cli.request.target import Target
from tare_model.case import Case, compare_with, join_name, list_labels, spell_out
from tare_model.errors import UsageError, concerning
from tare_model.platform import CONTROL, NATIVE
from tare_model.request import Request


@concerning("sweep")
def list_cases_alone(request: Request, target: Target) -> list[Case]:
    """Return one for each platform, label and point of the sweeps."""
    sweeps, labels = read_sweeps(request.variation.sweep), list_labels(request.workloads)
    in_workload = [part.partition("=")[0] for key in request.workloads for part in key.split("/") if "=" in part]
    setters = {key: choose_setter(key, in_workload, request, target) for key in sweeps}
    # The control cannot be split.
    platforms = [each for each in request.variation.platforms if each != CONTROL or CONTAINERS not in sweeps]
    if shared := set(labels) & set(platforms):
        raise UsageError(f"{min(shared)} is the name of a platform, so it cannot be a label too")
    cases = {}
    for platform, label, point in itertools.product(platforms, labels, list_points(sweeps)):
        workload = join_name(label, *spell_out({key: value for key, value in point.items() if key in in_workload}))
        case = move_to_point(replace(Case.of_platform(platform, NATIVE), workload=workload), point, setters, target)
        if labels[1:]:
            reference = join_name(platform, labels[0], *spell_out(case.point))
        else:
            native = move_to_point(Case.of_platform(NATIVE, NATIVE), point, setters, target)
            reference = join_name(NATIVE, label, *spell_out(native.point))
        name = join_name(platform, label, *spell_out(case.point))
        cases[name] = replace(case, name=name, reference=reference)
    return list(cases.values())


def list_cases_of_paper(request: Request) -> list[Case]:
    """Return the cases of a paper's own sweep. A question of the user's takes its place."""
    sweep = request.paper.sweep if request.paper else None
    has_own_question = request.variation.sweep or list_neighbours(request) or request.explain
    if not sweep or has_own_question or sweep.benchmark not in request.benchmarks:
        return []
    platforms = [each for each in sweep.platforms if each in request.variation.platforms]
    cases = []
    for platform, value in itertools.product(platforms, sweep.containers):
        case, point = set_containers(Case.of_platform(platform, NATIVE), value), {CONTAINERS: value}
        cases.append(
            replace(case, name=join_name(platform, *spell_out(point)), point=point, benchmarks=[sweep.benchmark])
        )
    return cases


@concerning("reference", "sweep", "neighbour")
def list_cases(request: Request, target: Target) -> list[Case]:
    variation, cases = request.variation, list_cases_alone(request, target) + list_cases_of_paper(request)
    beside = [
        replace(case, name=join_name(case.name, f"beside={kind}"), reference=case.name, neighbour=kind)
        for kind in list_neighbours(request)
        for case in cases
        if not case.is_control
    ]
    require_few_cases(len(cases + beside))
    return compare_with(cases + beside, variation.reference) if variation.reference else cases + beside
