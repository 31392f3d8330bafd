"""Draws a differential flame graph: a frame is as wide as its time in the case, and coloured by what is more there."""

from collections import defaultdict
from collections.abc import Iterator

from tare_analysis.report.explanation.leads import ProfilePair, Side, Stack
from tare_analysis.report.figures.drawing import LETTER_WIDTH, Drawing, Label, Line, Shape
from tare_analysis.report.sections.section import Block
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.units import quantity
from tare_analysis.wording import counted, shorten

WIDTH, PITCH, NARROWEST = 560, 11, 1.0
MUCH_MORE, MORE, SAME, LESS = "#ee8b5c", "#f7cdb5", "#dddddd", "#a9c8ec"
KEY = {"over twice the time": MUCH_MORE, "more time": MORE, "within 10%": SAME, "less time": LESS}


def add_up_frames(side: Side) -> dict[Stack, float]:
    """Return the mean seconds of each frame, with all that it calls."""
    frames: dict[Stack, float] = defaultdict(float)
    for stacks in side.values():
        for stack, seconds in stacks.items():
            for depth in range(len(stack) + 1):
                frames[stack[:depth]] += seconds / len(side)
    return frames


def choose_colour(own: float, theirs: float) -> str:
    if own > 1.1 * theirs:
        return MUCH_MORE if own > 2 * theirs else MORE
    return LESS if own < 0.9 * theirs else SAME


def draw_frames(own: dict[Stack, float], theirs: dict[Stack, float]) -> Iterator[Shape]:
    scale, free = (WIDTH - 4) / own[()], {Stack(): 2.0}
    # In this order each frame comes after its caller.
    for frame in sorted(frame for frame, seconds in own.items() if frame and seconds * scale >= NARROWEST):
        start, width, y = free[frame[:-1]], own[frame] * scale, PITCH * (len(frame) - 0.5)
        free[frame], free[frame[:-1]] = start, start + width
        yield Line([(start, y), (start + width - 0.5, y)], choose_colour(own[frame], theirs.get(frame, 0)), PITCH - 1)
        if (letters := int((width - 3) / LETTER_WIDTH)) >= 4:
            yield Label(start + 2, y + 3, shorten(frame[-1], letters))


def draw_flames(pair: ProfilePair) -> Drawing:
    own, theirs = add_up_frames(pair.own), add_up_frames(pair.theirs)
    shapes = list(draw_frames(own, theirs))
    bottom = max(shape.points[0][1] for shape in shapes if isinstance(shape, Line)) + PITCH
    title = (
        f"{pair.benchmark} on {pair.case} ({quantity(own[()], 's')} of all threads in one run), "
        f"against {pair.reference} ({quantity(theirs[()], 's')}). Callers are above."
    )
    return Drawing(f"flame {pair.case} {pair.benchmark}", WIDTH, bottom, shapes).with_title(title, KEY)


def build_block(results: Results, pair: ProfilePair) -> Block:
    rows = [[lead.place, lead.amounts[0], " to ".join(lead.amounts[1:])] for lead in pair.leads]
    table = Table(f"leads {pair.case} {pair.benchmark}", ["Lead", "More in one run", "Interval"], "lrr", rows)
    text = (
        f"perf watched both sides in {counted(len(pair.rounds), 'round')} of their own. The times are summed over "
        "threads, so they can exceed the run's. A lead was chosen among many functions, and its 95% interval does not "
        "allow for that. A name in brackets is a file that has no symbols."
    )
    text += f" Waits were left out, since {pair.problem}." if pair.problem else ""
    heading = f"Profile: {results.title(pair.benchmark)}, on {results.case_title(pair.case)}"
    return Block(heading, text, [draw_flames(pair)], [table] if rows else [])
