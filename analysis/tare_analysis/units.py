"""What a unit says about its metric, and how an amount of it is written."""

from tare_analysis.numerals import amount, round_to
from tare_model.units import find_seconds, parse_unit

# Each unit of time is used from this many seconds up.
TIME_STEPS = {"s": 0.1, "ms": 1e-3, "µs": 1e-6, "ns": 0}


def is_time(unit: str) -> bool:
    return parse_unit(unit).is_time


def is_speed(unit: str) -> bool:
    """Return whether "slower" and "faster" can be said of it. They cannot of memory, or of a share of a CPU."""
    return is_time(unit) or parse_unit(unit).is_rate


def choose_unit(value: float, unit: str) -> tuple[str, float]:
    """Return the unit in which a time is easiest to read, and the factor that leads to it. Other units stay."""
    if unit not in (*TIME_STEPS, "us", "\u03bcs") or not abs(value) > 0:
        return unit, 1
    # What was measured in a smaller unit turns into seconds only from a whole second on.
    steps = TIME_STEPS if unit == "s" else TIME_STEPS | {"s": 1}
    chosen = next(name for name, least in steps.items() if round_to(abs(value) * find_seconds(unit), 9) >= least)
    return chosen, find_seconds(unit) / find_seconds(chosen)


def split_quantity(value: float, unit: str, digits: int) -> tuple[str, str]:
    """Return the rounded number and what follows it, in the multiple of the unit that is easiest to read."""
    unit, factor = choose_unit(round_to(value, digits), unit)
    number, _, prefix = amount(round_to(round_to(value, digits) * factor, digits)).partition(" ")
    if prefix and unit in ("bit/s", "B/s"):
        return number, f" {prefix}{unit}"
    multiple = {"M": " million", "G": " billion"}.get(prefix, "")
    return number, multiple + (unit[1:] if unit.startswith("1/") else f" {unit}".rstrip())


def quantity(value: float, unit: str, digits: int = 3) -> str:
    return "".join(split_quantity(value, unit, digits))


def quantity_range(values: list[float], unit: str, digits: int = 3) -> str:
    """Return the least and the greatest, or one amount if they read the same."""
    least, greatest = split_quantity(min(values), unit, digits), split_quantity(max(values), unit, digits)
    if least == greatest:
        return "".join(least)
    return f"{least[0] if least[1] == greatest[1] else ''.join(least)} to {''.join(greatest)}"


def spell_unit(unit: str) -> str:
    """On an axis, a lone "s" would be overlooked."""
    return "seconds" if unit == "s" else unit
