"""Real tools that pause, given their turns directly and through the real agent."""

import contextlib
import os
import re
import signal
import time
from pathlib import Path

import pytest

from harness import descendants, needs_root, proc, slow, tare
from tare_model.benchmark import ScaledBenchmark
from tare_model.journal_file import read_journal
from tare_runner.measure import StepFailed, Trial
from tare_runner.sandbox.direct_line import CALLS, DirectLine
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace
from tare_runner.schedule.pausing import PausedSlice, find_fastest_cpu
from tare_runner.scoring import score

pytestmark = needs_root
both_ways = pytest.mark.parametrize("is_direct", [True, False], ids=["direct", "agent"])


@contextlib.contextmanager
def begin_slice(folder, name, is_direct):
    """Yield a slice that has had its first turn, in which no work is done, and its tool's process."""
    tare("run", f"--benchmarks={name}", "--platforms=native", "--scale=smoke", "--rounds=1", "--out", folder)
    manifest = read_journal(folder).header.manifest
    definition = manifest.benchmarks[name]
    benchmark = ScaledBenchmark(name, definition, definition.scales["quick"]).as_slice()
    if "grow" in benchmark.parameters:
        benchmark = benchmark.with_parameters(benchmark.parameters | {"clock": 1000})
    with contextlib.ExitStack() as cleanup:
        sandbox = Sandbox.best(manifest, cleanup.enter_context(new_workspace(folder)))
        channel = cleanup.enter_context(sandbox.open())
        trial = Trial(channel, benchmark, sandbox.values, sandbox.working_path, 120, sandbox.now)
        trial.prepare()
        paused = PausedSlice(trial)
        assert DirectLine.if_reachable(channel, sandbox.proc_folder(channel), cleanup) is None
        assert paused.take_turn()
        if is_direct:
            paused.line = DirectLine.if_reachable(channel, sandbox.proc_folder(channel), cleanup)
            paused.direct_seconds = definition.slices.direct_pause or definition.slices.pause
            assert paused.line
        [tool] = [pid for pid in descendants(sandbox.launchers[channel]) if os.path.lexists(f"/proc/{pid}/fd/{CALLS}")]
        yield paused, tool


def run_to_score(paused):
    trial = paused.trial
    while not trial.outputs:
        paused.take_turn()
    values = score(trial.benchmark, trial.outputs[0], paused.seconds).values
    assert values.keys() == trial.benchmark.metrics.keys()
    assert trial.channel.job(["echo", "ready for more"], 60).output == "ready for more\n"


@both_ways
def test_a_pause_is_not_on_the_tools_clock_and_the_tool_keeps_to_one_cpu(tmp_path, is_direct):
    with begin_slice(tmp_path, "sysbench-cpu", is_direct) as (paused, tool):
        # Together these waits are longer than the tool is to run for.
        for _ in range(3):
            time.sleep(0.2)
            assert paused.take_turn()
        assert os.sched_getaffinity(tool) == {find_fastest_cpu()}
        run_to_score(paused)


@both_ways
def test_bonnie_pauses_only_between_phases_so_that_no_other_platform_syncs_its_files(tmp_path, is_direct):
    with begin_slice(tmp_path, "bonnie++", is_direct) as (paused, tool):
        counts = []
        while paused.take_turn():
            counts.append(sum(not name.startswith(".probe-") for name in os.listdir(f"/proc/{tool}/cwd")))
        assert counts == [1024, 0, 1024, 0]
        run_to_score(paused)


def test_a_timer_pauses_the_memory_test_within_a_pass_over_its_block(tmp_path):
    with begin_slice(tmp_path, "sysbench-memory", is_direct=True) as (paused, tool):
        turns = 0
        while paused.take_turn():
            # The second thread makes the passes.
            turns += len(os.listdir(f"/proc/{tool}/task")) > 1
        passes = int(re.search(r"total number of events: +(\d+)", paused.trial.outputs[0])[1])
        # By its clock alone it could pause twice in a pass: as that begins, and as it ends.
        assert turns > 2 * passes + 10
        run_to_score(paused)


@slow
@both_ways
def test_hpcc_pauses_only_by_its_timer_and_no_pause_is_on_its_clock(tmp_path, is_direct):
    with begin_slice(tmp_path, "hpcc", is_direct) as (paused, tool):
        assert os.sched_getaffinity(tool) == {find_fastest_cpu()}
        turns = 0
        while paused.take_turn():
            turns += 1
            time.sleep(0.05)
        assert turns > 20 if is_direct else turns == 0
        # HPL has so many of the pauses that they would outweigh all of the tool's turns.
        assert float(re.search(r"^HPL_time=(.*)", paused.trial.outputs[0], re.MULTILINE)[1]) < paused.seconds / 2
        run_to_score(paused)


@both_ways
def test_the_memory_test_gets_the_pages_of_its_block_over_several_turns(tmp_path, is_direct):
    with begin_slice(tmp_path, "sysbench-memory", is_direct) as (paused, tool):
        block, shares = paused.trial.benchmark.parameters["block"] << 20, set()
        while paused.take_turn():
            shares.add(int(proc(tool, "statm").split()[1]) * os.sysconf("SC_PAGE_SIZE") / block)
        assert any(0.2 < share < 0.9 for share in shares)
        assert max(shares) > 1
        run_to_score(paused)


@pytest.mark.parametrize(("sent", "cause"), [(signal.SIGKILL, "status 137"), (signal.SIGSTOP, "no end after 2 s")])
def test_a_tool_that_dies_or_hangs_on_a_direct_line_fails_with_the_cause(tmp_path, sent, cause):
    with begin_slice(tmp_path, "sysbench-cpu", is_direct=True) as (paused, tool):
        assert paused.take_turn()
        paused.trial.limit = 2
        os.kill(tool, sent)
        with pytest.raises(StepFailed, match=cause):
            paused.take_turn()


def count_completions(tool):
    """Return the kernel's place in each of the tool's rings of completed requests, by the ring's address."""
    starts = [int(line.partition("-")[0], 16) for line in proc(tool, "maps").splitlines() if "[aio]" in line]
    with Path(f"/proc/{tool}/mem").open("rb") as memory:
        return {start: os.pread(memory.fileno(), 4, start + 12) for start in starts}


@both_ways
def test_fio_has_nothing_in_flight_while_it_pauses(tmp_path, is_direct):
    with begin_slice(tmp_path, "fio", is_direct) as (paused, tool):
        moves, places = [], set()
        while paused.take_turn():
            before = count_completions(tool)
            time.sleep(0.02)
            # A thread that is only starting or ending may make or remove its ring meanwhile.
            moves += [before.get(ring, place) != place for ring, place in count_completions(tool).items()]
            places.add(tuple(before.values()))
        assert len(places) > 2
        assert not any(moves)
        run_to_score(paused)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_fios_two_threads_never_wake_on_one_cpu(tmp_path):
    allowed = sorted(os.sched_getaffinity(0))
    with begin_slice(tmp_path, "fio", is_direct=True) as (paused, tool):
        shares = set()
        while paused.take_turn():
            for thread in os.listdir(f"/proc/{tool}/task"):
                with contextlib.suppress(ProcessLookupError):
                    shares.add(tuple(sorted(os.sched_getaffinity(int(thread)))))
        assert shares == {tuple(allowed), tuple(allowed[::2]), tuple(allowed[1::2])}
