"""Keeps all the values of a metric in one unit, whichever units its tool prints.

That is the metric's own unit. If it has none that is known, it is the first that the tool printed in the run.
"""

from collections.abc import Mapping
from typing import Any

from tare_model.benchmark import Combine, Metric
from tare_model.units import SIZES, Kind, UnitError, find_factor, parse_unit, scale, with_binary_prefix
from tare_runner.parsers import Metrics, ParseError, Reading

# A measurement's `extras`. Its `units` are those that the tool printed, and its `steps` are what its values move in.
Extras = dict[str, Any]


class BinaryReading(Reading):
    """A size from a tool such as wrk, which writes MB for MiB. Its user means the same by the metric's unit."""


class LooseReading(Reading):
    """Its unit stands between it and another number, and may be that one's label, as in "rate 100 seconds 2"."""


def find_factor_between(reading: Reading, unit: str) -> float:
    """Return what gives a reading in the unit of another. Only zero needs no unit beside a number that has one."""
    if not reading or reading.unit == unit:
        return find_factor(reading.unit, unit) if reading.unit and unit else 1
    if not (reading.unit and unit) and not parse_unit(reading.unit or unit).is_multiplier:
        raise UnitError(f"one is in {reading.unit or unit}, and another has no unit")
    return find_factor(reading.unit, unit)


def to_metrics_unit(reading: Reading, metric: Metric) -> tuple[float, str]:
    """Return the factor, and the printed unit that is left once a multiplier is part of the number."""
    printed, wanted = parse_unit(reading.unit), parse_unit(metric.unit)
    if printed.is_multiplier and wanted.kind not in SIZES and not wanted.power:
        return printed.size, ""
    if not (reading.unit and wanted.is_known):
        return 1, reading.unit
    target = with_binary_prefix(metric.unit) if isinstance(reading, BinaryReading) else metric.unit
    if isinstance(reading, LooseReading) and printed.kind != wanted.kind:
        return 1, ""
    return find_factor(reading.unit, target), reading.unit


def is_exact(reading: Reading, metric: Metric) -> bool:
    """Return whether it was counted and not rounded: a whole number of things, or a zero that is no speed."""
    units = parse_unit(reading.unit), parse_unit(metric.unit)
    if metric.combine in (Combine.TIME, Combine.RATE) or any(unit.kind == Kind.TIME or unit.is_rate for unit in units):
        return False
    return not reading or (reading.step == 1 and not any(unit.is_known for unit in units))


def rescale(values: Metrics, extras: Extras, factors: Mapping[str, float]) -> tuple[Metrics, Extras]:
    def convert(name: str, value: float) -> float:
        return scale(float(value), factors.get(name, 1))

    if all(factor == 1 for factor in factors.values()):
        return {name: float(value) for name, value in values.items()}, extras
    changed = {
        "steps": {name: convert(name, step) for name, step in extras.get("steps", {}).items()},
        "distributions": {
            name: [[convert(name, value), count] for value, count in pairs]
            for name, pairs in extras.get("distributions", {}).items()
        },
    }
    converted = {name: convert(name, value) for name, value in values.items()}
    return converted, extras | {name: part for name, part in changed.items() if part}


def take_readings(values: Metrics, extras: Extras, metrics: Mapping[str, Metric]) -> tuple[Metrics, Extras]:
    """Return one run's values as plain numbers in their metrics' units."""
    factors, units, steps = {}, {}, {}
    for name, reading in values.items():
        if not isinstance(reading, Reading):
            continue
        try:
            factors[name], unit = to_metrics_unit(reading, metrics[name])
        except UnitError as error:
            raise ParseError(f"{name} was printed as {reading:g} {reading.unit}, but {error}") from None
        if unit or (reading and metrics[name].may_be_zero):
            units[name] = unit
        if not is_exact(reading, metrics[name]):
            steps[name] = reading.step
    noted = {"units": units, "steps": steps}
    return rescale(values, extras | {name: part for name, part in noted.items() if part}, factors)


def keep_to_units(
    values: Metrics, extras: Extras, metrics: Mapping[str, Metric], first_units: dict[str, str]
) -> tuple[Metrics, Extras]:
    """Return them in the units that were printed first. `first_units` gains those of the metrics that it lacks."""
    factors, units = {}, dict(extras.get("units", {}))
    for name, unit in extras.get("units", {}).items():
        first, is_converted = first_units.setdefault(name, unit), parse_unit(metrics[name].unit).is_known
        if is_converted and unit and first:
            continue
        try:
            factor = find_factor_between(Reading(values[name], unit), first)
            if is_converted and values[name] and unit != first:
                raise UnitError(f"one is in {unit or first}, and another has no unit")
        except UnitError as error:
            raise ParseError(f"the values of {name} were printed in different units: {error}") from None
        if not is_converted:
            factors[name], units[name] = factor, first
    return rescale(values, extras | {"units": units} if units else extras, factors)
