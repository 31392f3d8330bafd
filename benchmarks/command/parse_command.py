"""The user's own command: the time that stopwatch.c adds, and the number that the user's pattern finds."""

import json
import re

from tare_runner.parsers import Metrics, ParseError, only_match


def parse(text: str) -> Metrics:
    if not (last := only_match(r"^tare-stopwatch: (.*)", text)):
        raise ParseError("the command did not finish")
    found = json.loads(last[1])
    if found["pattern"] is None:
        return {"time": found["seconds"]}
    matches = list(re.finditer(found["pattern"], text[: last.start()], re.MULTILINE))
    if len(matches) != 1:
        raise ParseError(f"--metric must match the command's output once, and matched {len(matches)} times")
    # A pattern that stops at a comma, or inside a number, would give a part of it.
    number, after = matches[0][1] or "", text[matches[0].end(1) :]
    if not re.fullmatch(r"\s*\+?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", number) or re.match(
        r"([.,]|[eE][-+]?)?\d", after
    ):
        around = matches[0][0] + after[:8].splitlines()[0]
        raise ParseError(f"--metric found '{number}' in '{around}', which is not the whole of a plain number")
    return {"time": found["seconds"], "value": float(number)}
