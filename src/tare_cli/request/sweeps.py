"""Reads --sweep, and finds what each of its keys changes: the workload, a benchmark's parameter or the platform."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tare_cli.request.parameters import require_in_range, settable_parameters
from tare_cli.request.target import Target
from tare_model.case import Case, spell_out
from tare_model.engine import Engine
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.platform import Platform
from tare_model.request import Request

# By key, the values that it takes.
Sweeps = dict[str, list[str]]
# One value for each key.
Point = dict[str, str]
# It gives a case one value of a key, or returns None if the case has no such key.
Setter = Callable[[Case, str], Case | None]
MOST_CASES = 100
CONTAINERS = "containers"


def require_few_cases(count: int) -> None:
    if count > MOST_CASES:
        raise UsageError(f"this run would have {count} cases, and the limit is {MOST_CASES}. Vary less at once.")


def read_sweeps(texts: Iterable[str]) -> Sweeps:
    sweeps: Sweeps = {}
    for text in texts:
        key, _, listed = text.partition("=")
        key, values = key.strip(), [value.strip() for value in listed.split(",")]
        if not re.fullmatch(r"[A-Za-z_][\w-]*", key) or not all(values) or not text.isprintable():
            raise UsageError(f"--sweep takes a key and its values, as in threads=1,2,4, and is {text!r:.60}")
        if re.fullmatch(r"\d+\.\.\d+", listed):
            raise UsageError(f"--sweep takes no range. List each value of {key}, with commas between them")
        if key in sweeps:
            raise UsageError(f"--sweep has {key} twice. Give all its values at once, with commas between them")
        if len({spell_out({key: value})[0] for value in values}) < len(values):
            raise UsageError(f"--sweep has one value of {key} twice")
        sweeps[key] = values
    require_few_cases(math.prod(map(len, sweeps.values())))
    return sweeps


def list_points(sweeps: Sweeps) -> list[Point]:
    """Return every combination of the values. With no sweep, that is one empty point."""
    return [dict(zip(sweeps, values, strict=True)) for values in itertools.product(*sweeps.values())]


def set_engine_parameter(case: Case, key: str, value: str, engines: Mapping[str, Engine]) -> Case | None:
    """In a stack, the innermost engine that has the parameter gets it."""
    places = [place for place, engine in enumerate(case.platform.stack(engines)) if key in engine.parameters]
    if places and key in dict(case.platform.layers[places[-1]].settings):
        raise UsageError(f"{case.platform} already sets {key}")
    return replace(case, platform=case.platform.with_setting(places[-1], key, value)) if places else None


def set_containers(case: Case, value: str) -> Case:
    if "@" in case.platform:
        raise UsageError(f"{case.platform} already sets the number of containers")
    return replace(case, platform=Platform(f"{case.platform}@{value}"))


def list_benchmark_parameters(request: Request, target: Target) -> dict[str, dict[str, float]]:
    """By benchmark, the defaults of those that can be swept."""
    definitions, sizes = target.catalog.benchmarks[request.host], target.machine.capabilities.sizes
    settable = {name: settable_parameters(definitions[name], request.scale, sizes) for name in request.benchmarks}
    return {name: {key: each[key] for key in each if key != "seconds"} for name, each in settable.items()}


def set_benchmark_parameter(case: Case, key: str, text: str, request: Request, target: Target) -> Case:
    defaults = list_benchmark_parameters(request, target)
    if len(having := [name for name in defaults if key in defaults[name]]) < len(defaults):
        raise UsageError(f"only some benchmarks have it. Add --benchmarks {','.join(having)}")
    is_whole = any(isinstance(each[key], int) for each in defaults.values())
    if not re.fullmatch(r"[0-9]{1,15}" if is_whole else r"[0-9]{1,15}(\.[0-9]+)?", text):
        raise UsageError(f"'{text:.60}' is not a {'whole ' * is_whole}number")
    parameters = case.parameters | {key: float(text) if "." in text else int(text)}
    for name in defaults:
        require_in_range(key, target.catalog.benchmarks[request.host][name], parameters)
    return replace(case, parameters=parameters)


def choose_setter(key: str, in_workload: Sequence[str], request: Request, target: Target) -> Setter:
    """`in_workload` are the keys that the workload has in braces."""
    engines, definitions = target.catalog.engines, target.catalog.benchmarks[request.host]
    of_engines = [name for engine in target.engines_of(request.variation.platforms) for name in engine.parameters]
    of_benchmarks = [name for each in list_benchmark_parameters(request, target).values() for name in each]
    of_splits = [CONTAINERS] if any(definitions[name].application for name in request.benchmarks) else []
    kinds: list[tuple[str, Sequence[str], Setter]] = [
        ("in the command", in_workload, lambda case, _: case),
        ("an engine's parameter", of_engines, lambda case, value: set_engine_parameter(case, key, value, engines)),
        (
            "a benchmark's parameter",
            of_benchmarks,
            lambda case, value: set_benchmark_parameter(case, key, value, request, target),
        ),
        ("the number of containers", of_splits, set_containers),
    ]
    found = {kind: setter for kind, keys, setter in kinds if key in keys}
    if not found and (owners := [name for name, engine in engines.items() if key in engine.parameters]):
        raise UsageError(f"--sweep {key} needs a platform that has that parameter, such as {owners[0]}")
    if not found and key in ("rate", "connections") and request.benchmarks == ["command"]:
        raise UsageError(f"--sweep {key} needs --port, for Tare's own HTTP load, or a {{{key}}} in the command")
    if not found and request.workloads:
        raise UsageError(f"--sweep {key} would change nothing, since the command has no {{{key}}}")
    require_known("key for --sweep", key, dict.fromkeys(name for _, keys, _ in kinds for name in keys))
    if len(found) > 1:
        advice = "Give it another name in the command" if key in in_workload else "Set one of them in a study file"
        raise UsageError(f"--sweep {key} could mean two things, since it is {' and '.join(found)}. {advice}")
    return next(iter(found.values()))


def move_to_point(case: Case, point: Point, setters: Mapping[str, Setter], target: Target) -> Case:
    """Return the case with those values of the point that it has a key for."""
    for key, value in point.items():
        with errors_in(f"--sweep {key}"):
            if moved := setters[key](case, value):
                moved.platform.validate(target.catalog.engines)
                case = replace(moved, point=case.point | {key: value})
    return case
