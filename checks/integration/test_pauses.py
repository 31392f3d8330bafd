"""Real tools that pause, given their turns through the real agent."""

import contextlib
import os
import time
from pathlib import Path

from harness import descendants, needs_root, proc, tare
from tare_model.benchmark import ScaledBenchmark
from tare_model.journal import read_journal
from tare_runner.measure import Trial, score
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace
from tare_runner.schedule.pausing import PausedSlice, find_fastest_cpu

pytestmark = needs_root


@contextlib.contextmanager
def begin_slice(folder, name, program):
    """Yield a slice that has had its first turn, and its tool's process. Afterwards it must run on to a score."""
    tare("run", f"--benchmarks={name}", "--platforms=native", "--scale=smoke", "--rounds=1", "--out", folder)
    manifest = read_journal(folder).header.manifest
    definition = manifest.benchmarks[name]
    benchmark = ScaledBenchmark(name, definition, definition.scales["quick"]).as_slice()
    if "grow" in benchmark.parameters:
        benchmark = benchmark.with_parameters(benchmark.parameters | {"clock": 1000})
    with new_workspace(folder) as workspace, (sandbox := Sandbox.best(manifest, workspace)).open() as channel:
        trial = Trial(channel, benchmark, sandbox.values, sandbox.working_path, 120, sandbox.now)
        trial.prepare()
        paused = PausedSlice(trial)
        assert paused.take_turn()
        [tool] = [pid for pid in descendants(sandbox.launchers[channel]) if proc(pid, "comm").strip() == program]
        yield paused, tool
        while not trial.outputs:
            paused.take_turn()
        assert score(benchmark, trial.outputs[0], paused.seconds).values.keys() == benchmark.metrics.keys()
        assert channel.job(["echo", "ready for more"], 60).output == "ready for more\n"


def test_a_pause_is_not_on_the_tools_clock_and_the_tool_keeps_to_one_cpu(tmp_path):
    with begin_slice(tmp_path, "sysbench-cpu", "sysbench") as (paused, tool):
        # Each wait is twice as long as the tool is to run for.
        for _ in range(3):
            time.sleep(0.2)
            assert paused.take_turn()
        assert os.sched_getaffinity(tool) == {find_fastest_cpu()}


def test_bonnie_pauses_only_between_phases_so_that_no_other_platform_syncs_its_files(tmp_path):
    with begin_slice(tmp_path, "bonnie++", "bonnie++") as (paused, tool):
        counts = [len(os.listdir(f"/proc/{tool}/cwd"))]
        while paused.take_turn():
            counts.append(len(os.listdir(f"/proc/{tool}/cwd")))
        assert counts == [1024, 0, 1024, 0]


def count_completions(tool):
    """Return the kernel's place in each of the tool's rings of completed requests."""
    starts = [int(line.partition("-")[0], 16) for line in proc(tool, "maps").splitlines() if "[aio]" in line]
    with Path(f"/proc/{tool}/mem").open("rb") as memory:
        return [os.pread(memory.fileno(), 4, start + 12) for start in starts]


def test_fio_has_nothing_in_flight_while_it_pauses(tmp_path):
    with begin_slice(tmp_path, "fio", "fio") as (paused, tool):
        moves, places = [], set()
        while paused.take_turn():
            before = count_completions(tool)
            time.sleep(0.02)
            moves.append(count_completions(tool) != before)
            places.add(tuple(before))
        assert len(places) > 2
        assert not any(moves)
