"""What a user's pattern finds, with units as tools print them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fake_machine import stopwatch
from tare_cli.workload.metrics import define_printed_metric
from tare_cli.workload.service import parse_latencies
from tare_model.benchmark import Benchmark, Patterns, ScaledBenchmark
from tare_runner import patterns
from tare_runner.scoring import score

WHOLE, DIGITS_ONLY = r"is +(\S+)", r"is +([-\d.]+)"


def read(text, pattern, unit=""):
    metrics = {"value": define_printed_metric("value", pattern, unit, "lower")}
    definition = Benchmark(tool="command", metrics=metrics, scales={}, patterns=Patterns(metrics={"value": pattern}))
    return score(ScaledBenchmark("command", definition, {}), f"{text}\n{stopwatch(1)}", 1)


@pytest.mark.parametrize("pattern", [WHOLE, DIGITS_ONLY])
@pytest.mark.parametrize(
    ("printed", "unit", "value"),
    [
        ("85.00us", "ms", 0.085),
        ("85.00 \u00b5s", "ms", 0.085),
        ("85\u03bcs", "milliseconds", 0.085),
        ("20.76ms", "ms", 20.76),
        ("1.20ms   85.00us   3.1s", "us", 1200),
        ("1.5 seconds", "ms", 1500),
        ("1.00m", "s", 60),
        ("2.5 ns/op", "us", 0.0025),
        ("0m0.003s", "ms", 3),
        ("1m30.5s", "s", 90.5),
        ("1min 30s", "s", 90),
        ("1 minute, 5 seconds", "s", 65),
        ("1 hour and 5 minutes", "min", 65),
        ("1.20 ± 0.01 s", "ms", 1200),
        ("1.20 +/- 0.01 s", "ms", 1200),
        ("1.20 [s]", "ms", 1200),
        ("1.20 (s)", "ms", 1200),
        ("0:01.25", "ms", 1250),
        ("1:02:03", "s", 3723),
        ("1.2k", "req/s", 1200),
        ("1.2k", "", 1200),
        ("1.2k req/s", "req/s", 1200),
        ("1.2k stars", "stars", 1200),
        ("1.2 million", "", 1_200_000),
        ("3.4M", "kops/s", 3400),
        ("3.4MB", "kB", 3400),
        ("3.4MB", "MB/s", 3.4),
        ("512 KiB", "MiB", 0.5),
        ("512K", "MiB", 0.5),
        ("940 Mbits/sec", "Gbit/s", 0.94),
        ("940 Mbps", "Gbit/s", 0.94),
        ("120 jobs per minute", "1/s", 2),
        ("12.5 MB/s", "", 12.5),
        ("45%", "%", 45),
        ("60fps", "frames/s", 60),
        ("3.5x", "x", 3.5),
        ("85", "ms", 85),
        ("0", "ms", 0),
        ("0.00us", "ms", 0),
        ("-3.5 ms", "us", -3500),
        # What follows these is no unit.
        ("3 min 1 max 5", "ms", 3),
        ("3 (min) 5 (max)", "ms", 3),
        ("850 ± 2%", "ms", 850),
        ("1 b 2", "ms", 1),
        ("7 errors", "ms", 7),
        ("7 ms=9", "s", 7),
    ],
)
def test_a_number_is_read_in_the_metrics_unit_whether_or_not_the_group_holds_its_own(printed, unit, value, pattern):
    assert read(f"it is {printed}", pattern, unit).values == {"value": value}


@pytest.mark.parametrize(
    ("text", "pattern", "unit", "value"),
    [
        ("took 85 ms.", r"took (\d+ \w+)", "s", 0.085),
        ("took 85 ms.", r"took (\d+) ms", "", 85),
        ("Latencies 85.1\u00b5s, 1.2ms, 3ms", r"Latencies (\S+)", "ms", 0.0851),
        ("read: IOPS=12.3k, BW=48.1MiB/s (50.4MB/s)", r"IOPS=(\S+)", "IOPS", 12300),
        ("read: IOPS=12.3k, BW=48.1MiB/s (50.4MB/s)", r"\((\S+)", "kB/s", 50400),
        ("rate 100 seconds 2", r"rate (\d+)", "req/s", 100),
        ("took 85 usec 100 requests", r"took (\d+)", "ms", 0.085),
        ("took 85.", r"took ([\d.]+)", "s", 85),
        ("took 1e-3s", r"took (\S+)", "ms", 1),
        ("rtt min/avg/max = 0.1/0.25/0.4 ms", r"= [\d.]+/([\d.]+)/", "ms", 0.25),
        ("offset -5", r"offset -(\d+)", "", 5),
        ("p99:12", r"p99:(\d+)", "", 12),
        ("Transfer/sec:    512.00KB", r"Transfer/sec: +(\S+)", "MiB/s", 0.5),
        ("Transfer/sec:    512.00KB", r"Transfer/sec: +(\S+)", "MB/s", 0.5),
        ("Transfer/sec:    3.40MB", r"Transfer/sec: +(\S+)", "MB/s", 3.4),
    ],
)
def test_other_patterns_that_people_write(text, pattern, unit, value):
    assert read(text, pattern, unit).values == {"value": value}


@pytest.mark.parametrize(
    ("text", "pattern", "unit", "cause"),
    [
        ("is 1,5", WHOLE, "", "not the whole"),
        ("is 1,500ms", DIGITS_ONLY, "ms", "not the whole"),
        ("is 12:30", DIGITS_ONLY, "s", "not the whole"),
        ("is 12:30", WHOLE, "s", "not the whole"),
        ("is 0x1F", WHOLE, "", "not the whole"),
        ("is nan", WHOLE, "", "not the whole"),
        ("is 125ms", r".*(\d+)ms", "ms", "not the whole"),
        ("is -5", r"is\D*(\d+)", "", "not the whole"),
        ("real 1m2.5s", r"\dm([\d.]+)s", "s", "not the whole"),
        ("is 1e300", WHOLE, "", "too large"),
        ("is 3.4MB", DIGITS_ONLY, "ms", "MB cannot be converted to ms"),
        ("is 2.1s/it", WHOLE, "it/s", "s/it cannot be converted to it/s"),
        ("is 940 Mbit/s", DIGITS_ONLY, "MB/s", "Mbit/s cannot be converted to MB/s"),
        ("is 1.2m", DIGITS_ONLY, "req/s", "m cannot be converted to req/s"),
        ("is 3.4M", WHOLE, "B", "1000 or of 1024"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused_with_the_cause(text, pattern, unit, cause):
    result = read(text, pattern, unit)
    assert not result.values and cause in result.cause


@given(st.text("0123456789.,:-+eE%/ kKmMsuBih\u0663", max_size=12), st.sampled_from(["", "ms", "MB/s", "k", "%"]))
def test_any_text_gives_a_value_or_a_cause(text, unit):
    for pattern in (r"is (.*)", r"is ([\d.]*)", r"is (\d)?"):
        result = read(f"is {text}", pattern, unit)
        assert bool(result.values) != bool(result.cause) and "a part is missing" not in result.cause


def test_single_latencies_in_several_units_are_ranked_in_one():
    metrics = parse_latencies({"pattern": WHOLE, "unit": "ms"}, {})
    definition = Benchmark(tool="service", metrics=metrics, scales={}, patterns=Patterns(latencies=WHOLE))
    benchmark = ScaledBenchmark("service", definition, {})
    result = score(benchmark, f"is 900us\nis 1.5s\nis 20ms\nis 0\nis 30ms\n{stopwatch(1)}", 1)
    assert result.values == {"p50": 20, "p99": 1500, "p999": 1500}
    assert [latency for latency, _ in result.extras["distributions"]["p50"]] == [0, 0.9, 20, 30, 1500]


def test_a_pattern_that_backtracks_is_given_up(monkeypatch):
    monkeypatch.setattr(patterns, "LEAST_SECONDS", 0.05)
    assert "--metric was still searching" in read("a" * 80, r"(?:a+)+b (\d+)").cause


def test_a_command_cannot_give_its_own_time():
    assert "printed a line that begins tare-stopwatch" in read(f"is 1\n{stopwatch(0.1)}", WHOLE).cause
