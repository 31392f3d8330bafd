"""The units that the NixOS module generates, verified and started in an emulated guest."""

import json
import os
import re
from pathlib import Path

import pytest

from harness import CHECKOUT, LAB, SYSTEM, build, call, realise, slow

NIXPKGS = os.environ.get("TARE_NIXPKGS")
pytestmark = [slow, pytest.mark.skipif(not NIXPKGS, reason="needs a tree of nixpkgs in TARE_NIXPKGS")]


def generate_units(folder):
    """Evaluate them with a newer Nix, in its own store, and bring their programs here as derivations."""
    newer, store = build("tools.nix") / "bin", ["--store", folder / "store", "--option", "build-users-group", ""]
    arguments = ["--argstr", "nixpkgs", Path(NIXPKGS).resolve(), "--argstr", "system", SYSTEM]
    evaluate = [newer / "nix-instantiate", *store, "--eval", "--strict", "--json", "--read-write-mode", *arguments]
    text = call(*evaluate, CHECKOUT / "checks/nixos/generated-units.nix").stdout
    closure = call(newer / "nix-store", *store, "--query", "--requisites", *json.loads(text)["programs"]).stdout.split()
    call("sh", "-c", '"$@" | nix-store --import', "-", newer / "nix-store", *store, "--export", *closure)
    (folder / "generated.json").write_text(text)
    return f"builtins.fromJSON (builtins.readFile {folder}/generated.json)"


def test_they_are_sound_and_measure_as_root_and_as_a_user(tmp_path):
    arguments = f"{{ inherit ({LAB}) pkgs; generated = {generate_units(tmp_path)}; }}"
    log = realise(f"import {CHECKOUT}/checks/nixos/start-units.nix {arguments}").stdout.strip()
    console = Path(log).read_text(errors="replace")
    for line in ("verify: nothing", "root: Result=success owner=0", "user: Result=success owner=65534"):
        assert line in console, console[-6000:]
    samples = re.findall(r"^(\w+) sample: [^,]+,([^,]+),ping,", console, re.MULTILINE)
    assert sorted(samples) == [("root", "native"), ("root", "podman"), ("user", "native"), ("user", "native")]
