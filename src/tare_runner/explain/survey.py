"""Starts each case once, to see which of its mechanisms are in use here, can be turned off, and are suspects."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case, join_name
from tare_model.engine import Engine
from tare_model.entries import AddedCases, WorkPlan
from tare_model.explain_entries import Survey, Switch
from tare_model.gains import last_surveys, others_may_be_causes
from tare_model.obstacles import case_obstacle
from tare_model.switches import (
    find_dependent_settings,
    is_left_to_engine,
    is_other_version,
    is_seen,
    is_set_on,
    list_chosen_switches,
    list_explained,
    list_variants,
    mechanism_of,
    turn_off,
)
from tare_runner.explain.look import Look, compare_looks, look_at
from tare_runner.explain.side_launch import DidNotStart, side_launch
from tare_runner.explain.suspects import Clues
from tare_runner.schedule.conductor import Conductor

# A name that lists more settings than this would be wider than a table.
MOST_NAMED = 2


def read_facts(
    conductor: Conductor, case: Case, layer: int, benchmarks: Sequence[ScaledBenchmark], is_trial: bool = False
) -> dict[str, str]:
    """A layer's facts are those of the stack that ends with it."""
    platform = [*case.platform.outer_stacks, case.platform][layer]
    with side_launch(conductor, case.on_platform(platform), benchmarks, is_trial) as running:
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
            read_facts(conductor, variant, switch.layer, benchmarks, is_trial=True)
        except DidNotStart as error:
            # What comes before the engine's own words says only that it did not start.
            return re.sub(r"^.*? status \d+: ", "", str(error))
    return ""


def look_at_both(conductor: Conductor, case: Case, benchmarks: Sequence[ScaledBenchmark]) -> tuple[Look, Clues]:
    """Under a kernel that is itself a process, tracing is too slow, so the workload is watched on the reference."""
    if not (workload := conductor.request.workloads.get(case.workload)):
        return Look(), Clues({}, None)
    engine = case.platform.stack(conductor.sandbox.manifest.engines)[-1]
    own = look_at(conductor, case, benchmarks, not engine.own_kernel)
    try:
        theirs = look_at(conductor, conductor.ledger.journal.cases[case.reference], benchmarks, engine.own_kernel)
    except DidNotStart:
        theirs = Look()
    uses, has_volumes = own.uses or theirs.uses, "volumes" in engine.parameters
    return own, Clues(compare_looks(theirs, own), uses, workload.folder, own.sees, has_volumes)


def list_candidates(
    case: Case, declared: Sequence[Switch], clues: Clues, engines: Mapping[str, Engine]
) -> list[Switch]:
    """Return the switches that would change something, each with its values."""
    candidates = []
    for each in declared:
        switch = clues.complete(each, mechanism_of(each, case.platform, engines))
        if switch and (switch.settings.get("volumes") or is_set_on(switch, case.platform, engines)):
            variant = case.on_platform(turn_off(case.platform, [switch], engines))
            candidates += [replace(switch, variant=variant.name)] if variant != case else []
    return candidates


def survey_case(conductor: Conductor, case: Case, benchmarks: Sequence[ScaledBenchmark]) -> tuple[AddedCases, Survey]:
    platform, engines, started = case.platform, conductor.sandbox.manifest.engines, conductor.sandbox.now()
    if is_other_version(case, conductor.request.cases) or platform.is_native:
        return AddedCases(cases=[]), Survey(case=case.name, switches=[], all_off=case.name)
    declared = list_chosen_switches(case, engines, explain := conductor.request.explain)
    look, clues = look_at_both(conductor, case, benchmarks)
    candidates = list_candidates(case, declared, clues, engines)
    facts = {len(platform.layers) - 1: look.facts} if look.facts else {}
    layers = {switch.layer for switch in candidates if mechanism_of(switch, platform, engines).facts} - facts.keys()
    facts |= {layer: read_facts(conductor, case, layer, benchmarks) for layer in sorted(layers)}
    in_use = [each for each in candidates if is_seen(mechanism_of(each, platform, engines), facts.get(each.layer, {}))]
    stuck = {each.name: cause for each in in_use if (cause := find_why_stuck(conductor, case, each, benchmarks))}
    if look.sees and not clues.is_traced:
        unseen = (each.name for each in declared if each.parameter in ("copy-up", "files"))
        stuck |= dict.fromkeys(unseen, "Tare sees which files are used only in a --command or --image that succeeds")
    free = [each for each in in_use if each.name not in stuck and not is_left_to_engine(each, platform, engines)]
    evidence, is_asked_for = clues.list_evidence(), bool(explain and explain.mechanisms)
    unsuspected = [each for each in candidates if evidence.get(each.parameter) == "" and not is_asked_for]
    unseen_suspects = (each for each in candidates if each not in in_use and each not in unsuspected)
    stuck |= {each.name: why for each in unseen_suspects if (why := mechanism_of(each, platform, engines).lacking)}
    others = [each for each in free if each in unsuspected]
    switches = [replace(each, evidence=evidence.get(each.parameter, "")) for each in free if each not in others]
    variants, taken = list_variants(case, switches, engines, others), {*stuck, *(each.name for each in free)}
    if others and free[MOST_NAMED:]:
        variants[-1] = replace(variants[-1], name=join_name(case.name, "all-off"))
    return AddedCases(cases=variants), Survey(
        case=case.name,
        switches=switches,
        others=others,
        all_off=variants[-1].name,
        unused=[switch.name for switch in declared if switch.name not in taken],
        stuck=stuck,
        differences=clues.differences,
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
        ledger.say(f"looking at {case.name}")
        try:
            variants, survey = survey_case(conductor, case, benchmarks)
        except DidNotStart as error:
            # The rounds give it a row, if it fails there too.
            ledger.note(f"{case.name} cannot be explained: {error}.")
        else:
            ledger.writer.append(variants, survey)
            ledger.say(f"turning off in turn: {', '.join(switch.name for switch in survey.switches) or 'nothing'}")


def widen_surveys(conductor: Conductor) -> None:
    """Make suspects of the other mechanisms, wherever those may hold what the first suspects have left.

    A gain is a ratio within each round, so the rounds begin again.
    """
    ledger, journal, engines = conductor.ledger, conductor.ledger.journal, conductor.sandbox.manifest.engines
    if not (surveys := [survey for survey in last_surveys(journal) if others_may_be_causes(journal, survey)]):
        return
    reason = "The suspects left part of the cost, so the rounds began again with each other mechanism turned off too."
    for name in conductor.request.benchmarks:
        plans = [replace(plan, seconds=0) for plan in journal.plans.values() if plan.benchmark == name]
        ledger.withdraw(plans or [WorkPlan(benchmark=name)], reason)
    for survey in surveys:
        switches = [*survey.switches, *survey.others]
        *variants, _ = list_variants(journal.cases[survey.case], switches, engines)
        ledger.writer.append(AddedCases(cases=variants), replace(survey, switches=switches, others=[], seconds=0))
