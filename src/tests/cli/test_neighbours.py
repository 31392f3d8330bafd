"""From the flags and keys of neighbours to the cases of a run."""

from dataclasses import replace

import pytest

from tare_cli.request.build import build_plan
from tare_cli.request.describe import describe_dry_run
from tare_cli.web.permission import has_own_commands
from tare_model.errors import UsageError
from tare_model.explain_entries import Explain
from tare_model.flags import Flags
from tare_model.neighbour import parse_limits
from tare_model.settings import arguments_to_repeat


def beside(request):
    return [case.neighbour for case in request.cases if case.platform == "docker" and case.neighbour]


def test_each_neighbour_is_a_case_under_each_set_of_limits(plan):
    own = ["--neighbour-command=yes", "--neighbour-command=make"]
    request = plan("--neighbour=network", *own, "--neighbour-limits=weight=5", "--neighbour-limits=cpus=1").request
    kinds = ("network", "command", "command2")
    assert beside(request) == [f"{kind}:{limit}" for kind in kinds for limit in ("weight=5", "cpus=1")]
    assert {case.reference for case in request.cases if case.name.startswith("docker/")} == {"docker"}
    assert [own.command for own in request.neighbours.values()] == ["yes", "make"] and has_own_commands(request)


@pytest.mark.parametrize("text", ["cpuset=3,2:cpus=.50:memory=1G", " memory=1g, cpus=0.5, cpuset=2-3"])
def test_limits_have_one_spelling(text):
    assert parse_limits(text) == "cpus=0.5:memory=1g:cpuset=2-3"


@pytest.mark.parametrize(
    "text", ["", "cpus", "cpus=0", "cpu=1", "memory=256", "weight=0", "cpuset=3-1", "cpus=1:cpus=2"]
)
def test_a_bad_limit_is_refused(text):
    with pytest.raises(UsageError):
        parse_limits(text)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--neighbour-limits=cpus=1"], "needs --neighbour"),
        (["--neighbour-command= "], "is empty"),
        (["--neighbour-image=absent.tar"], "is not a file"),
        (["--neighbour-image=a:1", "--neighbour-image=b:1", "--neighbour-command=yes"], "one image for all"),
        (["--neighbour-image=a:1", "--with=gzip"], "--with needs --command"),
    ],
)
def test_flags_that_do_not_fit_are_refused(plan, flags, cause):
    with pytest.raises(UsageError, match=cause):
        plan(*flags)


@pytest.mark.parametrize("workload", [[], ["--command=make"]])
def test_a_command_has_the_root_that_the_flags_describe(plan, workload):
    planned = plan(*workload, "--with=stress-ng", "--env=A=1", "--neighbour-command=stress-ng --cpu 0")
    own = planned.unpinned_neighbours["command"]
    assert (own.packages, own.environment, own.command) == (["stress-ng"], {"A": "1"}, "stress-ng --cpu 0")
    assert planned.request.benchmarks == (["command"] if workload else ["cpu", "disk"])


def test_a_study_file_names_an_image_beside_itself(plan, study):
    path = study('benchmarks = ["cpu"]\nneighbour_image = "hog.tar"\nneighbour_limits = "memory=64m"')
    path.with_name("hog.tar").touch()
    planned = plan(path)
    assert beside(planned.request) == ["image:memory=64m"]
    assert planned.unpinned_neighbours["image"].image == path.with_name("hog.tar")


def test_a_studys_neighbours_yield_to_the_flags(plan, catalog, monkeypatch):
    monkeypatch.setitem(catalog["studies"], "noisy", catalog["studies"]["quick"] | {"neighbour": ["disk"]})
    assert beside(plan("noisy").request) == ["disk"]
    assert beside(plan("noisy", "--neighbour-command=yes").request) == ["command"]
    assert beside(plan("noisy", "--without=neighbour").request) == []


def test_a_study_files_neighbour_is_left_out_with_its_root_and_stays_out_of_a_repeat(plan, study):
    path = study('benchmarks = ["cpu"]\nneighbour_command = "gzip"\nwith = ["gzip"]\nneighbour_limits = "cpus=1"')
    assert beside(plan(path).request) == ["command:cpus=1"]
    request = plan(path, "--without=neighbour", "--neighbour=disk").request
    assert beside(request) == beside(plan(path, *arguments_to_repeat(request)).request) == ["disk"]


def test_a_parameter_of_a_study_file_keeps_the_others_of_its_base(plan, study, catalog, monkeypatch):
    paced = catalog["studies"]["quick"] | {"parameters": {"cpu": {"files": 3}}}
    monkeypatch.setitem(catalog["studies"], "paced", paced)
    request = plan(study('based_on = "paced"\nparameters.cpu.seconds = 2')).request
    assert request.parameters == {"cpu": {"files": 3, "seconds": 2}}


def test_like_takes_the_neighbour_with_its_root_or_leaves_all_of_it_out(plan, record):
    request = plan("--with=gzip", "--neighbour-command=yes", "--neighbour-limits=weight=5").request
    folder = record(replace(request, neighbours={"command": replace(request.neighbours["command"], files="gone")}))
    again = plan("--like", folder)
    assert again.request.cases == request.cases and again.unpinned_neighbours["command"].packages == ["gzip"]
    assert beside(plan("--like", folder, "--without=neighbour").request) == []


def test_only_a_cpu_set_works_without_cgroups(plan):
    limits = ["--neighbour-limits=weight=5", "--neighbour-limits=cpuset=0"]
    planned = plan("--platforms=native", "--neighbour=cpu", *limits, cgroup_problem="there is no systemd")
    (skipped,) = (line for line in describe_dry_run(planned.target, planned.request).warnings if "skipped" in line)
    assert skipped.startswith("native/beside=cpu:weight=5 will be skipped: the neighbour's weight needs a cgroup")


@pytest.mark.parametrize("platform", ["native", "docker"])
def test_explain_beside_a_neighbour_has_only_the_named_platform(plan, platform):
    request = build_plan(Flags(platforms=[platform], neighbour=["cpu"], explain=Explain()), plan().target).request
    assert {case.name: case.reference for case in request.cases} == dict.fromkeys(
        [platform, f"{platform}/beside=cpu"], platform
    )
    assert request.tries_remedies and not request.explain and request.stop.rounds == 5
