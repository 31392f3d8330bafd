"""What a run prints when it ends: the answer, and before it the whole table if that is wanted."""

import math
import shlex
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tare_analysis.curves import Sweep
from tare_analysis.numerals import amount, percent, span
from tare_analysis.provenance import THIS_FOLDER
from tare_analysis.report.answer.names import full_title
from tare_analysis.report.page import MOST_NOTES, Page
from tare_analysis.report.sweeps.findings import list_columns
from tare_analysis.wording import counted, one_line, shorten
from tare_model.intervals import Verdict

COLOURS: dict[str, str] = {
    Verdict.SLOWER: "red",
    Verdict.FASTER: "blue",
    Verdict.EQUIVALENT: "green",
    Verdict.FAILED: "bold red",
}
LEGEND = (
    "Below 100 is worse, in any unit. The percentage is the geometric mean of each round's ratio. Go by it and not "
    "by the means, which may be of different rounds."
)
# A screen has 24 lines, of which the report's path and the prompt take two.
COLUMNS, SCREEN_LINES = 80, 22
# These lines are kept for the gravest caveats, however long the findings are.
LEAST_CAVEAT_LINES = 3
CASE_COLUMNS = 24


def wrap(text: str, width: int | None, indent: str = "", style: str = "") -> list[Text]:
    """Break the text between words. A file or a pipe has no width to keep to."""
    text = one_line(text)
    if width is None:
        return [Text(text, style)]
    lines = textwrap.wrap(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return [Text(line, style) for line in lines]


def format_table(page: Page, width: int | None, folder: Path) -> Iterator[Text]:
    longest = max((len(one_line(name)) for name in page.cases), default=0)
    name_width = max(8, min(longest, CASE_COLUMNS) if width else longest)
    columns = "  {:<" + str(name_width) + "} {:>4} {:>9} {:>7} {:>17}  "
    yield from wrap(f"Performance as a percentage of {page.results.reference}", width, style="bold")
    yield Text(columns.format("case", "n", "mean", "%", "95% interval") + "verdict", "dim")
    for key, cells in page.cells.items():
        unit = next(iter(cells.values())).unit
        yield from wrap(full_title(page.results, *key) + (f" ({unit})" if unit else ""), width, style="bold")
        for row in (cells[name] for name in page.cases if name in cells):
            name = one_line(row.case)
            if len(name) > name_width:
                yield Text(f"  {name}")
                name = ""
            figures = columns.format(
                name, row.n, amount(row.mean), percent(row.relative), span(row.ci_low, row.ci_high)
            )
            yield Text.assemble(figures, (row.verdict_in_words, COLOURS.get(row.verdict, "dim")))
    yield from wrap(LEGEND, width, style="dim")
    if page.explain_commands:
        yield Text("To find out why a figure is slower:", "bold")
        # A command is never broken into lines, so that it can be copied.
        for command in page.explain_commands.values():
            yield Text(f"  {one_line(command.replace(THIS_FOLDER, shlex.quote(str(folder)), 1))}")
    yield Text()


def format_sweep(page: Page, sweep: Sweep, width: int | None) -> Iterator[list[Text]]:
    """Yield a table with a row for each value, or several if its curves do not fit beside each other."""
    columns = [[shorten(one_line(cell), 36) for cell in column] for column in list_columns(page.results, sweep)]
    values, *curves = ([f"  {cell:<{max(map(len, column))}}" for cell in column] for column in columns)
    tables: list[list[str]] = []
    for column in curves:
        if not tables or len(tables[-1][0] + column[0]) > (width or math.inf):
            tables.append(values)
        tables[-1] = [line + cell for line, cell in zip(tables[-1], column, strict=True)]
    for head, *lines in tables:
        title = wrap(f"{page.head_sweep(sweep)}, with 95% intervals:", width, style="bold")
        yield [*title, Text(head.rstrip(), "dim"), *(Text(line.rstrip()) for line in lines)]


def format_findings(page: Page, width: int | None) -> list[list[Text]]:
    paragraphs = []
    for finding in page.findings:
        lines = wrap(f"{finding.heading}. {finding.sentence}", width, "  ")
        lines[0].stylize("bold", 0, len(finding.heading) + 1)
        paragraphs.append(lines + [line for text in finding.remedies for line in wrap(f"- {text}", width, "  ")])
    paragraphs += [wrap(sentence, width, "  ") for sentence in page.further_findings]
    return paragraphs + [lines for sweep in page.leading_sweeps for lines in format_sweep(page, sweep, width)]


def take_what_fits(paragraphs: list[list[Text]], room: float) -> tuple[list[Text], int]:
    """Return the lines of the first paragraphs that fit, and how many paragraphs are left out."""
    lines: list[Text] = []
    for place, paragraph in enumerate(paragraphs):
        if len(lines) + len(paragraph) > room:
            return lines, len(paragraphs) - place
        lines += paragraph
    return lines, 0


def format_answer(page: Page, width: int | None, room: float) -> list[Text]:
    """Return the findings and then the caveats, as far as they fit in that many lines."""
    title = page.title if page.label in page.title else f"{page.label}: {page.title}"
    lines = wrap(f"{title}{page.scope and f': cost {page.scope}'}. {page.subtitle}", width, "  ", "bold")
    notes = page.list_notes(with_advice=True)
    paragraphs = [wrap(note if note in page.problems else f"note: {note}", width, "  ", "yellow") for note in notes]
    if width:
        # One long cause, such as a tool's output, must not crowd out the other caveats.
        paragraphs = [[*note[:2], Text("  ...", "yellow")] if len(note) > 3 else note for note in paragraphs]
    # The last line says what was left out.
    room -= len(lines) + 1
    kept = min(LEAST_CAVEAT_LINES, sum(map(len, paragraphs)))
    findings, findings_left = take_what_fits(format_findings(page, width), room - kept)
    shown = paragraphs if math.isinf(room) else paragraphs[:MOST_NOTES]
    caveats, caveats_left = take_what_fits(shown, room - len(findings))
    caveats_left += len(paragraphs) - len(shown)
    lines += findings + caveats
    left_out = [
        counted(count, f"more {noun}") for count, noun in ((findings_left, "finding"), (caveats_left, "note")) if count
    ]
    if left_out:
        lines.append(Text(f"The report has {' and '.join(left_out)}. --table prints everything.", "dim"))
    return lines


def show_pages(pages: Sequence[Page], table: bool = False, folder: Path = Path(THIS_FOLDER)) -> None:
    """Print each page's answer. A terminal gets one screen unless `table` asks for all, and a pipe always gets all."""
    console = Console(markup=False, highlight=False, emoji=False)
    width = min(COLUMNS, console.width) if sys.stdout.isatty() else None
    lines: list[Text] = []
    room = max(SCREEN_LINES // len(pages), SCREEN_LINES // 2) if width and not table else float("inf")
    if table or not width:
        for page in pages:
            lines += wrap(page.label, width, style="bold") if pages[1:] else []
            lines += format_table(page, width, folder)
    for page in pages:
        lines += format_answer(page, width, room)
    if width:
        console.print(Text("\n").join(lines), soft_wrap=True)
    else:
        print("\n".join(line.plain for line in lines), flush=True)
