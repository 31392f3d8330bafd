"""Recording a run, replaying it with the real script and agent in a plain shell, and reading the answers."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from fake_machine import PARSERS, make_manifest, make_request, stopwatch
from tare_model.entries import Failure, Sample
from tare_model.journal_file import read_journal
from tare_runner.replay import main
from tare_runner.replay.playback import PlaybackSandbox, read_answers

NIX = Path(__file__).parents[3] / "nix"
SHELL = Path(shutil.which("sh"))
REQUEST = make_request(platforms=["native"], benchmarks=["first", "second"], rounds=1)


@pytest.fixture(autouse=True)
def awk_that_reads_by_the_line(tmp_path, monkeypatch):
    """The emulated host has BusyBox's awk. Debian's own, mawk, would wait for a whole block of input."""
    if (awk := Path(shutil.which("awk")).resolve()).name == "mawk":
        (tmp_path / "awk").write_text(f'#!{SHELL}\nexec {awk} -W interactive "$@"\n')
        (tmp_path / "awk").chmod(0o755)
        monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)


@pytest.fixture
def replay(tmp_path, monkeypatch):
    monkeypatch.setenv("TARE_PARSERS", PARSERS)

    def record_replay_and_read(first, limit=60):
        """The first benchmark runs that line of shell, and the second always works."""
        (tmp_path / "score").write_text(stopwatch(7))
        scripts = {"first": first, "second": f"cat {tmp_path}/score"}
        manifest = make_manifest(REQUEST, **{name: {"command": ["sh", "-c", line]} for name, line in scripts.items()})
        (launch,) = main.record_script(REQUEST, manifest)
        # There are no namespaces here, so all but the benchmarks' own lines are made harmless.
        agent = f"{SHELL} {NIX}/sandbox/agent.sh {SHELL.parents[1]}"
        harmless = {"enter": f"enter {agent}", "job": "job true", "leave": "leave"}
        lines = [
            line.replace("/scratch/work", "/") if " sh -c " in line else harmless[line.split()[0]]
            for line in launch.lines
        ]
        (tmp_path / "script").mkdir()
        (tmp_path / "script/0").write_text(replace(launch, command=agent.split(), lines=lines).as_text())
        folders = [tmp_path / name for name in ("script", "answers", "workspace")]
        subprocess.run([SHELL, NIX / "emulation/replay.sh", *folders, str(limit)], check=True)
        sandbox = main.make_sandbox(PlaybackSandbox, manifest)
        sandbox.answers[launch.purpose] = read_answers(launch, tmp_path / "answers/0")
        main.write_results(REQUEST, main.EMULATED_MACHINE, sandbox, tmp_path / "results")
        return read_journal(tmp_path / "results")

    return record_replay_and_read


def values(journal):
    return {sample.benchmark: sample.values["time"] for sample in journal.select(Sample)}


def test_a_step_that_fails_is_a_row_and_the_later_answers_keep_their_places(replay):
    journal = replay("printf 'out of cheese'; exit 3")
    assert values(journal) == {"second": 7}
    assert [failure.cause for failure in journal.select(Failure)] == ["timed ended with status 3: out of cheese"]


def test_a_launch_that_hangs_is_a_failure_and_is_not_tried_again(replay, tmp_path):
    once = f"[ -e {tmp_path}/hung ] || {{ touch {tmp_path}/hung; sleep 20; }}"
    journal = replay(f"{once}; cat {tmp_path}/score", limit=2)
    assert values(journal) == {} and next(iter(journal.select(Failure))).cause.startswith("hung")
