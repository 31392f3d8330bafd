import json

import pytest

from tare_cli.request.baseline import apply_baseline, copy_raw_output, require_same_work
from tare_cli.request.target import Target
from tare_model.catalog import Catalog
from tare_model.engine import Engine, Kind
from tare_model.errors import UsageError
from tare_model.machine import Capabilities, Machine
from tare_model.manifest import Manifest
from tare_model.request import Request
from tare_model.requirement import Need, Requirement
from tare_model.serialization import decode, encode

XEN = Engine(kind=Kind.GUEST, requires=[Requirement(Need.HYPERVISOR, "xen")])
DOM0 = Target(
    Catalog(hosts={}, engines={"xen": XEN}, studies={}, benchmarks={}),
    Machine(capabilities=Capabilities(memory_mib=900, hypervisor="xen")),
)
REQUEST = Request.from_options(
    study="mine", host="x86", platforms=["native", "xen"], benchmarks=["work"], scale="quick", rounds=1
)
WORK = {
    "metrics": {"rate": {"unit": "1/s", "better": "higher"}},
    "scales": {"quick": {"seconds": 1, "files": 8}, "paper": {"seconds": 9}},
}


def write_journal(folder, machine, request, *entries):
    header = {
        "type": "run",
        "format": 2,
        "sizes": {"twice_memory": 2048},
        "machine": {"cpus": 4} | machine,
        "manifest": {"benchmarks": {"work": WORK}},
        "request": encode(REQUEST.with_options(**request)),
    }
    (folder / "journal.jsonl").write_text("".join(json.dumps(line) + "\n" for line in [header, *entries]))


@pytest.mark.parametrize(
    ("machine", "theirs", "ours", "said"),
    [
        ({"dom0": True}, {}, {}, "its native is dom0"),
        ({}, {"tune": ["turbo"]}, {}, "--tune would hold for native alone"),
        ({}, {}, {"tune": ["turbo"]}, "--tune would hold for native alone"),
        ({}, {}, {"guest_cpus": 5}, "the guest is to have 5 CPUs, and the machine of .* has 4"),
        ({}, {}, {"dom0_cpus": 8}, "dom0 is to have 8 CPUs"),
        ({}, {"scale": "paper"}, {"dom0_cpus": 4, "guest_cpus": 4}, "has the scale paper.*--scale paper"),
        ({}, {}, {}, "has no native value of work"),
    ],
)
def test_xen_is_not_compared_with_an_unequal_baseline(tmp_path, machine, theirs, ours, said):
    write_journal(tmp_path, machine, theirs)
    with pytest.raises(UsageError, match=said):
        apply_baseline(REQUEST.with_options(**ours), tmp_path, DOM0)


def test_dom0_is_never_native():
    with pytest.raises(UsageError, match="native would be dom0"):
        apply_baseline(REQUEST, None, DOM0)


def test_native_is_borrowed_with_its_sizes_and_raw_output_and_only_for_the_same_work(tmp_path):
    sample = {"type": "sample", "round": 1, "benchmark": "work", "values": {"rate": 5}, "raw": "raw/a.txt"}
    calibration = {"type": "plan", "benchmark": "work", "parameters": {"seconds": 1, "files": 32}}
    write_journal(tmp_path, {}, {}, calibration, sample | {"case": "native"}, sample | {"case": "xen"})
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/a.txt").write_text("rate 5")

    request = apply_baseline(
        REQUEST.with_options(cases=[], platforms=["native", "native:control", "xen"]), tmp_path, DOM0
    )
    assert (
        request.platforms == ["native", "xen"] and decode(Request, json.loads(json.dumps(encode(request)))) == request
    )
    plan, borrowed = request.machines.baseline.entries
    assert request.machines.baseline.sizes | plan.parameters == {"twice_memory": 2048, "seconds": 1, "files": 32}
    copy_raw_output(request, tmp_path / "new")
    assert (borrowed.case, (tmp_path / "new" / borrowed.raw).read_text()) == ("native", "rate 5")

    require_same_work(request, Manifest.from_json({"benchmarks": {"work": WORK}}))
    with pytest.raises(UsageError, match="other tools or parameters"):
        require_same_work(request, Manifest.from_json({"benchmarks": {"work": WORK | {"versions": {"tool": "2"}}}}))
