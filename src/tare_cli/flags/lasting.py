"""The flags and commands for repeating a run years later."""

from pathlib import Path

from tare_cli.flags import Add, Command

ERA = "the lock that tools and engines come from: debian-12, the default, or debian-13"


def add_to(run: Add, command: Command) -> None:
    run("--era", metavar="ERA", help=ERA)
    run("--like", metavar="DIR", type=Path, help="repeat this result folder's run, and list what differs")
    run("--without", metavar="A,B", help="settings of that run to leave out, such as ssh, peer or tune")

    add = command("archive", "archive.pack", "pack Tare, Nix and a study's pins, for a machine with no network")
    add("study", nargs="?", metavar="STUDY", help="a name or a TOML file; default: quick")
    add("--out", metavar="FILE", type=Path, required=True, help="a new tar file")
    add("--host", metavar="H", help="default: this machine")
    add("--era", metavar="ERA", help=ERA)
    add("--with-image", action="store_true", help="also what the host's flashable image needs")
    add("--platforms", metavar="A,B", help="default: the study's")
    add("--benchmarks", metavar="X,Y", help="default: the study's")
