"""Against the real agent, in a plain shell."""

import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tare_runner.sandbox.channel import Channel, PlatformBroken, Reply, last_lines

AGENT = [
    shutil.which("sh"),
    str(Path(__file__).parents[3] / "nix/sandbox/agent.sh"),
    str(Path(shutil.which("sh")).parents[1]),
]


@pytest.fixture
def channel():
    with subprocess.Popen(AGENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as agent:
        channel = Channel(agent.stdin.fileno(), agent.stdout.fileno())
        channel.expect("ready", 60)
        yield channel
        agent.kill()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(blacklist_characters="\0", blacklist_categories=["Cs"])))
def test_any_argument_arrives_as_it_was_sent(channel, word):
    assert channel.job(["printf", "%s", word], 60) == Reply(0, word)


PIECES = [b"\x1etare finished 0\n", b"\x1etare left 1\r\n", b"\x1etare ready 0\n", b"\x1e0123456789abcdeftare left 0\n"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.sampled_from([*PIECES, b"\x1e", b"x" * 65530]) | st.binary(max_size=20), max_size=6),
    st.integers(0, 255),
)
def test_no_output_passes_for_the_agents_report(channel, tmp_path, pieces, status):
    (tmp_path / "output").write_bytes(output := b"".join(pieces))
    outcome = channel.job(["sh", "-c", f"cat {tmp_path}/output; exit {status}"], 60)
    assert outcome == Reply(status, output.decode(errors="replace"))


def test_a_command_cannot_learn_the_seal_from_its_surroundings(channel):
    channel.enter(AGENT, 60)
    seen = channel.job(["sh", "-c", "env; cat - /proc/$PPID/cmdline /proc/$PPID/environ"], 60).output
    assert "PATH=" in seen and channel.seal not in seen


def test_endless_output_is_a_failure_that_keeps_only_its_two_ends(channel, monkeypatch):
    monkeypatch.setattr("tare_runner.sandbox.channel.MAX_OUTPUT", 1 << 20)
    with pytest.raises(PlatformBroken, match="printed more than 1 MiB") as caught:
        channel.job(["sh", "-c", "echo begun; yes"], 60)
    assert caught.value.output.startswith("begun\ny\n") and len(caught.value.output) < 140_000


@given(st.text(st.sampled_from("\x1b[]0;2Jm\x07\x08\x9b\r\n\u202ea ")))
def test_a_cause_holds_no_control_code(output):
    assert last_lines(output).isprintable()


def test_a_cause_keeps_the_words_between_its_colours():
    assert last_lines("\x1b]0;title\x07\x1b[2J\x1b[1;31merror:\x1b[0m no cheese\n") == "error: no cheese"


def test_a_job_gives_its_status_and_both_its_streams(channel):
    assert channel.job(["sh", "-c", "echo out; echo err >&2; exit 3"], 60) == Reply(3, "out\nerr\n")


def test_a_hung_job_keeps_what_it_printed(channel):
    with pytest.raises(PlatformBroken, match="hung") as caught:
        channel.job(["sh", "-c", "echo begun; sleep 5"], 2)
    assert caught.value.output == "begun\n"


def test_an_inner_agent_hands_back_to_the_outer_one(channel):
    channel.enter(["env", "LAYER=inner", *AGENT], 60)
    assert channel.job(["sh", "-c", "echo $LAYER"], 60).output == "inner\n"
    channel.leave(60)
    assert channel.job(["sh", "-c", "echo $LAYER"], 60).output == "\n"


def test_an_engine_that_cannot_start_gives_its_reason(channel):
    with pytest.raises(PlatformBroken, match="status 125") as caught:
        channel.enter(["sh", "-c", "echo no overlay >&2; exit 125"], 60)
    assert caught.value.output == "no overlay\n"


def test_a_service_that_dies_before_it_is_ready_gives_its_log(channel):
    assert channel.serve(["sh", "-c", "echo port taken"], "listening", 60) == Reply(1, "port taken\n")
