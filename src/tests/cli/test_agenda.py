"""What a paper's study measures and builds on a machine."""

import pytest

from tare_cli.request.boot_tests import list_untried
from tare_model.settings import arguments_to_repeat

HANGS, BOOTS = {"boot_tests": {"kvm": "it hung"}}, {"boot_tests": {"kvm": ""}}


def claim(of, benchmark, **more):
    fields = {"source": "", "published": "", "metrics": ["rate"], "of": [of], "against": ["native"], "high": 99}
    return fields | {"text": f"{of} {benchmark}", "benchmark": benchmark} | more


@pytest.fixture(autouse=True)
def paper(catalog, monkeypatch):
    benchmarks, kvm = catalog["benchmarks"]["x86"], catalog["engines"]["kvm"]
    monkeypatch.setitem(benchmarks, "kernel", benchmarks["cpu"] | {"scales": {"quick": {"seconds": 90}}})
    monkeypatch.setitem(catalog["engines"], "kvm", kvm | {"requires": [{"need": "boot-test", "name": "kvm"}]})
    claims = [
        claim("podman", "cpu"),
        claim("docker", "disk", needsCgroups=True),
        claim("podman", "ping", needsLink=True),
        claim("kvm", "cpu"),
        claim("kvm", "kernel"),
        claim("kvm:partition", "disk"),
        claim("docker", "cpu", differs="there is no GPU"),
    ]
    platforms = ["native", "native:control", "podman", "docker", "kvm", "kvm:partition"]
    study = {"platforms": platforms, "benchmarks": ["cpu", "disk", "ping", "kernel"], "scale": "quick", "rounds": 5}
    monkeypatch.setitem(catalog["studies"], "paper", study | {"budget": 1200, "paper": {"claims": claims}})


def list_cells(request):
    return {f"{case.name} {name}" for case in request.cases for name in request.benchmarks if case.runs(name)}


def test_only_what_a_claim_needs_here_is_built_and_measured(plan):
    planned = plan("paper", **HANGS)
    request = planned.request
    assert list_cells(request) == {"native cpu", "podman cpu", "native disk", "docker disk"}
    assert planned.target.platforms_to_fetch(request) == ["native", "podman", "docker"]
    assert (request.benchmarks, request.stop.budget, request.stop.rounds) == (["cpu", "disk"], 1200, 10)
    assert request.agenda.left_out["kvm kernel"] == "kvm cannot be measured here: it hung"
    assert request.agenda.needs == {"kvm": ["kvm"], "kvm:partition": ["partition"]}
    assert plan("paper", cgroup_problem="it has v1", **HANGS).request.agenda.claims == ["podman cpu"]


def test_a_slow_claim_is_left_out_unless_the_budget_has_room_for_it(plan):
    agenda = plan("paper", **BOOTS).request.agenda
    assert agenda.claims == ["podman cpu", "docker disk", "kvm cpu"] and "20 min" in agenda.left_out["kvm kernel"]
    assert "kvm kernel" in plan("paper", f"--budget={agenda.full_budget}", **BOOTS).request.agenda.claims
    assert plan("paper", "--budget=1s", **BOOTS).request.agenda.claims == ["podman cpu"]


def test_a_guest_is_tried_before_the_study_is_built_and_only_once(plan):
    assert list_untried(plan("paper")) == {"kvm": "kvm"}
    assert not any(map(list_untried, [plan("paper", **BOOTS), plan("paper", **HANGS), plan("paper", "--rounds=2")]))


def test_what_the_user_names_is_measured_whether_or_not_a_claim_needs_it(plan):
    request = plan("paper", "--platforms=podman,native:control", "--benchmarks=cpu,ping").request
    assert len(list_cells(request)) == 6 and request.agenda.claims == ["podman cpu"]
    assert plan("paper", "--platforms=podman,native:control").request.benchmarks == ["cpu"]
    assert "kvm kernel" in plan("paper", "--benchmarks=kernel", **BOOTS).request.agenda.claims


@pytest.mark.parametrize("flag", ["--rounds=3", "--precision=2", "--neighbour=cpu"])
def test_with_another_goal_the_whole_study_runs(plan, flag):
    request = plan("paper", flag, **HANGS).request
    assert (len(request.platforms), len(request.benchmarks), request.pursued_claims) == (6, 4, [])


def test_with_no_claim_to_judge_it_gives_its_figures_in_fixed_rounds(plan):
    request = plan("paper", "--benchmarks=ping", **HANGS).request
    assert request.platforms == ["native", "native:control", "podman", "docker"]
    assert (request.stop.rounds, request.stop.budget) == (5, None)


def test_with_no_claim_to_judge_it_has_only_the_rounds_that_fit_in_its_budget(plan):
    request = plan("paper", "--benchmarks=kernel", "--platforms=podman,docker", **HANGS).request
    assert (request.pursued_claims, request.stop.rounds) == ([], 3)


@pytest.mark.parametrize("flags", [[], ["--schedule=launches"], ["--platforms=podman,docker"]])
def test_like_and_the_reports_command_repeat_the_same_cells_and_rule(plan, record, flags):
    first = plan("paper", *flags, **HANGS).request
    like = plan(f"--like={record(first)}", **BOOTS).request
    for again in (like, plan("paper", *arguments_to_repeat(first), **HANGS).request):
        assert (list_cells(again), again.agenda.claims) == (list_cells(first), first.agenda.claims)
        assert (again.stop.rounds, again.stop.budget) == (first.stop.rounds, first.stop.budget)
