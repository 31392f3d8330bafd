"""`tare archive`."""

import argparse
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from tare_cli.arguments import add_setting, add_study, read_flags
from tare_cli.backend import archive
from tare_cli.backend.catalog import read_catalog
from tare_cli.request.build import build_request
from tare_cli.request.study import DEFAULT_STUDY, choose_study
from tare_cli.request.target import Target
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.settings import DEFAULT_SCRATCH, SETTINGS_BY_NAME
from tare_runner.ticker import ticking

SUMMARY = "pack Tare, Nix and a study's pins, for a machine with no network"
# These flags of `run` decide which packages it needs.
SHARED_SETTINGS = ("host", "era", "platforms", "benchmarks")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study(parser)
    parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="a new tar file")
    for name in SHARED_SETTINGS:
        add_setting(parser, name)
    parser.add_argument("--with-image", action="store_true", help="also pack what the host's flashable image needs")


@ticking("packing")
def run(args: argparse.Namespace) -> int:
    archive.require_new(args.out)
    flags = read_flags(args)
    # The run may be root's, whoever packs it.
    target = Target.this_machine(read_catalog(flags.era), DEFAULT_SCRATCH).as_root()
    request = build_archived_request(flags, target)
    values = {name: getattr(replace(flags, host=request.host), name) for name in SHARED_SETTINGS}
    arguments = [SETTINGS_BY_NAME[name].as_argument(value) for name, value in values.items() if value is not None]
    command = archive.command_to_run(request, arguments)
    pin_count = archive.pack(args.out, request, target.platforms_to_fetch(request), command, args.with_image, {})
    print(f"{args.out}: {pin_count} pinned files, {args.out.stat().st_size >> 20} MiB. To use it:", file=sys.stderr)
    print(f"tar -xf {shlex.quote(str(args.out))} && {command}")
    return 0


def build_archived_request(flags: Flags, target: Target) -> Request:
    study = choose_study(replace(flags, study=flags.study or DEFAULT_STUDY), target)
    if study.workload:
        raise UsageError(f"{flags.study} runs a workload of your own, whose files an archive cannot hold")
    # A study's platforms need no device or machine to be named yet, and those of --platforms would.
    if flags.platforms:
        study = study.override(platforms=list(map(Platform, flags.platforms)))
    target = target.with_named_platforms(study.definition.named_platforms)
    return build_request(replace(flags, platforms=None), study, target, {}, {})
