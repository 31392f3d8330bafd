"""A run's state, progress and error follow from its journal and from what its command posts."""

import re
from dataclasses import replace

import journals
import pytest
from queued import add, advance, end

from harness import wait_for
from tare_cli.publish import REPORTING_STEP
from tare_cli.web.jobs import JobProcess
from tare_runner.status import CommandStatus, write_status

ENTRIES = journals.run({"native": 1, "box": 1}, more=lambda *_: {"seconds": 10})


def show(client, name="run"):
    """Return the run's state, the percent of its bar, and its errors."""
    page = client.get(f"/run/{name}").text
    percent = re.search(r'<progress max="100" value="(\d+)"', page)
    errors = re.findall(r'<p class="problem">(.*?)</p>', page)
    return re.search(r'<h1>.*?class="tag .*?">(.*?)<', page)[1], percent and int(percent[1]), errors


def resume(client, queue, root, entries):
    journals.save(root / "run", entries)
    client.post("/resume/run")
    assert advance(queue) == {"run"}


def test_the_bar_stays_where_it_was_through_a_stop_and_a_resume(client, queue, root):
    journals.save(root / "run", ENTRIES[:8])
    assert show(client) == ("stopped", 58, [])
    resume(client, queue, root, [*ENTRIES[:8], {"type": "resume"}])
    assert show(client) == ("running", 58, []) and "about 50 s left" in client.get("/run/run").text
    client.post("/stop/run")
    wait_for(lambda: not queue.store.read()["run"].is_running, 60, 0.01)
    assert show(client) == ("stopped", 58, [])


def test_a_job_that_is_being_begun_or_stopped_says_so(client, queue, root):
    add(queue, "run")
    job = queue.store.read()["run"]
    queue.store.save(replace(job, process=JobProcess(), is_beginning=True))
    assert show(client) == ("starting", None, [])
    journals.save(root / "run", ENTRIES[:8])
    queue.store.save(replace(job, process=JobProcess.find(1), is_stopping=True))
    assert show(client)[0] == "stopping" and ">Stop<" not in client.get("/run/run").text


def test_a_job_says_which_step_it_is_at(client, queue):
    add(queue, "run")
    queue.store.save(replace(queue.store.read()["run"], process=JobProcess.find(1)))
    write_status(queue.store.status_of("run"), CommandStatus(step="fetching and building"))
    assert "The command is fetching and building." in client.get("/run/run").text


def test_a_resumed_run_that_is_clearing_up_does_not_seem_to_start_again(client, queue, root):
    resume(client, queue, root, journals.fail(ENTRIES, "box", [2]))
    queue.children[0].kill()
    queue.children[0].wait()
    queue.store.save(replace(queue.store.read()["run"], process=JobProcess.find(1)))
    for has_measured, state in ((False, "starting"), (True, "writing its report")):
        write_status(queue.store.status_of("run"), CommandStatus(step="clearing up", has_measured=has_measured))
        assert show(client)[0] == state


def test_a_killed_run_does_not_look_stopped(client, queue, root):
    resume(client, queue, root, ENTRIES[:8])
    queue.children[0].kill()
    queue.children[0].wait()
    assert show(client) == ("cut short", 58, ["The command was killed, or its machine restarted."])
    assert ">Resume<" in client.get("/run/run").text


@pytest.mark.parametrize("entries", [ENTRIES[:8], journals.fail(ENTRIES, "box", [2])])
def test_a_resume_that_is_refused_shows_why(client, queue, root, entries):
    resume(client, queue, root, entries)
    end(queue, "run", error="the machine has changed")
    queue.advance()
    assert show(client)[2] == ["the machine has changed"]


def test_a_run_is_not_stopped_while_it_writes_its_report_and_gets_one_if_it_is_killed_then(client, queue, root):
    add(queue, "run")
    advance(queue)
    with (root / "run/journal.jsonl").open("a") as journal:
        journal.write((journals.save(root / "whole", ENTRIES) / "journal.jsonl").read_text())
    write_status(queue.store.status_of("run"), CommandStatus(step=REPORTING_STEP))
    client.post("/stop/run")
    assert show(client)[0] == "writing its report" and queue.children[0].poll() is None
    queue.children[0].kill()
    queue.children[0].wait()
    queue.advance()
    assert queue.store.read()["run"].arguments == ["report", str(root / "run")]


def test_a_second_click_on_any_button_is_no_error(client, queue, root):
    add(queue, "waiting", delay=3600)
    resume(client, queue, root, ENTRIES[:8])
    for address in ("/resume/run", "/stop/waiting", "/stop/waiting", "/stop/run", "/stop/run"):
        assert client.post(address).status_code == 303, address


def test_a_failure_that_led_to_a_skip_is_listed(client, root):
    failed = journals.fail(ENTRIES, "box", [1], cause="no such program")[:3]
    skip = {"type": "skip", "case": None, "benchmark": "work", "cause": "it fails natively", "remedy": ""}
    journals.save(root / "run", [*failed, skip, ENTRIES[-1]])
    assert show(client)[0] == "has failures" and "work on box, round 1: no such program" in client.get("/run/run").text
