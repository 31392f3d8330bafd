"""From the form to a job in the queue."""

import re
import time
import tomllib
from pathlib import Path

import pytest

HERE = {"machines": "this machine"}


def confirm(page):
    """Return the fields that the plan's button adds."""
    return dict(re.findall(r'name="(draw|queue)" value="([^"]*)"', page))


def schedule(client, fields):
    plan = client.post("/new", data=HERE | fields)
    assert plan.status_code == 200
    return client.post("/new", data=HERE | fields | confirm(plan.text))


def test_the_job_is_the_command_that_the_plan_showed(client, queue, root):
    fields = HERE | {"platforms": "box", "engine.box.cpus": "2", "name": "a; $(b)", "seed": "7", "out": "mine"}
    plan = client.post("/new", data=fields).text
    assert "Duration: about 1 s." in plan and "box will be skipped" in plan and queue.store.read() == {}
    assert client.post("/new", data=fields | confirm(plan)).location == "/run/mine"
    job = queue.store.read()["mine"]
    assert job.arguments == [
        "run",
        "quick",
        "--platforms=box:cpus=2",
        "--name=a; $(b)",
        "--seed=7",
        f"--out={root}/mine",
    ]
    assert job.command.replace("'", "&#39;") in re.sub("</?span>", "", plan)


def test_a_form_that_changed_after_its_plan_is_planned_again(client, queue):
    plan = client.post("/new", data=HERE).text
    again = client.post("/new", data=HERE | confirm(plan) | {"rounds": "900"})
    assert "nothing was queued" in again.text and queue.store.read() == {}


def test_a_second_click_queues_nothing_more(client, queue):
    fields = HERE | confirm(client.post("/new", data=HERE).text)
    assert len({client.post("/new", data=fields).location for _ in range(2)} - {None}) == 1
    assert len(queue.store.read()) == 1 and client.post("/new", data=fields).status_code == 303


def test_each_machine_gets_a_job_at_the_set_time(client, queue):
    schedule(client, {"machines": ["this machine", "pi"], "out": "both", "start": "2999-01-02T03:04"})
    jobs = queue.store.read()
    assert {name: job.machines for name, job in jobs.items()} == {"both-x86": ["this machine"], "both-pi": ["pi"]}
    assert "--ssh=pi" in jobs["both-pi"].arguments and time.localtime(jobs["both-pi"].due)[:5] == (2999, 1, 2, 3, 4)


def test_the_parameters_of_a_benchmark_become_a_study_file(client, queue):
    schedule(client, {"benchmarks": "work", "benchmark.work.files": "16", "out": "mine"})
    study = tomllib.loads(Path(queue.store.read()["mine"].arguments[1]).read_text())
    assert study == {"based_on": "quick", "benchmarks": ["work"], "parameters": {"work": {"files": 16}}}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("study", "other.toml", "unknown study"),
        ("machines", "elsewhere", "unknown machine"),
        ("machines", [], "at least one machine"),
        ("benchmarks", "wrok", "Did you mean"),
        ("platforms", "--command=x", "unknown platform"),
        ("engine.box.cpus", "2:options=-x", "cannot take"),
        ("more_platforms", "box:options=-x", "cannot set options"),
        ("reference", "box:options=-x", "cannot set options"),
        ("benchmark.work.files", "many", "not a number"),
        ("benchmark.work.files", "-1", "above 0"),
        ("rounds", "0", "above 0"),
        ("scale", "huge", "unknown scale"),
        ("name", "a\0b", "one line"),
        ("out", "../up", "letters, digits"),
        ("start", "2001-01-01T00:00", "has passed"),
        ("start", "soon", "not a date"),
        ("budget", "1s", "needs a platform"),
    ],
)
def test_bad_input_gets_a_message_beside_its_field(client, queue, name, value, message):
    response = client.post("/new", data=HERE | {"platforms": "box", "benchmarks": "work", name: value})
    errors = dict(re.findall(r'<p class="error" id="(.*?)-error">(.*?)</p>', response.text))
    assert response.status_code == 422 and list(errors) == [name] and message in errors[name]
    assert queue.store.read() == {}


def test_a_field_that_the_form_does_not_have_is_no_flag(client, queue, root):
    schedule(
        client,
        {"command": "true", "ssh": "other", "engine.box.options": "-x", "platforms": "box", "seed": "1", "out": "a"},
    )
    assert queue.store.read()["a"].arguments == ["run", "quick", "--platforms=box", "--seed=1", f"--out={root}/a"]
