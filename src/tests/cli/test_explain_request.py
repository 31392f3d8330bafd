import copy
from pathlib import Path

import pytest

from tare_cli.request.build import build_plan
from tare_cli.request.describe import describe_dry_run
from tare_cli.request.target import Target
from tare_model.catalog import Catalog
from tare_model.errors import UsageError
from tare_model.explain_entries import Explain
from tare_model.flags import Flags
from tare_model.machine import Capabilities, Machine

MECHANISM = dict.fromkeys(["title", "advice", "how", "givesUp"], "words") | {"off": "off"}


@pytest.fixture
def explain(catalog):
    catalog = copy.deepcopy(catalog)
    seccomp = {"description": "A filter", "values": {"on": {}, "off": {}}, "mechanism": MECHANISM}
    catalog["engines"]["podman"]["parameters"] = {"seccomp": seccomp}
    catalog["studies"]["quick"] |= {"budget": 420, "platforms": ["native", "native:control", "podman"]}
    machine = Machine(architecture="x86_64", scratch_filesystem="ext4", capabilities=Capabilities(memory_mib=8192))
    target = Target(Catalog.from_json(catalog), machine)
    return lambda *mechanisms, **flags: build_plan(Flags(explain=Explain(list(mechanisms)), **flags), target)


def test_it_has_a_budget_of_its_own_and_no_control(explain):
    request = explain(benchmarks=["cpu"]).request
    assert (request.platforms, request.stop.budget, request.stop.least_rounds) == (["native", "podman"], 90, 5)
    assert explain(budget=1000).request.stop.budget == 1000 and explain(rounds=3).request.stop.budget is None


def test_the_dry_run_lists_the_mechanisms_that_are_on(explain):
    plan = explain(platforms=["podman", "podman:seccomp=off"])
    lines = str(describe_dry_run(plan.target, plan.request)).splitlines()
    assert [line.rpartition(": ")[2] for line in lines if line.startswith("mechanisms of")] == ["seccomp", "none"]
    plan = explain(platforms=["podman"])
    assert "platforms: up to 3," in describe_dry_run(plan.target, plan.request).summary


@pytest.mark.parametrize(
    ("mechanisms", "flags", "message"),
    [
        (["secomp"], {}, "'seccomp'?"),
        (["seccomp"], {"platforms": ["docker"]}, "leave out --mechanisms"),
        ([], {"platforms": ["native:control"]}, "needs a platform"),
        ([], {"rounds": 1}, "at least 2 rounds"),
        ([], {"host": "arm"}, "only the real one"),
        ([], {"baseline": Path("old"), "schedule": "slices"}, "cannot take --baseline"),
    ],
)
def test_what_could_not_be_explained_is_refused(explain, mechanisms, flags, message):
    with pytest.raises(UsageError) as error:
        explain(*mechanisms, **flags)
    assert message in str(error.value)
