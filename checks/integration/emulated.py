"""Boots an emulated x86 machine that runs one service, and reads what the service leaves on its last disk."""

import tarfile
from collections.abc import Sequence
from pathlib import Path

from harness import call


def boot(
    parts: dict[str, str], system: Path, folder: Path, arguments: str, cpus: int = 2, more: Sequence[str] = ()
) -> str:
    """Unpack the machine's results into `folder`/out, and return what its console showed."""
    scratch, results, console = folder / "scratch", folder / "results", folder / "console"
    call("truncate", "--size=8G", scratch, results)
    command = [f"{parts['qemu']}/bin/qemu", "-nodefaults", "-display", "none", "-no-reboot"]
    command += ["-machine", "q35", "-accel", "tcg", "-smp", str(cpus), "-m", "3072", *more]
    command += ["-kernel", parts["kernel"], "-initrd", parts["initrd"], "-serial", f"file:{console}"]
    command += ["-append", f"console=ttyS0 panic=-1 loglevel=4 {arguments}"]
    for serial, disk in {"tare-system": f"{system},readonly=on", "scratch": scratch, "results": results}.items():
        command += ["-drive", f"if=none,id={serial},format=raw,cache=unsafe,file={disk}"]
        command += ["-device", f"virtio-blk-pci,drive={serial},serial={serial}"]
    call(*command, timeout=3600)
    with tarfile.open(results, "r:") as archive:
        archive.extractall(folder / "out")
    scratch.unlink()
    results.unlink()
    return console.read_text(errors="replace")
