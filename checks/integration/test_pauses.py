"""A real tool that pauses, given its turns through the real agent."""

import os
import time

from harness import descendants, needs_root, proc, tare
from tare_model.benchmark import ScaledBenchmark
from tare_model.journal import read_journal
from tare_runner.measure import Trial, score
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace
from tare_runner.schedule.pausing import PausedSlice, find_fastest_cpu


@needs_root
def test_a_pause_is_not_on_the_tools_clock_and_the_tool_keeps_to_one_cpu(tmp_path):
    tare("run", "--benchmarks=sysbench-cpu", "--platforms=native", "--scale=smoke", "--rounds=1", "--out", tmp_path)
    manifest = read_journal(tmp_path).header.manifest
    definition = manifest.benchmarks["sysbench-cpu"]
    benchmark = ScaledBenchmark("sysbench-cpu", definition, definition.scales["quick"]).as_slice()
    with new_workspace(tmp_path) as workspace, (sandbox := Sandbox.best(manifest, workspace)).open() as channel:
        trial = Trial(channel, benchmark, sandbox.values, sandbox.working_path, 120, sandbox.now)
        trial.prepare()
        paused = PausedSlice(trial)
        # Each wait is twice as long as the tool is to run for.
        for _ in range(4):
            assert paused.take_turn()
            time.sleep(0.2)
        [tool] = [pid for pid in descendants(sandbox.launchers[channel]) if proc(pid, "comm").strip() == "sysbench"]
        assert os.sched_getaffinity(tool) == {find_fastest_cpu()}
        while paused.take_turn():
            pass
        assert score(benchmark, trial.outputs[0], paused.seconds).values["events"] > 0
        assert channel.job(["echo", "ready for more"], 60).output == "ready for more\n"
