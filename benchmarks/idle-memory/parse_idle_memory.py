"""The lines of idle-memory.sh."""

import re

from tare_runner.parsers import Metrics, ParseError


def parse(text: str) -> Metrics:
    readings = re.findall(r"^instances: (\d+), added: (-?\d+) KiB$", text, re.MULTILINE)
    if not readings:
        raise ParseError("no instance was measured")
    if len(dict(readings)) < len(readings):
        raise ParseError("the output holds several runs; give one at a time")
    return {f"at_{count}": int(added) / 1024 / int(count) for count, added in readings}
