"""The flags and commands for other machines."""

from pathlib import Path

from tare_cli.flags import Add, Command


def add_to(run: Add, command: Command) -> None:
    run("--ssh", metavar="HOST", action="append", default=[], help="measure this machine over SSH; may be repeated")
    run("--peer", metavar="HOST", help="a second machine, over SSH, for the other end of the network tests")
    run("--peer-address", metavar="ADDRESS", help="its address on the link to measure; default: the one that SSH used")
    run("--vm", metavar="HOST", help="a virtual machine, over SSH, for the platform vm")
    run(
        "--baseline",
        metavar="DIR",
        type=Path,
        help="an earlier run's native, for Xen or a VM that cannot take turns with it",
    )
    run("--ssh-config", metavar="FILE", type=Path, help="default: your own SSH configuration")

    add = command("stop", "remote.campaign.stop", "stop a run on other machines, and bring back what it has")
    add("folder", metavar="DIR", type=Path)
