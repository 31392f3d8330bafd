"""`tare serve`: the web page."""

import argparse
import secrets
from pathlib import Path

from tare_cli.arguments import add_setting, as_argument_type
from tare_cli.backend.catalog import read_catalog
from tare_cli.own_command import find_own_command
from tare_cli.publish import private_matplotlib, require_analysis
from tare_cli.request.study_file import read_study_file
from tare_cli.request.target import Target
from tare_cli.ssh.link import Link
from tare_cli.web.site import Site
from tare_cli.workload.command import resolve_paths
from tare_cli.workload.named_images import ImageName
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.folders import holds_run
from tare_model.settings import DEFAULT_SCRATCH, SETTINGS_BY_NAME
from tare_runner.sandbox.workspace import require_writable

SUMMARY = "a web page to schedule, watch, check and compare runs"
DEFAULT_PORT = 8273


def parse_port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise UsageError(f"'{text}' is not a port from 0 to 65535")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        default=Path("results"),
        help="the folder that holds the result folders (default: results)",
    )
    add(
        "--port",
        metavar="N",
        type=as_argument_type(parse_port),
        default=DEFAULT_PORT,
        help=f"the port on 127.0.0.1, or 0 for any free one (default: {DEFAULT_PORT})",
    )
    add("--study", metavar="FILE", type=Path, action="append", help="offer this study file too; may be repeated")
    add_setting(parser, "command", "offer this line of shell as a workload; may be repeated")
    add_setting(parser, "image", "offer this image, by its name or archive; may be repeated")
    add_setting(parser, "dockerfile", "offer the image that this file builds; may be repeated")
    add_setting(parser, "ssh", "offer this machine, reached over SSH; may be repeated")
    add_setting(parser, "ssh_config")
    add_setting(parser, "scratch", f"a folder on this machine's disk to measure (default: {DEFAULT_SCRATCH})")


def offer_workloads(args: argparse.Namespace) -> dict[str, str]:
    """A job starts in another folder, so each path is made absolute."""
    given = Flags(command=args.command or [], image=args.image or [], dockerfile=args.dockerfile or [])
    flags, offers = resolve_paths(given, Path.cwd()), {}
    for name in ("command", "image", "dockerfile"):
        for typed, value in zip(getattr(given, name), getattr(flags, name), strict=True):
            if isinstance(value, Path) and not value.exists():
                raise UsageError(f"--{name} {typed}: there is no such file")
            # From another folder, a bare name could be taken for a file.
            text = f"docker://{value}" if isinstance(value, ImageName) and "/" in value else value
            offers[f"{name} {typed}"] = SETTINGS_BY_NAME[name].as_argument(text)
    return offers


def describe_site(args: argparse.Namespace) -> Site:
    """Check all that the user named, so that a mistake shows here and not later in the page."""
    if holds_run(args.folder):
        raise UsageError(f"{args.folder} is one result folder. Serve the folder that holds it.")
    if args.folder.exists() and not args.folder.is_dir():
        raise UsageError(f"{args.folder} is not a folder")
    if args.ssh_config and not args.ssh_config.is_file():
        raise UsageError(f"{args.ssh_config} is not a file")
    if args.scratch:
        require_writable(args.scratch)
    target = Target.this_machine(read_catalog(), args.scratch or DEFAULT_SCRATCH)
    files: dict[str, Path] = {}
    for path in args.study or []:
        read_study_file(path, target.catalog, target.host)
        if files.setdefault(path.name, path.absolute()) != path.absolute() or path.name in target.catalog.studies:
            raise UsageError(f"two studies are called {path.name}. Rename one.")
    return Site(
        root=args.folder.resolve(),
        token=secrets.token_urlsafe(24),
        program=find_own_command(),
        target=target,
        study_files=files,
        workloads=offer_workloads(args),
        destinations=[Link(destination).destination for destination in dict.fromkeys(args.ssh or [])],
        ssh_config=args.ssh_config and args.ssh_config.resolve(),
        scratch=args.scratch and args.scratch.resolve(),
    )


def run(args: argparse.Namespace) -> int:
    require_analysis("serve")
    site = describe_site(args)
    site.root.mkdir(parents=True, exist_ok=True)
    with private_matplotlib():
        from tare_cli.web.server import serve

        serve(site, args.port)
    return 0
