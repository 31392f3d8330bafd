import json
from dataclasses import replace

import pytest

from tare_cli.baseline import borrowed
from tare_cli.catalog import Catalog
from tare_cli.subject import Subject
from tare_model.errors import UsageError
from tare_runner.plan import Request

DOM0 = Catalog({}, {"xen": {"apart": True, "managed": False}}, {}, {}, Subject("x86_64", "", 900, True, under_xen=True))
REQUEST = Request("mine", "x86", ["native", "xen"], ["work"], "quick", rounds=1, seed=1, margin=3)


@pytest.mark.parametrize(
    ("machine", "theirs", "ours", "said"),
    [
        ({"dom0": True}, {}, {}, "its native is dom0"),
        ({}, {"tune": ["turbo"]}, {}, "--tune would hold for native alone"),
        ({}, {}, {"tune": ["turbo"]}, "--tune would hold for native alone"),
        ({}, {}, {"guest_cpus": 5}, "the guest is to have 5 CPUs, and the machine of .* has 4"),
        ({}, {}, {"dom0_cpus": 8}, "dom0 is to have 8 CPUs"),
        ({}, {"scale": "paper"}, {"dom0_cpus": 4, "guest_cpus": 4}, "has the scale paper.*--scale paper"),
    ],
)
def test_xen_is_not_compared_with_an_unequal_baseline(tmp_path, machine, theirs, ours, said):
    request = {"host": "x86", "scale": "quick"} | theirs
    header = {"type": "run", "format": 1, "sizes": {}, "machine": {"cpus": 4} | machine, "request": request}
    (tmp_path / "journal.jsonl").write_text(json.dumps(header) + "\n")
    with pytest.raises(UsageError, match=said):
        borrowed(DOM0, replace(REQUEST, **ours), tmp_path)
