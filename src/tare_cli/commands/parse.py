"""`tare parse`."""

import argparse
import json
import sys
from pathlib import Path

from tare_model.errors import TareError
from tare_runner import parsers

SUMMARY = "print a tool's saved output as JSON"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", metavar="TOOL", help="the program's own name, such as bonnie++")
    parser.add_argument("file", metavar="FILE", help="its output; - is standard input")


def run(args: argparse.Namespace) -> int:
    # An unknown tool is refused before standard input is waited for.
    parsers.parser(args.tool)
    output = sys.stdin.buffer.read() if args.file == "-" else Path(args.file).read_bytes()
    try:
        print(json.dumps(parsers.parse(args.tool, parsers.decode(output)), indent=2))
    except parsers.ParseError as error:
        raise TareError(f"{args.file}: {error}") from None
    return 0
