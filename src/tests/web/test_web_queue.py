"""The queue, with a stand-in for the command."""

import subprocess
from dataclasses import replace

import journals
from queued import add, advance, end

from harness import wait_for
from tare_cli.main import parse_arguments
from tare_cli.web.jobs import JobProcess, JobStore
from tare_cli.web.queue import Queue


def test_each_machine_runs_one_job_at_a_time_in_order_and_none_before_its_time(queue):
    add(queue, "later", delay=3600)
    for name, machine in {"z": "this machine", "y": "this machine", "x": "this machine", "far": "pi"}.items():
        add(queue, name, machine)
    assert advance(queue) == advance(queue) == {"z", "far"}
    assert queue.reasons == {"y": "z has the machine", "x": "y is ahead of it"}
    end(queue, "z")
    assert advance(queue) == {"y", "far"}


def test_a_new_server_takes_up_the_queue_and_begins_nothing_twice(queue):
    add(queue, "first")
    add(queue, "second")
    assert advance(queue) == {"first"}
    again = Queue(queue.site, JobStore.for_root(queue.site.root), children=queue.children)
    assert advance(again) == {"first"}
    end(again, "first")
    assert advance(again) == {"second"} and len(queue.children) == 1


def test_a_server_of_another_folder_waits_for_the_machine(queue, tmp_path):
    (tmp_path / "other").mkdir()
    other = Queue(replace(queue.site, root=tmp_path / "other"), JobStore.for_root(tmp_path / "other"))
    add(queue, "first")
    add(other, "second")
    assert (advance(queue), advance(other)) == ({"first"}, set())


def test_another_process_with_the_same_number_is_not_the_job():
    assert JobProcess.find(1).is_alive and not replace(JobProcess.find(1), birth="another boot").is_alive


def test_a_run_from_the_command_line_shows_holds_the_queue_and_can_be_stopped(queue, client, root):
    entries = journals.run({"native": 1, "box": 1}, more=lambda *_: {"seconds": 10})
    journals.save(root / "typed", entries[:4])
    with subprocess.Popen([*queue.site.program, root / "typed"], stdout=subprocess.DEVNULL) as process:
        wait_for((root / "typed/begun").exists, 60, 0.01)
        add(queue, "next")
        waiting, page = advance(queue), client.get("/").text
        args = parse_arguments(["stop", str(root / "typed")])
        assert args.run_command(args) == 0 and process.wait() != 0
    assert waiting == set() and "25%, round 2, about 2 min left" in page and "typed has the machine" in page
    assert advance(queue) == {"next"}


def test_the_page_resumes_and_stops_a_run_and_takes_a_job_out_of_the_queue(queue, client, root):
    journals.save(root / "run", journals.run({"native": 1})[:3])
    assert client.post("/resume/run").status_code == 303 and advance(queue) == {"run"}
    assert client.post("/resume/run").status_code == 303 and advance(queue) == {"run"} and len(queue.children) == 1
    add(queue, "unwanted")
    assert client.post("/stop/unwanted").location == "/"
    client.post("/stop/run")
    wait_for(lambda: not queue.store.read()["run"].is_running, 60, 0.01)
    assert advance(queue) == set() and ">Resume<" in client.get("/run/run").text


def test_a_command_that_cannot_start_says_why_and_lets_the_next_begin(queue, client):
    add(queue, "first")
    Queue(replace(queue.site, program=["/nonexistent"]), queue.store).advance()
    add(queue, "second")
    assert advance(queue) == {"second"} and "could not be started" in client.get("/run/first").text
