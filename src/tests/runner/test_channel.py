"""Against the real agent, in a plain shell."""

import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tare_runner.sandbox.channel import Channel, Outcome, PlatformBroken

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
    assert channel.job(["printf", "%s", word], 60) == Outcome(0, word)


def test_a_job_gives_its_status_and_both_its_streams(channel):
    assert channel.job(["sh", "-c", "echo out; echo err >&2; exit 3"], 60) == Outcome(3, "out\nerr\n")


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
    assert channel.serve(["sh", "-c", "echo port taken"], "listening", 60) == Outcome(1, "port taken\n")
