"""Starts each platform once, to see which of its mechanisms are in use here and can be turned off."""

import re
from collections.abc import Sequence

from tare_model.benchmark import ScaledBenchmark
from tare_model.explain_entries import Survey, Switch
from tare_model.obstacles import platform_obstacle
from tare_model.platform import Platform
from tare_model.switches import (
    find_dependent_settings,
    is_left_to_engine,
    is_seen,
    is_set_on,
    list_chosen_switches,
    list_explained,
    mechanism_of,
    turn_off,
)
from tare_runner.explain.side_launch import DidNotStart, side_launch
from tare_runner.schedule.series import Series


def read_facts(series: Series, platform: Platform, benchmarks: Sequence[ScaledBenchmark]) -> dict[str, str]:
    with side_launch(series, platform, benchmarks) as running:
        return running.facts


def up_to_layer(platform: Platform, layer: int) -> Platform:
    return [*platform.outer_stacks, platform][layer]


def find_why_stuck(series: Series, platform: Platform, switch: Switch, benchmarks: Sequence[ScaledBenchmark]) -> str:
    """Return why the mechanism cannot be turned off alone, or nothing if it can."""
    engines = series.sandbox.manifest.engines
    if dependent := find_dependent_settings(switch, platform, engines):
        return f"the setting {dependent[0]} needs it"
    obstacle = platform_obstacle(switch.variant, engines, series.machine, series.request)
    if obstacle and obstacle.skips:
        return obstacle.cause
    if mechanism_of(switch, platform, engines).may_fail:
        try:
            read_facts(series, up_to_layer(switch.variant, switch.layer), benchmarks)
        except DidNotStart as error:
            # What comes before the engine's own words says only that it did not start.
            return re.sub(r"^.*? status \d+: ", "", str(error))
    return ""


def survey_platform(series: Series, platform: Platform, benchmarks: Sequence[ScaledBenchmark]) -> Survey:
    engines, started = series.sandbox.manifest.engines, series.sandbox.now()
    declared = list_chosen_switches(platform, engines, series.request)
    candidates = [switch for switch in declared if is_set_on(switch, platform, engines)]
    # A layer's facts are those of the stack that ends with it.
    layers = {switch.layer for switch in candidates if mechanism_of(switch, platform, engines).facts}
    facts = {layer: read_facts(series, up_to_layer(platform, layer), benchmarks) for layer in sorted(layers)}
    in_use = [each for each in candidates if is_seen(mechanism_of(each, platform, engines), facts.get(each.layer, {}))]
    stuck = {each.name: cause for each in in_use if (cause := find_why_stuck(series, platform, each, benchmarks))}
    switches = [each for each in in_use if each.name not in stuck and not is_left_to_engine(each, platform, engines)]
    return Survey(
        platform=platform,
        switches=switches,
        all_off=turn_off(platform, switches, engines),
        unused=[switch.name for switch in declared if switch not in switches and switch.name not in stuck],
        stuck=stuck,
        seconds=series.sandbox.now() - started,
    )


def survey_platforms(series: Series) -> None:
    """Journal a survey of each platform that lacks one."""
    ledger = series.ledger
    surveyed = {survey.platform for survey in ledger.writer.journal.select(Survey)}
    for platform in list_explained(series.request):
        benchmarks = [each for each in series.benchmarks if ledger.can_run(platform, each.name)]
        if platform in surveyed or not benchmarks:
            continue
        ledger.say(f"looking at the mechanisms of {platform}")
        try:
            ledger.writer.append(survey := survey_platform(series, platform, benchmarks))
        except DidNotStart as error:
            # The rounds give it a row, if it fails there too.
            ledger.note(f"{platform} cannot be explained: {error}.")
        else:
            ledger.say(f"turning off in turn: {', '.join(switch.name for switch in survey.switches) or 'nothing'}")
