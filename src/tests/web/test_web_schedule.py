"""From the form to a job in the queue."""

import re
import time
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from tare_cli.web.queue import Queue
from tare_cli.web.server import create_app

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
        ("engine.box.cpus", "9", "needs a platform"),
        ("question", "stop", "unknown question"),
        ("target", "p99<20ms", "only a search"),
        ("workloads", "command other", "unknown workload"),
        ("sweep", "n=1,$(x)", "cannot sweep"),
        ("sweep", "options=a,b", "cannot sweep"),
        ("rate", "{n}", "not a number"),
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


def test_an_error_that_is_about_no_field_marks_none(client):
    page = client.post("/new", data=HERE | {"seed": "13", "rounds": "3"}).text
    assert "it needs a platform" in page and 'class="error"' not in page


def test_one_bad_parameter_does_not_mark_its_neighbour(client):
    fields = {"benchmarks": "work", "benchmark.work.files": "-1", "benchmark.work.size": "2"}
    assert re.findall(r'id="(\S*)-error"', client.post("/new", data=HERE | fields).text) == ["benchmark.work.files"]


def test_a_parameter_shows_its_default(client):
    assert "default: 8 at quick scale" in client.get("/new").text


@pytest.mark.parametrize(
    ("fields", "command", "flags"),
    [
        ({"workloads": ["command old", "command new"]}, "run", ["--command=old", "--command=new"]),
        ({"sweep": "cpus = 1, 2 n=3,4"}, "run", ["--sweep=cpus=1,2", "--sweep=n=3,4"]),
        ({"workloads": "command old", "port": "80", "rate": "5"}, "run", ["--command=old", "--port=80", "--rate=5"]),
        (
            {"question": "rate", "target": "p99<2ms, errors<1"},
            "size",
            ["--target=p99<2ms", "--target=errors<1", "--find=rate"],
        ),
        ({"neighbour": "cpu"}, "run", ["--neighbour=cpu"]),
        ({"question": "explain"}, "explain", []),
    ],
)
def test_each_kind_of_run_can_be_queued(client, queue, fields, command, flags):
    schedule(client, fields | {"out": "a"})
    assert queue.store.read()["a"].arguments[:-2] == [command, "quick", *flags]


def test_a_queued_run_has_the_study_that_was_planned_and_an_edit_needs_a_new_plan(queue, tmp_path):
    (path := tmp_path / "own.toml").write_text('benchmarks = ["work"]\nrounds = 3\n')
    client = create_app(Queue(replace(queue.site, study_files={"own.toml": path}), queue.store)).test_client()
    client.set_cookie("localhost", "tare-80", "secret")
    client.environ_base["HTTP_ORIGIN"] = "http://localhost"
    schedule(client, {"study": "own.toml", "out": "a"})
    plan = client.post("/new", data=(fields := HERE | {"study": "own.toml", "out": "b"})).text
    path.write_text('benchmarks = ["work"]\nrounds = 900\n')
    assert "nothing was queued" in client.post("/new", data=fields | confirm(plan)).text
    (job,) = queue.store.read().values()
    assert tomllib.loads(Path(job.arguments[1]).read_text())["rounds"] == 3


def test_the_address_can_hold_the_form_and_a_new_token_keeps_it(client, queue):
    assert 'value="17"' in client.get("/new?rounds=17").text
    client.cookie_jar.clear()
    assert 'name="rounds" value="17"' in client.post("/new", data={"rounds": "17"}).text
