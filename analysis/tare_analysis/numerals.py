"""How figures are written for people."""

import math


def percent(value: float) -> str:
    if math.isnan(value):
        return ""
    return f"{value:.0f}" if value >= 1000 else f"{value:.1f}" if value >= 1 else f"{value:#.2g}"


def span(low: float, high: float) -> str:
    if math.isnan(low):
        return ""
    return "too wide to say" if high > 1000 * low else f"{percent(low)} to {percent(high)}"


def amount(value: float) -> str:
    """Four significant digits, or the whole number up to a million."""
    if math.isnan(value):
        return ""
    for size, prefix in ((1e9, "G"), (1e6, "M")):
        if abs(value) >= size:
            return f"{value / size:.4g} {prefix}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0:.4g}"


def figure(relative: float, low: float, high: float) -> str:
    return percent(relative) + ("" if math.isnan(low) else f" ({span(low, high)})")


def round_to(value: float, digits: int) -> float:
    """Round to that many significant digits."""
    return float(f"{value:.{digits}g}")


def rough_percent(value: float) -> str:
    """Write a percentage for a sentence. A loss of 99.7% must not read as all of it."""
    if 99.5 <= value < 100:
        return f"{math.floor(value * 10) / 10}"
    return f"{value:,.0f}" if abs(value) >= 10 else f"{round_to(value, 2):g}" if abs(value) >= 1 else f"{value:.1f}"
