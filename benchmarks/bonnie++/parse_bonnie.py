"""Bonnie++'s CSV line. Its text table is rounded, and can disagree."""

from tare_runner.parsers import Metrics, ParseError, only_match

BLOCKS = ("putc", "put_block", "rewrite", "getc", "get_block", "seeks")
FILES = ("seq_create", "seq_stat", "seq_del", "ran_create", "ran_stat", "ran_del")
# By the number of fields: where each group starts. Every score is followed by its CPU use.
STARTS = {27: (2, 15), 48: (7, 24), 50: (9, 26)}


def parse(text: str) -> Metrics:
    line = only_match(r"^(?!format_version|name,)[^,\n]*(,[^,\n]*){20,}$", text)
    if not line:
        raise ParseError("there is no CSV line from Bonnie++")
    fields = [field.strip() for field in line[0].split(",")]
    if len(fields) not in STARTS:
        raise ParseError(f"the CSV line has {len(fields)} fields, and Bonnie++ writes 27, 48 or 50")
    cells = {
        name: fields[start + 2 * number]
        for names, start in zip((BLOCKS, FILES), STARTS[len(fields)], strict=True)
        for number, name in enumerate(names)
    }
    # An empty cell was not run, and +++++ was too fast to time. Neither is zero.
    return {name: float(cell) for name, cell in cells.items() if cell.strip("+")}
