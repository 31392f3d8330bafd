"""Plain `nix run` on an emulated ARM machine with Debian's own Nix, an empty store and a small Pi's memory."""

import csv
import os
import re
import tarfile
from pathlib import Path

import pytest

from harness import CHECKOUT, FETCH, LAB, call, copy_checkout, realise, slow

pytestmark = slow
BUILDER = f"(import {CHECKOUT}/checks/integration/arm-builder.nix {{ lab = {LAB}; }})"
MEMORY_MIB = 2048


def program(set_name, name):
    return Path(realise(f'{LAB}.pkgs.set "{set_name}"').stdout.strip(), "bin", name)


def pack_inputs(folder):
    """Write the checkout and the pinned files as one tar. The machine has no network."""
    derivations = call("nix-instantiate", "--no-gc-warning", "--expr", f"{BUILDER}.needed").stdout.split()
    closure = call("nix-store", "--query", "--requisites", *derivations).stdout.split()
    pins = [path for path in closure if re.search(r"(\.deb|\.orig\.tar\.\w+)\.drv$", path)]
    call("sh", FETCH, *pins)
    with tarfile.open(folder / "inputs.tar", "w") as archive:
        archive.add(copy_checkout(folder / "tare"), "tare")
        for file in call("nix-store", "--query", "--outputs", *pins).stdout.split():
            archive.add(file, f"pins/{file.split('-', 1)[1]}")


def boot(folder, host, model):
    machine = realise(f"{BUILDER}.machine").stdout.strip()
    qemu = [program("qemu-arm64", "qemu"), "-nodefaults", "-display", "none", "-no-reboot", "-accel", "tcg"]
    qemu += ["-machine", "virt", "-cpu", "cortex-a72", "-smp", "4", "-m", MEMORY_MIB]
    call(*qemu, "-machine", f"dumpdtb={folder}/board.dtb")
    call(program("device-tree", "fdtput"), "-ts", folder / "board.dtb", "/", "model", model)
    qemu += ["-dtb", folder / "board.dtb", "-kernel", f"{machine}/kernel", "-initrd", f"{machine}/initrd"]
    disks = {
        "tare-system": f"{machine}/system.img,readonly=on",
        "disk": folder / "disk",
        "inputs": folder / "inputs.tar",
    }
    for name, file in disks.items():
        qemu += ["-drive", f"if=none,id={name},format=raw,cache=unsafe,file={file}"]
        qemu += ["-device", f"virtio-blk-pci,drive={name},serial={name}"]
    arguments = f"console=ttyAMA0 panic=-1 loglevel=4 systemd.unit=tare-guest.service tare.emulated tare.host={host}"
    call(*qemu, "-serial", f"file:{folder}/{host}.log", "-append", arguments)
    return (folder / f"{host}.log").read_text(errors="replace")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("arm")
    pack_inputs(made)
    (made / "disk").touch()
    os.truncate(made / "disk", 16 << 30)
    yield made
    (made / "disk").unlink()


# The second finds the store as the first left it, since the two hosts have the same packages.
@pytest.mark.parametrize(("host", "model"), [("rpi4", "Raspberry Pi 4 Model B Rev 1.4"), ("aarch64", "A server")])
def test_bench_builds_and_measures_through_to_a_report(folder, host, model):
    console = boot(folder, host, model)
    assert re.search(r"^report: [1-9]\d* bytes", console, re.MULTILINE), console[-6000:]
    summary = list(csv.DictReader(re.findall(r"^summary: (.*)", console, re.MULTILINE)))
    assert {(row["host"], row["verdict"], row["n"]) for row in summary} == {(f"{host}:emulated", "emulated", "1")}
    assert {row["platform"] for row in summary} >= {"native", "podman", "docker", "nspawn"}
    print(re.search(r"peak memory: .*", console)[0])
    assert "Out of memory" not in console
