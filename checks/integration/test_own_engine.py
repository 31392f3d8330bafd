"""`docker:installed`, against a real daemon in namespaces of the test's own. test_stock.py has Debian's packages."""

import shlex
import shutil

import pytest

from harness import CHECKOUT, call, facts_of, journal, needs_root, table, tare
from own_docker import beside_own_docker

pytestmark = needs_root
SMOKE = ["--scale=smoke", "--rounds=1"]
BENCHMARKS = "--benchmarks=tcp-latency,copy-up,system-calls"
LEFT = "docker ps --all --quiet; docker images --all --quiet; grep -o 'tare-link[0-9]*' /proc/net/dev || true"


@pytest.fixture
def on_machine_with_docker(tmp_path, scratch):
    # This run also builds all that the others need, since they have no network.
    tare("run", *SMOKE, BENCHMARKS, "--platforms=docker", "--out", tmp_path / "ours")
    manifest = journal(tmp_path / "ours", "run")[0]["manifest"]

    def run(script):
        command = beside_own_docker(manifest, scratch, script)
        # Another test's run would clear up after a killed one of these, from where it cannot reach this daemon.
        return call(*command, cwd=CHECKOUT, env={"XDG_STATE_HOME": str(tmp_path / "state")}).stdout

    return run


def measure(out, *options):
    return shlex.join(["./tare", "run", "--scale=smoke", BENCHMARKS, f"--out={out}", *options]) + " >&2"


@pytest.mark.parametrize("schedule", ["slices", "launches"])
def test_it_is_measured_as_configured_and_leaves_nothing(on_machine_with_docker, tmp_path, schedule):
    platforms = "--platforms=docker:installed,docker:installed:network=published"
    script = measure(out := tmp_path / "out", "--rounds=2", platforms, f"--schedule={schedule}")
    assert on_machine_with_docker(f"{script}; {LEFT}") == ""
    facts = facts_of(out)
    assert (facts["docker:installed"]["runtime"], facts["docker:installed"]["log_driver"]) == ("mine", "local")
    assert facts["docker:installed"]["selinux"] == "off"
    assert "docker0" in facts["native"]["network"]
    # The daemon's own root hides its storage, so Tare cannot find that on the scratch disk.
    assert {(row["benchmark"], row["cause"]) for row in table(out / "problems.csv")} == {
        ("copy-up", "its layers are in /state/data, on another disk than native's")
    }
    assert len([row for row in table(out / "samples.csv") if row["benchmark"] == "tcp-latency"]) == 6


def test_a_volume_is_labelled_for_selinux(on_machine_with_docker, tmp_path):
    options = ["--rounds=1000", "--platforms=docker:installed:storage=volume"]
    script = f"""
        {measure(tmp_path / "out", *options)} &
        until docker inspect --format '{{{{range .Mounts}}}}{{{{.Destination}}}} {{{{.Mode}}}}{{{{end}}}}' \\
            $(docker ps --quiet) 2>/dev/null; do kill -0 $!; sleep 0.1; done
        kill -TERM $!
        wait $! || true"""
    assert "/scratch z" in on_machine_with_docker(script).splitlines()


def test_what_a_killed_run_added_goes_with_the_next_run(on_machine_with_docker, tmp_path):
    script = f"""
        {measure(tmp_path / "killed", "--rounds=1000", "--platforms=docker:installed")} &
        until [ -n "$(docker ps --quiet)" ]; do kill -0 $!; sleep 0.1; done
        kill -KILL $!
        wait $! || true
        docker images --format '{{{{.Repository}}}}'
        echo next run
        {measure(tmp_path / "next", "--rounds=1", "--platforms=native")}
        {LEFT}"""
    left_by_the_kill, left_in_the_end = on_machine_with_docker(script).split("next run\n")
    # The kill may come after the rehearsal, whose image has a name of its own.
    assert {name[:15] for name in left_by_the_kill.split()} == {"localhost/tare-"}
    assert left_in_the_end == ""


@pytest.mark.skipif(shutil.which("podman") is not None, reason="this machine has Podman")
def test_an_engine_that_is_not_installed_is_skipped():
    said = tare("run", *SMOKE, BENCHMARKS, "--platforms=podman:installed", "--dry-run").stdout
    assert "there is no podman on the PATH" in said
