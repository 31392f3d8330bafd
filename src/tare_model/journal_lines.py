"""Reads a journal's file line by line, so that no damage to it can fill the memory."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tare_model.errors import TareError

LONGEST_LINE_MIB = 128
# This stands for a line that could not be parsed.
NOT_JSON = object()


def read_lines(path: Path) -> Iterator[bytes]:
    """Yield each line with its newline, which the last may lack."""
    with path.open("rb") as file:
        for number in itertools.count(1):
            if not (line := file.readline((LONGEST_LINE_MIB << 20) + 1)):
                return
            if len(line) > LONGEST_LINE_MIB << 20:
                raise TareError(
                    f"{path} is damaged: line {number} is over {LONGEST_LINE_MIB} MiB, which is the most that Tare "
                    "reads. Remove that line, or restore the file from a copy."
                )
            yield line


def parse_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Parse each line. A last line that a crash cut short was never finished, and is left out."""
    for number, line in enumerate(read_lines(path), 1):
        try:
            # It takes a byte-order mark as well.
            yield number, json.loads(line)
        except (ValueError, RecursionError):
            if line.endswith(b"\n") and line.strip():
                yield number, NOT_JSON
