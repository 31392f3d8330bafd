"""Draws the steps from the reference to a platform, one for each mechanism, and then the remedy."""

from collections.abc import Iterator

from tare_analysis.factors import name_scale
from tare_analysis.numerals import rough_percent
from tare_analysis.report.explanation.accounts import Account
from tare_analysis.report.explanation.points import Costs, Points
from tare_analysis.report.figures.drawing import GREEN, ORANGE, WIDTH, Axis, Drawing
from tare_analysis.report.figures.rows import Mark, draw_rows, make_room
from tare_analysis.results import Results
from tare_analysis.units import quantity
from tare_analysis.wording import shorten

BARS_START, BARS_END, PITCH = 116, 232, 14
LEVEL, CAUSE, OTHER = "#8b9bb0", ORANGE, "#c9c9c9"
KEY = {"measured": LEVEL, "a cause": CAUSE, "no sure cause": OTHER, "remedied": GREEN}


def list_steps(account: Account, margin: float) -> list[tuple[str, Points, str]]:
    """Return each step's label, cost and colour. Their costs add up to the platform's."""
    parts = (share for share in account.shares if not share.is_worse_when_off)
    shares = sorted(parts, key=lambda share: (share.gain.switch.layer, not share.is_cause))
    steps = [(share.title, share.points, CAUSE if share.is_cause else OTHER) for share in shares]
    steps = [(label.removeprefix("the "), points, colour) for label, points, colour in steps if points.is_known]
    rest = account.remainder
    if rest.is_known and (len(steps) > 1 or account.survey.others or len(shares) < len(account.shares)):
        size = account.cost.size - rest.size - sum(points.size for _, points, _ in steps)
        half = (account.interaction.high - account.interaction.low) / 2
        colour = CAUSE if account.interaction.stands_out(margin) else OTHER
        steps.append((account.interaction_title, Points(size, size - half, size + half), colour))
    if not rest.is_known or len(steps) < len(shares):
        rest = Points(account.cost.size - sum(points.size for _, points, _ in steps))
    return [*steps, ("unexplained", rest, LEVEL if rest.stands_out(margin) else OTHER)]


def list_bars(results: Results, account: Account) -> Iterator[Mark]:
    """Their places are factors, so the reference is at 1."""
    # A cost lowers a score, and raises a time.
    direction = -Costs(results, account.benchmark, account.metric).sign

    def level_bar(label: str, cost: Points, colour: str) -> Mark:
        factor = cost.as_factor(results.metric(account.benchmark, account.metric))
        return Mark(label, colour, factor.times, (factor.low, factor.high), 0, factor.short if cost.size else "")

    yield level_bar(account.reference, Points(0), LEVEL)
    level = 1.0
    for label, points, colour in list_steps(account, results.request.stop.margin):
        end, *ends = (level + direction * size / 100 for size in (points.size, points.low, points.high))
        sign = "+" if end >= level else "\N{MINUS SIGN}"
        size = account.in_units(abs(points.size)) if account.is_in_units else f"{rough_percent(abs(points.size))}%"
        yield Mark(label, colour, end, (ends[0], ends[1]), level, sign + size)
        level = end
    yield level_bar(results.case_title(account.case), account.cost, LEVEL)
    if account.causes and account.outcome and account.outcome.cost.is_known:
        yield level_bar("with the remedy, afresh", account.outcome.cost, GREEN)


def draw_waterfall(results: Results, account: Account, title: str = "") -> Drawing:
    bars = list(list_bars(results, account))
    axis = Axis(min(0, *(bar.value for bar in bars)), 1.12 * max(bar.value for bar in bars), BARS_START, BARS_END)
    bars, metric = make_room(bars, BARS_START), results.metric(account.benchmark, account.metric)
    emulated = ", emulated" if results.is_emulated(account.case) else ""
    value = quantity(account.reference_value, account.unit)
    across = f"{name_scale([metric], shorten(account.reference, 14))} ({value}){emulated}"
    shapes = [*axis.across(PITCH * len(bars), across), *draw_rows(bars, axis, PITCH)]
    name = f"waterfall {account.case} {account.benchmark} {account.metric}"
    drawing = Drawing(name, WIDTH, PITCH * len(bars) + 27, shapes)
    return drawing.with_title(title, KEY) if title else drawing
