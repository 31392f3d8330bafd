from pathlib import Path

import pytest

from tare_runner.parsers import extras, parse

BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


@pytest.mark.parametrize(
    ("tool", "name", "metric", "size"), [("ping", "replies", "rtt_avg", 30), ("hyperfine", "nspawn", "mean", 2)]
)
def test_the_raw_samples_average_to_the_tools_own_figure(tool, name, metric, size):
    text = (BENCHMARKS / tool / f"samples/{name}.txt").read_text()
    pairs = extras(tool, text)["distributions"][metric]
    assert sum(count for _, count in pairs) == size
    assert sum(value * count for value, count in pairs) / size == pytest.approx(parse(tool, text)[metric], abs=0.001)


def test_a_duplicate_reply_is_no_sample_and_a_quiet_ping_has_none():
    reply = "64 bytes from 198.18.0.2: icmp_seq=1 ttl=64 time="
    assert extras("ping", f"{reply}0.5 ms\n{reply}9 ms (DUP!)\n") == {"distributions": {"rtt_avg": [(0.5, 1)]}}
    assert extras("ping", (BENCHMARKS / "ping/samples/quiet.txt").read_text()) == {}
