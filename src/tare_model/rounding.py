"""How far a tool's rounding may have moved a figure. More rounds do not make up for it."""

import itertools
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal

from tare_model.statistics import standard_deviation

# A clock's tick may be up to this many of the last digit that a tool prints. That of redis-benchmark is 8.
MOST_DIGITS_IN_A_TICK = 10


def find_rounding_error(values: Sequence[float], steps: Sequence[float]) -> float:
    """Return how far rounding to these steps may have moved the values' mean. Values that scatter even it out."""
    scatter = standard_deviation(values) if len(values) > 1 else 0
    return max(0, math.fsum(steps) / len(steps) / 2 - scatter)


def find_last_digit(value: float) -> float:
    return 10.0 ** min(0, int(Decimal(f"{value:.12g}").as_tuple().exponent))


def find_hidden_step(own: Mapping[int, float], reference: Mapping[int, float], digit: float) -> float:
    """Return the tick that two series of times may be counted in, if they tie in half of their rounds or more.

    Times that are measured finely enough never tie. `digit` is the last one that was printed, or 0 if unknown.
    """
    ties = [value == reference[number] for number, value in own.items() if number in reference]
    # A step that is no power of ten is the tick itself, as a parser has given it.
    is_tick_known = digit and Decimal(f"{digit:.6g}").normalize().as_tuple().digits != (1,)
    if not ties or 2 * sum(ties) < len(ties) or is_tick_known:
        return 0
    values = {*own.values(), *reference.values()}
    digit = digit or min(map(find_last_digit, values))
    gaps = (high - low for low, high in itertools.pairwise(sorted({0, *values})))
    return min([MOST_DIGITS_IN_A_TICK * digit, *gaps])


def find_error(values: Mapping[int, float], steps: Mapping[int, float], least_step: float = 0) -> float:
    """Return how far the mean of one platform's rounds may be off, in their unit."""
    if not values or not (steps or least_step):
        return 0
    return find_rounding_error(list(values.values()), [max(steps.get(number, 0), least_step) for number in values])
