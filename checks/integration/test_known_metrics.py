"""Known answers for a user's own metrics. Each workload prints planted numbers, and other ones in Docker."""

import json
import re
import shutil
import statistics

import pytest

from harness import CHECKOUT, journal, needs_debian_mirror, needs_root, slow, table, tare

pytestmark = needs_root
FIXTURES = CHECKOUT / "checks/integration/known-answers/services"


def either(native, docker):
    return f"if [ -e /.dockerenv ]; then {docker}; else {native}; fi"


def measure(folder, command, *flags, rounds=3, platforms="docker", status=0):
    options = [f"--platforms={platforms}", f"--rounds={rounds}", "--out", folder]
    # A command that is not instant gets fewer turns, which keeps the test short.
    return tare("run", f"--command=sleep 0.1; {command}", *flags, *options, status=status).stdout


def summary(folder):
    return {(row["platform"], row["metric"]): row for row in table(folder / "summary.csv")}


def printed_in_each_round(folder, pattern):
    """Return each round's values, with the numbers that its runs printed."""
    return [
        (sample["values"], list(map(float, re.findall(pattern, (folder / sample["raw"]).read_text(), re.MULTILINE))))
        for sample in journal(folder, "sample")
    ]


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """A client that reports several things at once, as real ones do."""
    folder = tmp_path_factory.mktemp("client")
    native = "errors 0 retries 0 took 85.00us done 1.2k moved 3.4MB margin -40"
    docker = "errors 0 retries 5 took 20.76ms done 600 moved 850kB margin -20"
    metrics = {
        r"errors (?P<errors>\d+)": ("", "lower"),
        r"retries (?P<retries>\d+)": ("", "lower"),
        r"took (?P<took>[\d.]+)": ("ms", "lower"),
        r"done (?P<done>\S+)": ("", "higher"),
        r"moved (?P<moved>\S+)": ("", "higher"),
        r"margin (?P<margin>\S+)": ("dB", "lower"),
    }
    flags = [
        flag
        for pattern, (unit, better) in metrics.items()
        for flag in (f"--metric={pattern}", f"--unit={unit}", f"--better={better}")
    ]
    return folder, measure(folder, either(f"echo {native}", f"echo {docker}"), *flags, rounds=2)


def test_a_count_of_errors_that_is_zero_is_zero(client):
    folder, _ = client
    row = summary(folder)["docker", "errors"]
    assert (row["n"], float(row["mean"]), row["verdict"]) == ("2", 0, "equivalent")
    assert not table(folder / "problems.csv")


def test_retries_that_only_docker_has_are_a_cost(client):
    folder, said = client
    row = summary(folder)["docker", "retries"]
    assert (float(row["mean"]), row["verdict"]) == (5, "slower") and "5 more on docker" in said


def test_a_negative_number_keeps_its_sign(client):
    rows = summary(client[0])
    assert [float(rows[platform, "margin"]["mean"]) for platform in ("native", "docker")] == [-40, -20]
    assert rows["docker", "margin"]["verdict"] == "slower"


@pytest.mark.parametrize(("metric", "relative"), [("took", 100 * 0.085 / 20.76), ("done", 50), ("moved", 25)])
def test_units_that_differ_between_platforms_are_converted(client, metric, relative):
    row = summary(client[0])["docker", metric]
    assert (float(row["relative"]), row["verdict"]) == (pytest.approx(relative), "slower")


def test_a_percentage_is_not_weighted_by_time_and_a_rate_is_and_a_percentile_is_not_averaged(tmp_path):
    command = "if ((RANDOM % 2)); then n=10; else sleep 0.1; n=90; fi; echo hits $n% and $n/s with p99 $n"
    flags = [r"--metric=hits (?P<hits>\d+)", r"--metric=and (?P<done>\d+)", r"--metric=p99 (?P<p99>\d+)"]
    measure(tmp_path, command, *flags, "--better=higher", platforms="native")
    lengths = printed_in_each_round(tmp_path, r'^tare-stopwatch: {"seconds": ([\d.]+)')
    for (values, printed), (_, seconds) in zip(printed_in_each_round(tmp_path, r"^hits (\d+)"), lengths, strict=True):
        assert (values["hits"], values["p99"]) == (pytest.approx(statistics.fmean(printed)), printed[0])
        assert values["done"] == pytest.approx(statistics.fmean(printed, seconds))


