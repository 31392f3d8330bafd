"""`tare inspect`. It changes nothing, and builds nothing."""

import argparse
import json
import sys
from dataclasses import asdict

from tare_cli.arguments import as_argument_type
from tare_cli.commands import dispatch
from tare_cli.inspection.finding import find_container, find_process
from tare_cli.inspection.findings import gather, write_text
from tare_cli.inspection.watch import can_look_inside, watch
from tare_cli.sudo.helper import as_root
from tare_model.errors import UsageError
from tare_model.parsing import parse_duration

SUMMARY = "watch a running container or process, change nothing, and rank what may slow it"
LEAST_SECONDS, MOST_SECONDS = 1, 3600


def parse_seconds(text: str) -> float:
    if not LEAST_SECONDS <= (seconds := parse_duration(text)) <= MOST_SECONDS:
        raise UsageError(f"'{text}' is not from {LEAST_SECONDS} to {MOST_SECONDS} seconds")
    return seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("container", nargs="?", metavar="CONTAINER", help="a name or ID in Docker or Podman, or a pod on this node")
    add("--pid", type=int, help="watch this process and its descendants")
    add("--seconds", metavar="N", type=as_argument_type(parse_seconds), default=10, help="for how long (default: 10)")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    if bool(args.container) == (args.pid is not None):
        raise UsageError("name either a container or a process: `tare inspect NAME`, or `tare inspect --pid PID`")
    subject = find_container(args.container) if args.container else find_process(args.pid)
    if not can_look_inside(subject.pid):
        # It imports most of Tare, as main() below avoids.
        from tare_cli.sudo.offer import find_sudo, offer_sudo

        if find_sudo():
            offer_sudo("only root can read all that this process does.")
    if sys.stderr.isatty():
        print(f"tare: watching for {args.seconds:g} s", file=sys.stderr, flush=True)
    findings = gather(subject, as_root(watch, subject, args.seconds))
    print(json.dumps(asdict(findings), indent=2) if args.json else write_text(findings))
    return 0


def main() -> int:
    """Start without the other commands. Importing those would take several times the CPU time of all the watching."""
    return dispatch.run_command({"inspect": sys.modules[__name__]}, lambda: None)
