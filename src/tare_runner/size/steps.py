"""The values that a search may choose from, and the case that some of them make."""

from collections.abc import Mapping
from dataclasses import replace

from tare_model.case import Case, join_name, spell_out
from tare_model.engine import Engine
from tare_model.machine import Machine
from tare_model.sizing import RATE

# By setting, its values from the easiest to the hardest.
Ladders = dict[str, list[str]]
CPUS = [0.1, 0.25, 0.5, 0.75, 1, 1.5, *(base << power for power in range(9) for base in (2, 3))]
MEBIBYTES = [base << power for power in range(17) for base in (16, 24)]
RATES = [1, 2, 3, 5, 8, *(base * 10**power for power in range(5) for base in (10, 12, 16, 20, 25, 32, 40, 50, 63, 80))]


def list_ladders(case: Case, find: str, machine: Machine, engines: Mapping[str, Engine]) -> Ladders:
    """A limit that the platform already has stays as it is."""
    if find == RATE:
        return {RATE: list(map(str, RATES))}
    ladders = {
        "cpus": [f"{cpus:g}" for cpus in reversed(CPUS) if cpus <= machine.cpus],
        "memory": [f"{mib}m" for mib in reversed(MEBIBYTES) if mib <= machine.capabilities.memory_mib],
    }
    stack = case.platform.stack(engines)
    can_set = stack[-1].parameters.keys() - stack[-1].settings.keys() if stack else set()
    return {key: values for key, values in ladders.items() if key in can_set}


def with_values(base: Case, point: dict[str, str], engines: Mapping[str, Engine], suffix: str = "") -> Case:
    name = join_name(base.name.partition(f"/{RATE}=")[0], *spell_out(point), suffix)
    case = replace(base, name=name, reference=name, point=point)
    if RATE in point:
        return replace(case, parameters={RATE: int(point[RATE])})
    settings, engine = dict(point), base.platform.stack(engines)[-1]
    # Swap would hide a need of memory that a cluster, which has none, then meets.
    if "memory" in point and "options" in engine.parameters:
        settings["options"] = f"{engine.settings.get('options', '')} --memory-swap={point['memory']}".strip()
    for key, value in settings.items():
        case = replace(case, platform=case.platform.with_setting(-1, key, value))
    return case
