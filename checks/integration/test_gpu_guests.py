"""A KVM guest gets a GPU by VFIO. The machine and its IOMMU are emulated, and a plain display stands in for the GPU."""

import json
from pathlib import Path

import pytest

from emulated import boot
from harness import CHECKOUT, HOST, LAB, facts_of, journal, realise, slow

pytestmark = [slow, pytest.mark.skipif(HOST != "x86", reason="boots an x86 machine")]
CPU = "qemu64,+svm,+npt,+rdrand"
DEVICES = ["intel-iommu,intremap=on,caching-mode=on", "bochs-display,romfile=,addr=9"]


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("pass-through")
    built = realise(f"import {CHECKOUT}/checks/integration/pass-through.nix {LAB}").stdout.strip()
    parts = json.loads(Path(built).read_text())
    more = ["-cpu", CPU, *(word for device in DEVICES for word in ("-device", device))]
    console = boot(parts, parts["image"], folder, "systemd.unit=test.service intel_iommu=on", cpus=1, more=more)
    assert (folder / "out/after").exists(), console[-5000:]
    return folder / "out"


def test_the_guest_finds_the_device_on_its_own_bus_and_the_binding_stays(results: Path) -> None:
    assert facts_of(results / "result")["kvm:gpus=all"]["guest_gpus"] == "1234:1111"
    assert {sample["case"] for sample in journal(results / "result", "sample")} == {"native", "kvm:gpus=all"}
    assert "0000:00:09.0" in (results / "before").read_text() == (results / "after").read_text()


def test_a_guest_in_a_guest_is_skipped_with_the_reason_where_nesting_is_off(results: Path) -> None:
    (skip,) = journal(results / "result", "skip")
    assert skip["case"] == "kvm+kvm" and "kvm_amd was not loaded with nested=1" in skip["cause"]
