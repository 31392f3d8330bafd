"""Makes a request a search for `tare size`, and refuses one that could find nothing."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tare_cli.request.target import Target
from tare_model.benchmark import Better, Metric
from tare_model.case import Case
from tare_model.errors import UsageError, concerning, errors_in, require_known
from tare_model.flags import Flags
from tare_model.neighbour import NEIGHBOUR_SETTINGS
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.sizing import RATE, Goal, Sizing
from tare_model.stop_rule import StopRule
from tare_model.units import UnitError, find_factor, scale
from tare_runner.size.steps import list_ladders, with_values

DEFAULT_PLATFORM = Platform("docker")
# These rounds, with no limit or at a low rate, show whether a search is worth its time.
FIRST_ROUNDS, FIRST_RATE = 2, "10"
# The search decides these for itself.
REFUSED = ("sweep", *NEIGHBOUR_SETTINGS, "max_loss", "precision", "budget", "baseline", "reference")


@concerning("target")
def parse_goal(text: str, metrics: Mapping[str, Metric]) -> Goal:
    if not (found := re.fullmatch(r"\s*([\w.]+)\s*([<>])=?\s*([0-9]*\.?[0-9]+)\s*([^\d\s,.].*?)?\s*", text)):
        raise UsageError(f"--target takes a metric and its limit, as in 'p99<20ms', and is {text!r:.60}")
    name, sign, number, unit = found[1].replace(".", ""), found[2], float(found[3]), found[4]
    with errors_in(f"--target {text.strip()}"):
        require_known("metric", name, metrics)
        metric, is_ceiling = metrics[name], sign == "<"
        if is_ceiling != (metric.better == Better.LOWER):
            raise UsageError(f"a {metric.better} {name} is better, so it needs {'>' if is_ceiling else '<'}")
        if not number:
            raise UsageError("its limit must be above 0")
        if unit and not metric.unit:
            raise UsageError(f"{name} has no unit. Give it one with --unit")
        try:
            limit = scale(number, find_factor(unit or metric.unit, metric.unit))
        except UnitError as error:
            raise UsageError(str(error)) from None
    return Goal(text=text.strip(), metric=name, limit=limit, is_ceiling=is_ceiling)


@concerning("platforms")
def require_can_limit(case: Case, request: Request, flags: Flags, target: Target) -> None:
    engines, stack = target.catalog.engines, case.platform.stack(target.catalog.engines)
    ladders = list_ladders(case, flags.find, target.machine, engines)
    if not ladders or stack[-1].is_virtual_machine:
        raise UsageError(f"{case.name} has no limit of CPUs or memory left to set. Give --platforms docker or podman.")
    limited = with_values(case, {key: values[0] for key, values in ladders.items()}, engines)
    if (obstacle := target.find_obstacle(limited, request)) and obstacle.skips:
        is_http = request.workload and request.workload.service and request.workload.service.is_http
        other = " --find rate sets no limit, and finds the highest rate that holds the target." if is_http else ""
        raise UsageError(f"{case.name} cannot be given limits here: {obstacle.cause}. {obstacle.remedy}{other}")


def make_search(request: Request, flags: Flags, target: Target) -> Request:
    if refused := [name for name in REFUSED if getattr(flags, name) not in (None, [])]:
        with concerning(*refused):
            raise UsageError(f"size chooses its own cases and rounds, so leave out --{refused[0].replace('_', '-')}")
    if len(request.workloads) != 1 or not (workload := request.workload) or workload.compose or workload.parts:
        raise UsageError(
            "size takes one command or one server of your own: --command or --image, and for a server --port"
        )
    sizing = Sizing(goals=[parse_goal(text, workload.definition.metrics) for text in flags.targets], find=flags.find)
    cases = [replace(case, reference=case.name) for case in request.cases]
    if flags.find == RATE:
        if not (workload.service and workload.service.is_http):
            raise UsageError("--find rate needs a server under Tare's own load. Give its --port")
        cases = [with_values(case, {RATE: FIRST_RATE}, target.catalog.engines) for case in cases]
    for case in cases if flags.find != RATE else []:
        require_can_limit(case, request, flags, target)
    return replace(request, sizing=sizing, cases=cases, stop=StopRule(rounds=flags.rounds or FIRST_ROUNDS))
