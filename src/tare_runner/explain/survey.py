"""Starts each case once, to see which of its mechanisms are in use here and can be turned off."""

import re
from collections.abc import Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.entries import AddedCases
from tare_model.explain_entries import Survey, Switch
from tare_model.obstacles import case_obstacle
from tare_model.switches import (
    find_dependent_settings,
    is_left_to_engine,
    is_seen,
    is_set_on,
    list_chosen_switches,
    list_explained,
    list_variants,
    mechanism_of,
    turn_off,
)
from tare_runner.explain.side_launch import DidNotStart, side_launch
from tare_runner.schedule.conductor import Conductor


def read_facts(conductor: Conductor, case: Case, layer: int, benchmarks: Sequence[ScaledBenchmark]) -> dict[str, str]:
    """A layer's facts are those of the stack that ends with it."""
    platform = [*case.platform.outer_stacks, case.platform][layer]
    with side_launch(conductor, case.on_platform(platform), benchmarks) as running:
        return running.facts


def find_why_stuck(conductor: Conductor, case: Case, switch: Switch, benchmarks: Sequence[ScaledBenchmark]) -> str:
    """Return why the mechanism cannot be turned off alone, or nothing if it can."""
    engines = conductor.sandbox.manifest.engines
    if dependent := find_dependent_settings(switch, case.platform, engines):
        return f"the setting {dependent[0]} needs it"
    variant = case.on_platform(turn_off(case.platform, [switch], engines))
    obstacle = case_obstacle(variant, engines, conductor.machine, conductor.request)
    if obstacle and obstacle.skips:
        return obstacle.cause
    if mechanism_of(switch, case.platform, engines).may_fail:
        try:
            read_facts(conductor, variant, switch.layer, benchmarks)
        except DidNotStart as error:
            # What comes before the engine's own words says only that it did not start.
            return re.sub(r"^.*? status \d+: ", "", str(error))
    return ""


def survey_case(conductor: Conductor, case: Case, benchmarks: Sequence[ScaledBenchmark]) -> tuple[AddedCases, Survey]:
    platform, engines, started = case.platform, conductor.sandbox.manifest.engines, conductor.sandbox.now()
    declared = list_chosen_switches(case, engines, conductor.request.explain)
    candidates = [switch for switch in declared if is_set_on(switch, platform, engines)]
    layers = {switch.layer for switch in candidates if mechanism_of(switch, platform, engines).facts}
    facts = {layer: read_facts(conductor, case, layer, benchmarks) for layer in sorted(layers)}
    in_use = [each for each in candidates if is_seen(mechanism_of(each, platform, engines), facts.get(each.layer, {}))]
    stuck = {each.name: cause for each in in_use if (cause := find_why_stuck(conductor, case, each, benchmarks))}
    switches = [each for each in in_use if each.name not in stuck and not is_left_to_engine(each, platform, engines)]
    variants = list_variants(case, switches, engines)
    return AddedCases(cases=variants), Survey(
        case=case.name,
        switches=switches,
        all_off=variants[-1].name,
        unused=[switch.name for switch in declared if switch not in switches and switch.name not in stuck],
        stuck=stuck,
        seconds=conductor.sandbox.now() - started,
    )


def survey_cases(conductor: Conductor) -> None:
    """Journal a survey of each case that lacks one, and the cases that it adds."""
    ledger, paced = conductor.ledger, conductor.size_benchmarks(conductor.request.cases)
    surveyed = {survey.case for survey in ledger.journal.select(Survey)}
    for case in list_explained(conductor.request.cases):
        benchmarks = [each for each in paced if ledger.can_run(case.name, each.name)]
        if case.name in surveyed or not benchmarks:
            continue
        ledger.say(f"looking at the mechanisms of {case.name}")
        try:
            variants, survey = survey_case(conductor, case, benchmarks)
        except DidNotStart as error:
            # The rounds give it a row, if it fails there too.
            ledger.note(f"{case.name} cannot be explained: {error}.")
        else:
            ledger.writer.append(variants, survey)
            ledger.say(f"turning off in turn: {', '.join(switch.name for switch in survey.switches) or 'nothing'}")
