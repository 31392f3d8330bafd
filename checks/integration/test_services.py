"""Servers inside a platform, with their load outside: the built-in ones, and the user's own."""

import json
from pathlib import Path

import pytest

from harness import CHECKOUT, journal, machine_state, needs_debian_mirror, needs_root, slow, table, tare

pytestmark = needs_root
BUSYBOX = "/nix/store/*-shell-*/bin/busybox"
SERVICE = """
[service]
command = {server}
port = 8000
ready_within = 2
[load]
command = {load}
{more}
"""
# It answers each connection with one line.
SERVER = f"set -- {BUSYBOX}; exec $1 nc -ll -p 8000 -e $1 echo hello"
ASK = "read -r answer </dev/tcp/$TARE_HOST/$TARE_PORT; [ $answer = hello ]"


def run_service(folder, *options, server=SERVER, load=ASK, more="", status=0):
    (folder / "mine.toml").write_text(SERVICE.format(server=json.dumps(server), load=json.dumps(load), more=more))
    return tare("run", folder / "mine.toml", "--rounds=1", "--out", folder / "out", *options, status=status)


def values(folder):
    return {(row["platform"], row["metric"]): float(row["value"]) for row in table(folder / "samples.csv")}


def test_redis_and_nginx_answer_from_inside_each_kind_of_network(tmp_path):
    platforms, before = "nspawn,lxc,docker,podman:rootless,gvisor", machine_state()
    options = ["--benchmarks=redis,nginx,redis-startup", f"--platforms={platforms}", "--out", tmp_path]
    tare("run", "--scale=smoke", "--rounds=1", *options)
    assert table(tmp_path / "problems.csv") == [] and machine_state() == before
    for sample in journal(tmp_path, "sample"):
        found = sample["values"]
        assert "first_answer" in found or found["p50"] <= found["p99"] <= found["p999"]
        assert not any("failed" in text for text in sample.get("warnings", []))


@pytest.mark.parametrize("benchmarks", ["redis,nginx", pytest.param("postgresql", marks=slow)])
def test_a_rate_opens_the_loop_and_each_tail_gets_an_interval_in_its_unit(tmp_path, benchmarks):
    options = [f"--benchmarks={benchmarks}", "--platforms=native", "--sweep=rate=100,400", "--out", tmp_path]
    tare("run", "--scale=smoke", "--rounds=2", *options)
    assert table(tmp_path / "problems.csv") == []
    for sample in journal(tmp_path, "sample"):
        # A load lasts one second. pgbench's times are random, and it drops what is still waiting at the end.
        count, rate = sum(count for _, count in sample["distributions"]["p50"]), int(sample["case"].split("=")[1])
        assert count == rate if sample["benchmark"] != "postgresql" else count < 1.5 * rate
    tails = [row for row in table(tmp_path / "curves.csv") if row["metric"] == "p99"]
    assert len(tails) == 2 * len(benchmarks.split(","))
    assert all(float(row["level_low"]) <= float(row["level"]) <= float(row["level_high"]) for row in tails)


@needs_debian_mirror
def test_the_redis_example_gives_throughput_and_p99_and_can_be_resumed(tmp_path):
    example = CHECKOUT / "docs/examples/redis.toml"
    assert example.read_text() in (CHECKOUT / "docs/guides/load.md").read_text()
    printed = tare("run", example, "--rounds=1", "--platforms=docker", "--out", tmp_path).stdout
    assert "p99. Against native " in printed and "Throughput. Against native " in printed
    expected = {(platform, metric) for platform in ("native", "docker") for metric in ("throughput", "p99")}
    assert values(tmp_path).keys() == expected
    (tmp_path / "journal.jsonl").write_text((tmp_path / "journal.jsonl").read_text().partition("\n")[0] + "\n")
    tare("resume", tmp_path, env={"TARE_MIRROR": "copy:/nonexistent"})
    assert values(tmp_path).keys() == expected


def test_percentiles_are_those_of_all_the_turns_and_allowed_failures_are_named(tmp_path):
    # The load counts its runs in its own /tmp, and only the fifth has a stall.
    stall = 'echo >>runs; [ "$(wc -l <runs)" != 5 ] || echo "took 900"'
    load = f"{ASK}; echo took 1; {stall}; echo lost 2 of 100; touch /etc/{tmp_path.name} /nix/store/{tmp_path.name}"
    more = "failures = 'lost (\\d+)'\nrequests = 'of (\\d+)'\n[load.latencies]\npattern = 'took (\\d+)'\nunit = 'ms'"
    printed = run_service(tmp_path, "--platforms=podman", "--max-errors=2", load=load, more=more).stdout
    found = values(tmp_path / "out")
    assert [found["podman", name] for name in ("p50", "p999")] == [1, 900]
    assert "some requests failed" in printed
    assert not any(Path(folder, tmp_path.name).exists() for folder in ("/etc", "/nix/store"))
    tare("run", "--like", tmp_path / "out", "--out", tmp_path / "again")
    assert values(tmp_path / "again") == found


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (
            {"server": "echo no such database; exit 3"},
            "status 3 before it listened on port 8000. It said: no such data",
        ),
        ({"server": "sleep 100"}, "did not listen on port 8000 within 2 s"),
        ({"server": f"set -- {BUSYBOX}; exec $1 httpd -f -p 127.0.0.1:8000"}, "must listen on 0.0.0.0"),
        ({"load": "echo bad flag; exit 2"}, "the load ended with status 2: bad flag"),
    ],
)
def test_a_server_or_load_that_fails_gives_its_cause(tmp_path, change, cause):
    run_service(tmp_path, "--platforms=native", "--schedule=launches", **change, status=1)
    assert cause in table(tmp_path / "out/problems.csv")[0]["cause"]


def test_a_command_gives_several_named_metrics_and_names_what_it_left_running(tmp_path):
    metrics = ["--metric=a (?P<rate>\\d+)", "--better=higher", "--metric=b (\\d+)", "--better=lower"]
    options = ["--platforms=native", "--rounds=1", "--schedule=launches", "--out", tmp_path]
    printed = tare("run", "--command=echo a 1 b 2; sleep 2 &", *metrics, *options).stdout
    assert values(tmp_path) == {("native", "rate"): 1, ("native", "value2"): 2}
    assert "left a process running" in printed


@slow
def test_a_server_in_a_container_in_a_guest_is_reached(tmp_path):
    run_service(tmp_path, "--platforms=tcg+podman", "--guest-cpus=1", "--guest-memory=1024", "--schedule=launches")
    assert values(tmp_path / "out").keys() == {("native", "time"), ("tcg+podman", "time")}