@slow
def test_a_rate_is_the_total_work_over_the_total_time(tmp_path):
    # Each run does one piece of work, in 0.1 s or in 0.5 s.
    command = "if ((RANDOM % 2)); then echo 10 jobs/s; else sleep 0.4; echo 2 jobs/s; fi"
    measure(tmp_path, command, r"--metric=^(\d+)", "--better=higher", platforms="native", rounds=4)
    for values, printed in printed_in_each_round(tmp_path, r"^(\d+) jobs"):
        assert values["value"] == pytest.approx(statistics.harmonic_mean(printed), rel=0.2)


@slow
def test_the_time_that_bash_prints_in_minutes_and_seconds_is_read_whole(tmp_path):
    command = f"time {either('sleep 0.2', 'sleep 0.8')}"
    measure(tmp_path, command, r"--metric=^real\s+(\S+)", "--unit=ms", "--better=lower")
    rows = summary(tmp_path)
    assert 200 <= float(rows["native", "value"]["mean"]) < 400 and 800 <= float(rows["docker", "value"]["mean"]) < 1000


@slow
def test_a_cost_that_the_tool_rounds_away_is_not_called_equivalent(tmp_path):
    command = either("printf 'took %.0f ms\\n' 1.6", "printf 'took %.0f ms\\n' 2.4")
    said = measure(tmp_path, command, r"--metric=took (\d+)", "--unit=ms", "--better=lower", rounds=4)
    row = summary(tmp_path)["docker", "value"]
    assert row["verdict"] == "inconclusive" and float(row["ci_low"]) < 100 * 1.6 / 2.4 and "more digits" in said


@slow
def test_the_gate_fails_when_errors_appear_where_there_were_none(tmp_path):
    for name, count in (("old", 0), ("same", 0), ("new", 3)):
        command = either("echo errors 0", f"echo errors {count}")
        measure(tmp_path / name, command, r"--metric=errors (\d+)", "--better=lower", rounds=2)
    tare("compare", tmp_path / "old", tmp_path / "same", "--max-loss=5")
    said = tare("compare", tmp_path / "old", tmp_path / "new", "--max-loss=5", "--json", status=1).stdout
    assert [(each["platform"], each["new"]) for each in json.loads(said)["changes"] if each["fails"]] == [("docker", 3)]


@slow
def test_a_unit_of_another_kind_fails_the_round_with_the_cause(tmp_path):
    flags = [r"--metric=took ([\d.]+)", "--unit=ms", "--better=lower"]
    measure(tmp_path, "echo took 3.4MB", *flags, platforms="native", rounds=1, status=1)
    assert "MB cannot be converted to ms" in table(tmp_path / "problems.csv")[0]["cause"]


@slow
@needs_debian_mirror
def test_wrks_microseconds_beside_its_milliseconds(tmp_path):
    study = shutil.copytree(FIXTURES, tmp_path / "study") / "wrk-units.toml"
    tare("run", study, "--rounds=3", "--out", tmp_path / "out")
    rows = summary(tmp_path / "out")
    # In Docker, the server sleeps for 20 ms before each answer.
    assert 20 <= float(rows["docker", "p50"]["mean"]) < 30 and float(rows["native", "p50"]["mean"]) < 2
    assert rows["docker", "p50"]["verdict"] == "slower"


@slow
@needs_debian_mirror
def test_the_p99_of_the_redis_example_is_one_that_redis_benchmark_printed(tmp_path):
    tare("run", CHECKOUT / "docs/examples/redis.toml", "--platforms=native", "--rounds=2", "--out", tmp_path)
    rounds = printed_in_each_round(tmp_path, r'^"GET"(?:,"[\d.]+"){5},"([\d.]+)"')
    assert len(rounds) == 2 and all(values["p99"] == printed[0] for values, printed in rounds)


def test_a_second_command_is_not_dropped_in_silence():
    said = tare("run", "--command", "sleep 0.3", "--command", "sleep 0.9", "--dry-run").stdout
    assert "native/a" in said and "native/b" in said
