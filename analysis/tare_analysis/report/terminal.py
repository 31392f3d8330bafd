"""What a run prints when it ends: the answer, and before it the whole table if that is wanted."""

import itertools
import math
import os
import shlex
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tare_analysis.curves import Sweep
from tare_analysis.provenance import THIS_FOLDER
from tare_analysis.report.answer.names import full_title
from tare_analysis.report.notes import MINOR_CHECKS
from tare_analysis.report.page import MOST_NOTES, Page
from tare_analysis.report.sections.benchmarks import explain_costs
from tare_analysis.report.sections.sizing import tabulate_steps
from tare_analysis.report.sweeps.findings import list_columns
from tare_analysis.tables import Table
from tare_analysis.wording import counted, one_line, shorten
from tare_model.intervals import Verdict

COLOURS: dict[str, str] = {
    Verdict.SLOWER: "red",
    Verdict.FASTER: "blue",
    Verdict.EQUIVALENT: "green",
    Verdict.FAILED: "bold red",
}
# A screen has 24 lines, of which the report's path and the prompt take two.
COLUMNS, SCREEN_LINES = 80, 22
CASE_COLUMNS = 20


def wrap(text: str, width: int | None, indent: str = "", style: str = "") -> list[Text]:
    """Break the text between words. A file or a pipe has no width to keep to."""
    text = one_line(text)
    if width is None:
        return [Text(text, style)]
    lines = textwrap.wrap(text, width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return [Text(line, style) for line in lines]


def format_command(command: str, folder: Path) -> Text:
    """It is never broken into lines, so that it can be copied. A Tare that pip has installed has no ./tare."""
    command = command.replace("./tare", shlex.quote(os.environ.get("TARE_PROGRAM", "./tare")), 1)
    return Text(f"  {one_line(command.replace(THIS_FOLDER, shlex.quote(str(folder)), 1))}")


def format_table(page: Page, width: int | None, folder: Path) -> Iterator[Text]:
    longest = max((len(one_line(name)) for name in page.cases), default=0)
    name_width = max(8, min(longest, CASE_COLUMNS) if width else longest)
    columns = "  {:<" + str(name_width) + "} {:>3} {:>14} {:>7} {:>16}  "
    yield from wrap(f"Cost against {page.results.reference}", width, style="bold")
    yield Text(columns.format("case", "n", "value", "cost", "95% interval") + "verdict", "dim")
    for key, costs in page.costs.items():
        yield from wrap(full_title(page.results, *key), width, style="bold")
        for cost in (costs[name] for name in page.cases if name in costs):
            name, row = one_line(cost.case), cost.row
            if len(name) > name_width:
                yield Text(f"  {name}")
                name = ""
            factor = ("", "") if row.is_reference else cost.cell
            figures = columns.format(name, cost.rounds, one_line(cost.amount), *factor)
            yield Text.assemble(figures, (row.verdict_in_words, COLOURS.get(row.verdict, "dim")))
    legend = f"{explain_costs(page.costs, page.results.reference)} It is from the n rounds that both have."
    yield from wrap(legend, width, style="dim")
    if page.explain_commands:
        yield Text("To find out why a figure is slower:", "bold")
        yield from (format_command(command, folder) for command in page.explain_commands.values())
    yield Text()


def pad_columns(rows: Iterable[Sequence[str]], pad: Callable[[str, int], str]) -> list[str]:
    """Return a line for each row. The first column is flush left, and `pad` places the others."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    first, *rest = (max(map(len, column)) for column in zip(*cells, strict=True))
    return ["  ".join(["", row[0].ljust(first), *map(pad, row[1:], rest)]).rstrip() for row in cells]


def format_steps(steps: Table) -> list[Text]:
    head, *lines = pad_columns([steps.headings, *steps.rows], str.ljust)
    return [Text("Each step of the search", "bold"), Text(head, "dim"), *map(Text, lines), Text()]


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
        title = wrap(f"{page.screen.head_sweep(sweep)}, with 95% intervals:", width, style="bold")
        yield [*title, Text(head.rstrip(), "dim"), *(Text(line.rstrip()) for line in lines)]


def format_isolation(table: Table, width: int | None) -> list[list[Text]]:
    """Each figure's title has a line of its own, so that the columns fit."""
    head, *lines = pad_columns((row[1:] for row in (table.headings, *table.rows)), str.rjust)
    texts = [Text(head, "dim")]
    for title, group in itertools.groupby(zip(table.rows, lines, strict=True), key=lambda pair: pair[0][0]):
        texts += [*wrap(title, width, style="bold"), *(Text(line) for _, line in group)]
    return [texts + wrap(" ".join(table.notes), width, style="dim")]


def format_findings(page: Page, width: int | None) -> list[list[Text]]:
    isolation = page.screen.isolation
    paragraphs = format_isolation(isolation.tabulate(with_intervals=False), width) if isolation else []
    for finding in page.findings:
        if not (sentence := page.beyond_answer(finding)):
            continue
        lines = wrap(f"{finding.heading}. {sentence}", width, "  ")
        lines[0].stylize("bold", 0, len(finding.heading) + 1)
        paragraphs.append(lines + [line for text in finding.remedies for line in wrap(f"- {text}", width, "  ")])
    further = [wrap(sentence, width, "  ") for sentence in page.further_findings]
    # The remedies are what `explain` was asked for.
    paragraphs = further + paragraphs if page.results.request.tries_remedies else paragraphs + further
    return paragraphs + [lines for sweep in page.screen.leading_sweeps for lines in format_sweep(page, sweep, width)]


def take_what_fits(paragraphs: list[list[Text]], room: float) -> tuple[list[Text], int]:
    """Return the lines of the first paragraphs that fit, and how many paragraphs are left out."""
    lines: list[Text] = []
    for place, paragraph in enumerate(paragraphs):
        if len(lines) + len(paragraph) > room:
            return lines, len(paragraphs) - place
        lines += paragraph
    return lines, 0


def format_way_to_cause(page: Page, folder: Path) -> list[Text]:
    place = next((place for place in page.screen.largest_costs if place in page.explain_commands), None)
    return (
        [Text.assemble(("To find the cause:", "dim"), format_command(page.explain_commands[place], folder)[1:])]
        if place
        else []
    )


def format_answer(page: Page, width: int | None, room: float, folder: Path = Path(THIS_FOLDER)) -> list[Text]:
    """Return the answer, the findings and then the notes, as far as they fit in that many lines."""
    title = page.title if page.label in page.title else f"{page.label}: {page.title}"
    lines = [*wrap(f"{title}. {page.subtitle}", width, "  ", "dim"), *wrap(page.answer, width, style="bold")]
    notes = page.list_notes(with_advice=True)
    paragraphs = [wrap(note if note in page.problems else f"note: {note}", width, "  ", "yellow") for note in notes]
    if math.isinf(room):
        minor = [f"{check.finding} {check.advice}" for check in page.doubts if check.name in MINOR_CHECKS]
        paragraphs += [wrap(f"note: {note}", width, "  ", "yellow") for note in [*minor, *page.notes.routine]]
    else:
        # One long cause, such as a tool's output, must not crowd out the other caveats.
        paragraphs = [[*note[:2], Text("  ...", "yellow")] if len(note) > 3 else note for note in paragraphs]
    # The last line says what was left out, and the gravest note is shown however long the findings are.
    room, kept = room - len(lines) - 1, sum(map(len, paragraphs[:1]))
    paragraphs_found = format_findings(page, width)
    # The table of isolation is the answer, so it is shown however long it is.
    room = max(room, len(paragraphs_found[0]) + kept) if page.screen.isolation else room
    findings, findings_left = take_what_fits(paragraphs_found, room - kept)
    way = format_way_to_cause(page, folder)
    way_lines = sum(math.ceil(len(line) / (width or len(line))) for line in way)
    # With no limit, the table has every command already.
    if math.isinf(room) or len(findings) + kept + way_lines > room:
        way, way_lines = [], 0
    shown = paragraphs if math.isinf(room) else paragraphs[:MOST_NOTES]
    caveats, caveats_left = take_what_fits(shown, room - len(findings) - way_lines)
    caveats_left += len(paragraphs) - len(shown)
    lines += findings + caveats + way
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
            steps = tabulate_steps(page.results)
            lines += format_steps(steps) if steps.rows else format_table(page, width, folder)
    for page in pages:
        lines += format_answer(page, width, room, folder)
    if width:
        console.print(Text("\n").join(lines), soft_wrap=True)
    else:
        print("\n".join(line.plain for line in lines), flush=True)
