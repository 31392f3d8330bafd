"""Bonnie++'s CSV line. Its text table is rounded, and can disagree."""

import re

from tare_runner.parsers import Metrics, ParseError, only_match

BLOCKS = ("putc", "put_block", "rewrite", "getc", "get_block", "seeks")
FILES = ("seq_create", "seq_stat", "seq_del", "ran_create", "ran_stat", "ran_del")
# By the format's version: the number of fields, and where each group starts. Every score is followed by its CPU use.
LAYOUTS = {"1.96": (48, 7, 24), "1.97": (48, 7, 24), "1.98": (50, 9, 26)}
UNVERSIONED = (27, 2, 15)


def parse(text: str) -> Metrics:
    line = only_match(r"^(?!format_version|name,)[^,\n]*(,[^,\n]*){20,}$", text)
    if not line:
        raise ParseError("there is no CSV line from Bonnie++")
    fields = [field.strip() for field in line[0].split(",")]
    if re.fullmatch(r"\d\.\d\d", fields[0]) and fields[0] not in LAYOUTS:
        raise ParseError(f"Bonnie++'s CSV format {fields[0]} is not known")
    length, *starts = LAYOUTS.get(fields[0], UNVERSIONED)
    if len(fields) != length:
        raise ParseError(f"the CSV line has {len(fields)} fields, and its format has {length}")
    cells = {
        name: fields[start + 2 * number]
        for names, start in zip((BLOCKS, FILES), starts, strict=True)
        for number, name in enumerate(names)
    }
    # An empty cell was not run, and +++++ was too fast to time. Neither is zero.
    return {name: float(cell) for name, cell in cells.items() if cell.strip("+")}
