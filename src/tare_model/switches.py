"""Finds a platform's mechanisms in its engines' definitions, and names the platforms that have them turned off."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.explain_entries import Explain, Switch
from tare_model.mechanism import CHOSEN, DEFAULT, Mechanism
from tare_model.platform import Platform


def list_explained(cases: Iterable[Case]) -> list[Case]:
    """Return those that have an engine, or another workload than their reference."""
    named = {case.name: case for case in cases}
    return [
        case
        for case in named.values()
        if not (case.is_reference or case.is_control)
        if case.platform.layers or case.workload != named.get(case.reference, case).workload
    ]


def is_other_version(case: Case, cases: Iterable[Case]) -> bool:
    """Return whether only its workload differs from its reference's, so that no mechanism can be the cause."""
    return any(
        each.name == case.reference and each.platform == case.platform and each.workload != case.workload
        for each in cases
    )


def list_variants(
    case: Case, switches: Sequence[Switch], engines: Mapping[str, Engine], others: Sequence[Switch] = ()
) -> list[Case]:
    """Return the cases that explain it: its outer layers, each switch turned off alone, and last the others too."""
    groups = [*([switch] for switch in switches), [*switches, *others]]
    platforms = [turn_off(case.platform, group, engines) for group in groups]
    return [case.on_platform(platform) for platform in [*case.platform.outer_stacks, *platforms]]


def mechanism_of(switch: Switch, platform: Platform, engines: Mapping[str, Engine]) -> Mechanism:
    mechanism = engines[platform.engine_names[switch.layer]].parameters[switch.parameter].mechanism
    assert mechanism
    return replace(mechanism, how=switch.how, misses="") if switch.how else mechanism


def set_off(platform: Platform, layer: int, parameter: str, engines: Mapping[str, Engine]) -> Platform:
    engine = engines[platform.engine_names[layer]]
    mechanism = engine.parameters[parameter].mechanism
    assert mechanism
    if mechanism.off == CHOSEN:
        return platform
    # A limit that only the platform's name has set is simply left out of the name.
    is_left_out = mechanism.off == DEFAULT and parameter not in engine.settings
    return platform.with_setting(layer, parameter, None if is_left_out else mechanism.off)


def turn_off(platform: Platform, switches: Iterable[Switch], engines: Mapping[str, Engine]) -> Platform:
    switches = list(switches)
    replaced = {(each.layer, name) for each in switches for name in mechanism_of(each, platform, engines).replaces}
    for switch in (each for each in switches if (each.layer, each.parameter) not in replaced):
        for name, value in switch.settings.items():
            platform = platform.with_setting(switch.layer, name, value)
        if not switch.settings:
            platform = set_off(platform, switch.layer, switch.parameter, engines)
    return platform


def list_switches(case: Case, engines: Mapping[str, Engine]) -> list[Switch]:
    """Return every mechanism that its engines declare, but for the limits that nobody has set."""
    declared = [
        (layer, name)
        for layer, engine in enumerate(case.platform.stack(engines))
        for name, parameter in engine.parameters.items()
        if parameter.mechanism and (parameter.mechanism.off != DEFAULT or name in engine.settings)
    ]
    names = [name for _, name in declared]
    return [
        Switch(
            name=name if names.count(name) == 1 else f"{layer + 1}.{name}",
            layer=layer,
            parameter=name,
            variant=case.on_platform(set_off(case.platform, layer, name, engines)).name,
        )
        for layer, name in declared
    ]


def list_chosen_switches(case: Case, engines: Mapping[str, Engine], explain: Explain | None) -> list[Switch]:
    chosen = set(explain.mechanisms if explain else [])
    return [each for each in list_switches(case, engines) if not chosen or chosen & {each.name, each.parameter}]


def is_set_on(switch: Switch, platform: Platform, engines: Mapping[str, Engine]) -> bool:
    """Return whether the settings leave it on. Whether the machine can give it shows only after a start."""
    engine, mechanism = platform.stack(engines)[switch.layer], mechanism_of(switch, platform, engines)
    value = engine.settings.get(switch.parameter, engine.parameters[switch.parameter].default)
    return value in mechanism.on if mechanism.on else value != mechanism.off


def is_left_to_engine(switch: Switch, platform: Platform, engines: Mapping[str, Engine]) -> bool:
    settings = platform.stack(engines)[switch.layer].settings
    return mechanism_of(switch, platform, engines).automatic and switch.parameter not in settings


def is_seen(mechanism: Mechanism, facts: Mapping[str, str]) -> bool:
    return all(re.fullmatch(pattern, facts.get(fact, "")) for fact, pattern in mechanism.facts.items())


def find_dependent_settings(switch: Switch, platform: Platform, engines: Mapping[str, Engine]) -> list[str]:
    """Return the parameters that the user has set, and that would stop working without this mechanism."""
    engine = platform.stack(engines)[switch.layer]
    carried = [name for name in mechanism_of(switch, platform, engines).carries if name in engine.settings]
    # A value that requires nothing of the machine, such as a runtime that needs no cgroup, goes on working.
    return [name for name in carried if engine.effects[name].requires]
