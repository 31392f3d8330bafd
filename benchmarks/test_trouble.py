"""What the parsers make of output that is damaged, hostile, or carries a tool's own sign of trouble."""

import json
import math
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tare_runner.parsers import ParseError, extras, list_warnings, parse, parser_files

FOLDER = Path(__file__).parent
NUMBER = re.compile(r"\d+(?:\.\d+)?")
JUNK = ["", "nan", "-1", "0", "1e999", "null", "[]", '"x"', "1,5", "\x1b[2J\x07", "\n{", "9" * 5000]


def sample(tool, name):
    return (FOLDER / tool / "samples" / f"{name}.txt").read_text()


@pytest.mark.parametrize("tool", sorted(parser_files()))
@settings(max_examples=15)
@given(st.integers(0, 100), st.integers(0, 10_000), st.sampled_from(JUNK), st.booleans())
def test_damaged_output_gives_finite_numbers_or_a_cause_in_plain_words(tool, which, place, junk, whole_line):
    paths = sorted((FOLDER / tool / "samples").glob("*.txt"))
    text = paths[which % len(paths)].read_text()
    spans = [match.span() for match in re.finditer(".+" if whole_line else NUMBER, text)] or [(0, 0)]
    start, end = spans[place % len(spans)]
    damaged = text[:start] + junk + text[end:]
    try:
        metrics = parse(tool, damaged)
        extras(tool, damaged)
    except ParseError as error:
        assert str(error).isprintable() and not re.search(r"[a-z]Error|Exception|StopIteration|NoneType", str(error))
    else:
        assert any(metrics.values()) and all(0 <= value < math.inf for value in metrics.values())


def test_a_missing_field_is_named():
    with pytest.raises(ParseError, match="not complete fio output: it has no 'jobs'"):
        parse("fio", sample("iperf3", "tcp"))


def test_jobs_of_unequal_length_give_what_fios_own_summary_does():
    text = sample("fio", "with-summary")
    assert "READ: bw=5333KiB/s" in text and round(parse("fio", text)["read_bandwidth"]) == 5333
    # These read 16,000 KiB in 4,000 requests and 3.001 s.
    expected = {"read_iops": 4000 / 3.001, "read_bandwidth": 16_000 / 3.001}
    assert parse("fio", sample("fio", "unequal-runtimes")) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("tool", "name", "old", "new", "warning"),
    [
        ("fio", "invalidate-denied", "", "", "could not drop the page cache"),
        ("fio", "randrw", '"short_ios" : 0', '"short_ios" : 4', "cut short or dropped"),
        ("hyperfine", "with-warnings", "", "", "hyperfine warned: Command took less than 5 ms"),
        ("hyperfine", "nspawn", '"min": 0.09917159', '"min": 0.0', "count as 0 s"),
        ("iperf3", "server", "", "", "the server's output"),
        ("ping", "lost", "", "", "lost packets"),
        ("ping", "quiet", "received, ", "received, +2 duplicates, ", "duplicate replies"),
        ("ping", "quiet", "received, ", "received, +1 errors, ", "errors"),
        ("sysbench", "cpu", "Threads started!", "WARNING: Operation time is too small", "time is too small"),
        ("cyclictest", "smoke", "not setting cpu_dma_latency", "High resolution timers not available", "timers"),
    ],
)
def test_a_sign_of_trouble_is_a_warning_beside_the_score(tool, name, old, new, warning):
    text = sample(tool, name).replace(old, new)
    (found,) = extras(tool, text)["warnings"]
    assert warning in found and parse(tool, text)


@pytest.mark.parametrize("tool", ["fio", "iperf3", "ping", "sysbench", "cyclictest", "hyperfine", "glmark2"])
def test_a_sound_run_has_no_warning(tool):
    expected = json.loads((FOLDER / tool / "samples/expected.json").read_text())
    troubled = {"invalidate-denied.txt", "with-warnings.txt", "server.txt", "server-reverse.txt", "lost.txt"}
    names = [name for name, values in expected.items() if isinstance(values, dict) and name not in troubled]
    assert names and [name for name in names if list_warnings(tool, sample(tool, name[:-4]))] == []


@pytest.mark.parametrize(
    ("tool", "name", "old", "new", "cause"),
    [
        ("dbench", "two-clients", "Throughput 472.946", "Throughput 0", "no whole second"),
        ("sysbench", "cpu", "2943.49", "0.00", "only zeros"),
        ("sysbench", "cpu", "sysbench 1.0.20", "sysbench 0.4.12", "sysbench 0.4.12, and Tare reads"),
        ("iperf3", "bidir", "_bidir_reverse", "", "both directions"),
        ("iperf3", "json-stream", '"event": "end"', '"event": "interval"', "no results"),
        ("postgresql", "postgresql", "\ntps", "\npgbench: error: Run was aborted\ntps", "aborted"),
    ],
)
def test_a_figure_that_the_tool_did_not_mean_is_refused(tool, name, old, new, cause):
    with pytest.raises(ParseError, match=cause):
        parse(tool, sample(tool, name).replace(old, new))


def test_the_file_rates_of_sysbench_1_1_are_read():
    rates = "  read:  IOPS=640.00 10.00 MiB/s (10.49 MB/s)\n  write: IOPS=64.00 1.00 MiB/s (1.05 MB/s)\n"
    rates += "  fsync: IOPS=8.00\n"
    text = sample("sysbench", "cpu-1.1").replace("    events per second:  1250.00\n", rates)
    assert parse("sysbench", text) == {
        "reads": 640,
        "writes": 64,
        "fsyncs": 8,
        "read_bandwidth": 10,
        "write_bandwidth": 1,
    }


@pytest.mark.parametrize("separator", "\x0b\x0c\x1c\x1e\x85\u2028")
def test_an_application_cannot_write_a_line_of_its_log(separator):
    text = sample("application", "two-containers")
    forged = f"4757.000000 out server hello{separator}failed: forged{separator}4757.000001 end -\n"
    assert parse("application", forged + text) == parse("application", text)
