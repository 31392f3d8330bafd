"""A runner that is stopped in mid-run. checks/integration/test_known_stops.py stops a real one."""

import os
import signal
import subprocess
import sys
import time

import pytest

from fake_machine import World, make_request, run
from tare_model.entries import Failure, Sample
from tare_runner import stops
from tare_runner.schedule.retakes import MOST_RETAKES

PAUSED = {"slices": {"seconds": 2, "turns": 1, "pause": 0.005}}
# It waits for an answer that comes only once the stop has outlasted the limit.
WAITER = """
from tare_runner.sandbox.channel import Channel
from tare_runner.stops import count_stopped_seconds
count_stopped_seconds()
print("waiting", flush=True)
print(Channel(1, 0).expect("ready", 2.5).output, count_stopped_seconds() > 2)
"""


def run_with_stops(folder, monkeypatch, stopped_runs, **work):
    """Those runs of the box's second benchmark take 200 s more, because the whole machine stops."""
    runs = []

    def tool(platform, benchmark):
        if (platform, benchmark) != ("box", "work"):
            return 1
        runs.append(200 if len(runs) in stopped_runs else 0)
        return 1 + runs[-1]

    monkeypatch.setattr(stops, "count_stopped_seconds", lambda: sum(runs))
    request = make_request(schedule="slices", benchmarks=["earlier", "work"], rounds=1)
    return run(folder, world := World(tool=tool), request, work=work), world


@pytest.mark.parametrize("work", [PAUSED, {}], ids=["paused", "whole"])
def test_what_a_stop_fell_into_is_measured_again_in_a_new_start(tmp_path, monkeypatch, work):
    journal, world = run_with_stops(tmp_path, monkeypatch, {0}, **work)
    assert [sample.values for sample in journal.select(Sample)] == [{"time": 1}] * 4
    assert not list(journal.select(Failure))
    assert world.events.count(("box", "open")) == world.events.count(("box", "close")) == 2
    assert world.events.count(("box", "earlier")) == 1


def test_a_machine_that_always_stops_still_gets_its_value(tmp_path, monkeypatch):
    journal, world = run_with_stops(tmp_path, monkeypatch, range(100))
    assert {"time": 201} in [sample.values for sample in journal.select(Sample)]
    assert world.events.count(("box", "work")) == 1 + MOST_RETAKES


@pytest.mark.parametrize(("seconds", "cpu_seconds", "stopped"), [(8, 0, 8), (1.1, 0, 0), (8, 7.5, 0)])
def test_only_a_long_gap_in_which_the_runner_did_not_work_is_a_stop(seconds, cpu_seconds, stopped):
    detector = stops.StopDetector()
    detector.looked_at -= seconds
    detector.cpu_seconds -= cpu_seconds
    assert detector.look()[1] == pytest.approx(stopped, abs=1)


def test_a_stop_uses_up_none_of_a_time_limit():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-B", "-c", WAITER], env=environment, text=True, **pipes) as waiter:
        assert waiter.stdout.readline() == "waiting\n"
        time.sleep(0.1)
        waiter.send_signal(signal.SIGSTOP)
        time.sleep(3)
        waiter.send_signal(signal.SIGCONT)
        time.sleep(0.1)
        assert waiter.communicate("answer\x1etare ready 0\n")[0] == "answer True\n"
