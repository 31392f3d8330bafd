"""Profiles both sides of a cost that no mechanism explains. Each run has a launch of its own, and is never scored."""

import contextlib
import os
import select
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.entries import Sample
from tare_model.explain_entries import Profile
from tare_model.gains import last_surveys, list_remainders
from tare_runner.explain.counting import runs_for_fixed_time
from tare_runner.explain.perf_output import FIELDS, add_up_stacks
from tare_runner.explain.side_launch import DidNotStart, side_launch
from tare_runner.measure import StepFailed
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.launcher import RunningCase
from tare_runner.scoring import score

ROUNDS = 4
# A run gives about this many samples of each CPU, within these frequencies.
SAMPLES, LEAST_HERTZ, MOST_HERTZ = 2000, 19, 1999
MOST_MIB, START_SECONDS = 32, 60
# With no home, perf reads no settings of the user's and keeps no cache.
ENVIRONMENT = {"LC_ALL": "C"}
TOO_MANY_WAITS = "it waits too often for each wait to be recorded"


class NotProfiled(Exception):
    """Its text is the reason."""


def list_processes(pid: int) -> Iterator[Path]:
    """Yield the folder in /proc of each of its descendants."""
    with contextlib.suppress(OSError):
        for task in list(Path(f"/proc/{pid}/task").iterdir()):
            for child in (task / "children").read_text().split():
                yield Path("/proc", child)
                yield from list_processes(int(child))


def find_root(processes: Sequence[Path]) -> Path:
    """Return the root of the innermost agent, which has the files of the programs that it starts."""
    agents = {}
    for process in processes:
        with contextlib.suppress(OSError):
            name, _, rest = (process / "stat").read_text().rpartition(") ")
            if name.endswith("(tare-agent"):
                agents[process] = int(rest.split()[19]), int(process.name)
    if not agents:
        raise NotProfiled("its processes are not on this machine")
    return max(agents, key=agents.__getitem__) / "root"


@contextlib.contextmanager
def recording(perf: Sequence[str], processes: Sequence[Path], file: Path, hertz: int, waits: bool) -> Iterator[None]:
    (their_orders, orders), (answers, their_answers) = os.pipe(), os.pipe()
    events = [f"--event=cpu-clock/period={10**9 // hertz}/"]
    events += ["--event=context-switches/period=1/", "--switch-events"] if waits else []
    options = ["-g", "--no-buildid", "--no-buildid-cache", "--no-bpf-event", f"--max-size={MOST_MIB}M", "--delay=-1"]
    options += [f"--control=fd:{their_orders},{their_answers}", f"--pid={','.join(each.name for each in processes)}"]
    with contextlib.ExitStack() as stack:
        for descriptor in (their_orders, orders, answers):
            stack.callback(os.close, descriptor)
        log = stack.enter_context(file.with_suffix(".log").open("w"))
        command, passed = [*perf, "record", *events, *options, f"--output={file}"], (their_orders, their_answers)
        process = stack.enter_context(
            subprocess.Popen(command, stdout=log, stderr=log, pass_fds=passed, env=ENVIRONMENT)
        )
        stack.callback(process.send_signal, signal.SIGINT)
        os.close(their_answers)
        os.write(orders, b"enable\n")
        if not (select.select([answers], [], [], START_SECONDS)[0] and os.read(answers, 16)):
            said = file.with_suffix(".log").read_text()
            is_refused = "perf_event_paranoid" in said
            raise NotProfiled("perf needs root here" if is_refused else f"perf did not start: {last_lines(said, 2)}")
        yield


def profile_run(conductor: Conductor, running: RunningCase, profile: Profile, waits: bool) -> Profile:
    sandbox, benchmark = running.instance.sandbox, running.ready.benchmark(profile.benchmark)
    trial = running.make_trial(benchmark.name, conductor.request.method.timeout)
    if not (trial.folder and sandbox.proc_folder(running.instance.channel)):
        raise NotProfiled("its processes are out of Tare's sight")
    if any(engine.is_virtual_machine for engine in running.instance.engines):
        raise NotProfiled("perf cannot see into a guest")
    trial.prepare()
    trial.prepare_run()
    trial.benchmark = replace(trial.benchmark, is_prepared_each_time=False)
    samples = [each for each in conductor.ledger.journal.select(Sample) if each.benchmark == benchmark.name]
    seconds = max(each.seconds / max(1, each.slices) for each in samples)
    hertz = min(max(LEAST_HERTZ, round(SAMPLES / max(seconds, 0.001))), MOST_HERTZ)
    processes = list(list_processes(sandbox.launchers[running.instance.channel]))
    threads = {int(task.name) for process in processes for task in process.glob("task/*")}
    perf, root = [*sandbox.dies_with_runner(), sandbox.manifest.profiler], find_root(processes)
    with tempfile.TemporaryDirectory(dir=sandbox.workspace.path) as folder:
        with recording(perf, processes, file := Path(folder, "perf.data"), hertz, waits):
            trial.run_tool()
        if file.stat().st_size >= MOST_MIB << 20 or " lost " in file.with_suffix(".log").read_text():
            raise NotProfiled(TOO_MANY_WAITS if waits else "perf could not keep up with it")
        options = [f"--fields={FIELDS}", "--show-switch-events", f"--symfs={root}", "--kallsyms=/proc/kallsyms"]
        command = [*perf, "script", f"--input={file}", "--no-inline", *options]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", env=ENVIRONMENT, check=False)
    trial.clear_up()
    if done.returncode:
        raise NotProfiled(f"perf could not read its record: {last_lines(done.stderr, 2)}")
    is_timed = runs_for_fixed_time(benchmark) or benchmark.definition.is_service
    values = score(benchmark, trial.outputs[0], 0).values if is_timed else {}
    return replace(profile, stacks=add_up_stacks(done.stdout, threads), values=values)


def take_profile(conductor: Conductor, case: Case, benchmark: ScaledBenchmark, number: int, waits: bool) -> Profile:
    profile = Profile(case=case.name, benchmark=benchmark.name, round=number)
    try:
        if not conductor.sandbox.manifest.profiler:
            raise NotProfiled("this installation has no perf")
        with side_launch(conductor, case, [benchmark]) as running:
            return profile_run(conductor, running, profile, waits)
    except (NotProfiled, DidNotStart, PlatformBroken, StepFailed) as error:
        return replace(profile, problem=str(error))


def profile_pair(conductor: Conductor, pair: Sequence[Case], name: str, waits: bool = True) -> list[Profile]:
    """The two sides take turns. Both have their waits recorded, or neither has."""
    works = {each.work: each for each in conductor.pacer.pace_benchmarks() if each.name == name}
    profiles = []
    for number in range(1, ROUNDS + 1):
        for case in pair if number % 2 else reversed(pair):
            profile = take_profile(conductor, case, works[case.work], number, waits)
            if profile.problem == TOO_MANY_WAITS:
                return profile_pair(conductor, pair, name, waits=False)
            if profile.problem:
                return [replace(profile, explained=pair[0].name)]
            profiles.append(replace(profile, explained=pair[0].name, problem="" if waits else TOO_MANY_WAITS))
    return profiles


def profile_remainders(conductor: Conductor) -> None:
    journal = conductor.ledger.journal
    for survey in last_surveys(journal):
        case = journal.cases[survey.all_off]
        for name in list_remainders(journal, survey):
            if not any((each.explained, each.benchmark) == (case.name, name) for each in journal.select(Profile)):
                conductor.ledger.say(f"profiling {name} on {case.name} and {case.reference}")
                conductor.ledger.writer.append(*profile_pair(conductor, [case, journal.cases[case.reference]], name))
