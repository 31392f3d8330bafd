"""From versions, sweeps and neighbours to the cases of a run."""

import re

import pytest

from tare_model.errors import UsageError
from tare_model.serialization import encode

TWO = ["--command=old", "--command=new"]


def references(request):
    return {case.name: case.reference for case in request.cases}


def test_two_commands_run_natively_and_the_first_is_the_reference(plan):
    request = plan(*TWO).request
    assert references(request) == {"native/a": "native/a", "native/b": "native/a"}
    assert [request.workloads[case.workload].command for case in request.cases] == ["old", "new"]


def test_only_the_named_platforms_run_and_each_has_its_own_reference(plan):
    request = plan(*TWO, "--label=old", "--label=new", "--platforms=docker,podman").request
    assert references(request) == {
        f"{name}/{label}": f"{name}/old" for name in ("docker", "podman") for label in ("old", "new")
    }


@pytest.mark.parametrize(
    ("reference", "of_docker_a"), [("b", "docker/b"), ("native", "native/a"), ("docker/b", "docker/b")]
)
def test_the_reference_may_be_a_label_a_platform_or_a_case(plan, reference, of_docker_a):
    assert references(plan(*TWO, "--platforms=docker", f"--reference={reference}").request)["docker/a"] == of_docker_a


def test_a_key_in_braces_is_filled_in_and_the_shells_own_is_not(plan):
    flags = [
        "--command=cat {file} ${file} {other}",
        "--prepare=touch {file}",
        "--sweep=file=a/b, c",
        "--platforms=docker",
    ]
    request = plan(*flags).request
    assert references(request)["docker/file=a_b"] == "native/file=a_b"
    assert [(each.command, each.prepare) for each in request.workloads.values()] == [
        (f"cat {name} ${{file}} {{other}}", f"touch {name}") for name in ("a/b", "c")
    ]


def test_an_engines_parameter_is_compared_with_plain_native(plan):
    request = plan("--platforms=kvm,docker", "--sweep=cpus=1,2").request
    assert references(request) == dict.fromkeys(["native", "kvm/cpus=1", "kvm/cpus=2", "docker"], "native")
    assert request.platforms == ["native", "kvm:cpus=1", "kvm:cpus=2", "docker"]


def test_two_sweeps_give_every_combination(plan):
    cases = plan("--platforms=kvm", "--sweep=files=4,16", "--sweep=cpus=1,2").request.cases
    assert len(cases) == 6
    assert (cases[-1].name, cases[-1].reference) == ("kvm/files=16/cpus=2", "native/files=16")
    assert (cases[-1].parameters, cases[-1].point) == ({"files": 16}, {"files": "16", "cpus": "2"})


@pytest.mark.parametrize(("flags", "reference"), [([], "docker"), (["--reference=native"], "native/beside=cpu")])
def test_a_neighbours_case_is_compared_with_the_platform_alone_unless_asked(plan, flags, reference):
    assert references(plan("--neighbour=cpu", *flags).request)["docker/beside=cpu"] == reference


def test_a_study_file_gives_the_same_cases_as_the_flags(plan, study):
    file = study('command = ["old {n}", "new {n}"]\nlabel = ["x", "y"]\nsweep = "n=1,2"\nmax_loss = 5\nsetup = "make"')
    flags = ["--command=old {n}", "--command=new {n}", "--label=x", "--label=y", "--sweep=n=1,2", "--max-loss=5"]
    from_file, typed = plan(str(file)).request, plan(*flags, "--setup=make").request
    assert (from_file.cases, from_file.workloads, from_file.stop) == (typed.cases, typed.workloads, typed.stop)


@pytest.mark.parametrize("text", ['"KEY=se\\u0063ret"', "'KEY=secret'", '"""KEY=secret"""'])
def test_a_variables_value_is_not_in_the_request(plan, study, text):
    for planned in (
        plan(str(study(f'command = "true"\nenv = [{text}] # Mine.')), "--label=x"),
        plan("--command=true", "--env=KEY=secret"),
    ):
        assert [each.environment for each in planned.unpinned_workloads.values()] == [{"KEY": "secret"}]
        assert not re.search(r"KEY=se|secret", str(encode(planned.request)))


def test_a_variable_that_only_passes_a_swept_value_on_can_be_repeated(plan):
    flags = plan(
        "--command=true", "--env=N={n}", "--env=URL=secret/{n}", "--sweep=n=1,2"
    ).request.variation.workload_flags
    assert flags[-2:] == ["--env=N={n}", "--env=URL"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ([*TWO, "--label=one"], "needs 2, and has 1"),
        ([*TWO, "--label=x", "--label=x"], "two workloads have the label x"),
        ([*TWO, "--label=x/y", "--label=z"], "cannot be a label"),
        ([*TWO, "--label=native", "--label=z"], "name of a platform"),
        ([*TWO, "--reference=c"], "unknown reference"),
        ([*TWO, *["--setup=make"] * 3], "2 workloads and 3 of --setup"),
        (["--command=true", "--command= "], "--command is empty"),
        (["--setup=make"], "--setup needs --command"),
        (["--revisions=a,b"], "--revisions"),
        (["--command=true", "--env=TARE_NEVER_SET"], "which has none"),
        ([*TWO, "--env=A=1", "--env=A=2"], "--env has A twice"),
        (["--command=true", "--sweep=rate=1,2"], "needs --port"),
        (["--sweep=cpus=1,2"], "such as kvm"),
        (["--sweep=files=1..5"], "no range"),
        (["--command=true", "--env=A =1"], "NAME=VALUE"),
        (["--command=true", "--sweep=n=1,2"], "the command has no {n}"),
        (["--command=make -j{cpus}", "--platforms=kvm", "--sweep=cpus=1,2"], "could mean two things"),
        (["--sweep=files"], "a key and its values"),
        (["--sweep=files=1,,2"], "a key and its values"),
        (["--sweep=files=1,1"], "twice"),
        (["--sweep=files=1.5"], "not a whole number"),
        (["--sweep=files=0"], "above 0"),
        (["--sweep=filse=1"], "files"),
        (["--platforms=kvm:cpus=1", "--sweep=cpus=2"], "already sets cpus"),
        (["--platforms=kvm", "--sweep=cpus=many"], "cannot take cpus=many"),
        ([f"--sweep=files={','.join(map(str, range(1, 41)))}"], "120 cases, and the limit is 100"),
        (["--platforms=native", "--max-loss=5"], "needs something to compare"),
        (["--rounds=1", "--max-loss=5"], "at least 2 rounds"),
    ],
)
def test_a_mistake_is_named(plan, flags, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        plan(*flags)
