"""Tare's engines keep their AppArmor profiles apart from the machine's. The machine is emulated."""

import json
import re
from pathlib import Path

import pytest

from emulated import boot
from harness import CHECKOUT, HOST, LAB, facts_of, journal, realise, slow

pytestmark = [slow, pytest.mark.skipif(HOST != "x86", reason="boots an x86 machine")]


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("apparmor")
    built = realise(f"import {CHECKOUT}/checks/integration/apparmor.nix {LAB}").stdout.strip()
    parts = json.loads(Path(built).read_text())
    console = boot(parts, parts["image"], folder, "systemd.unit=test.service", cpus=1)
    assert (folder / "out/after-all").exists(), console[-5000:]
    return folder / "out"


def test_a_killed_run_leaves_no_profile_of_a_stock_name(results: Path) -> None:
    assert (results / "empty").read_text() == ""
    left = (results / "after-kill").read_text()
    assert re.fullmatch(r":(tare-[\w-]+):(?://)?docker-default \(enforce\)\n\1\n", left)


def test_the_next_run_removes_what_a_killed_run_left_and_loads_nothing_on_the_machine(results: Path) -> None:
    before, after = ((results / name).read_text().splitlines() for name in ("before-named", "after-named"))
    assert "users-own (enforce)" in after
    assert after == [line for line in before if "tare-" not in line] != before


def test_a_profile_of_the_machine_can_be_named_among_the_options(results: Path) -> None:
    profiles = sorted(facts["apparmor"] for facts in facts_of(results / "named").values())
    assert profiles == ["unconfined", "users-own (enforce)", "users-own (enforce)"]


def test_each_engine_has_its_own_profile_and_the_machines_stay_as_they_were(results: Path) -> None:
    facts = facts_of(results / "all")
    assert facts["docker"]["apparmor"] == "docker-default (enforce)"
    assert re.fullmatch(r"containers-default-\S+ \(enforce\)", facts["podman"]["apparmor"])
    assert facts["lxc"]["lxc_profile"] == "generated"
    assert {sample["case"] for sample in journal(results / "all", "sample")} == {*facts} > {"podman:rootless"}
    assert journal(results / "all", "failure") == []
    assert "docker-default (complain)" in (results / "before-all").read_text()
    assert (results / "after-all").read_text() == (results / "before-all").read_text()
