"""`tare parse`."""

import argparse
import json
import sys
from pathlib import Path

from tare_model.errors import TareError
from tare_model.saved_text import decode_text
from tare_runner import parsers
from tare_runner.progress import say

SUMMARY = "print a tool's saved output as JSON"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="the program's own name, such as bonnie++")
    parser.add_argument("file", metavar="FILE", help="its output; - is standard input")


def run(args: argparse.Namespace) -> int:
    # An unknown tool is refused before standard input is waited for.
    parsers.parser(args.tool)
    output = sys.stdin.buffer.read() if args.file == "-" else Path(args.file).read_bytes()
    try:
        # As in a run, a stray byte beside the numbers does no harm.
        text = decode_text(output, errors="replace")
        metrics, warnings = parsers.parse(args.tool, text), parsers.list_warnings(args.tool, text)
    except TareError as error:
        raise TareError(f"{args.file}: {error}") from None
    print(json.dumps(metrics, indent=2))
    for warning in warnings:
        say(f"warning: {warning}")
    return 0
