"""How a round's slices give its value, for each kind of metric."""

import itertools
from collections import defaultdict
from dataclasses import replace

import pytest

from fake_machine import OWN, World, make_request, run, stopwatch
from tare_cli.workload.command import read_workload_flags
from tare_cli.workload.metrics import define_printed_metric
from tare_cli.workload.service import parse_metric
from tare_model.benchmark import Better, Fixed, Metric
from tare_model.combining import choose_combine
from tare_model.entries import Failure, Sample
from tare_model.errors import UsageError
from tare_model.flags import Flags
from tare_model.serialization import encode
from tare_runner.scoring import Measurement
from tare_runner.totals import combine, merge_extras

SLICES = {"seconds": 20, "turns": 10, "fixed": "unknown"}


def measure(folder, runs, pattern=r"is (\S+)", unit="", better="higher", delay=0, **request):
    """`runs` has, by platform, the pairs of what is printed and how long that takes. They come in turn."""
    cycles = defaultdict(
        lambda: itertools.cycle(runs["native"]), {"box": itertools.cycle(runs.get("box", runs["native"]))}
    )

    def tool(platform, benchmark):
        printed, seconds = next(cycles[platform])
        return 0, f"{printed}\n{stopwatch(seconds)}", seconds + delay

    metric = encode(define_printed_metric("value", pattern, unit, better))
    work = OWN | {"slices": SLICES, "metrics": {"value": metric}, "patterns": {"metrics": {"value": pattern}}}
    return run(folder, World(tool), make_request(**{"schedule": "slices"} | request), work=work)


def values(journal, platform="box"):
    return [sample.values["value"] for sample in journal.select(Sample) if sample.case == platform]


@pytest.mark.parametrize("better", ["higher", "lower"])
@pytest.mark.parametrize(
    ("form", "unit", "expected"),
    [
        ("hits {}", "%", 50),
        ("hits {}", "", 50),
        ("hit rate {}%", "", 50),
        ("took {}", "ms", 50),
        ("did {}", "req/s", 70),
        ("did {} MB/s", "", 70),
        ("events per second: {}", "", 70),
        ("p99 {}", "ms", 10),
        ("99.9% {}", "ms", 10),
    ],
)
def test_only_a_rate_is_weighted_by_time_and_a_percentile_is_of_one_run(tmp_path, form, unit, expected, better):
    runs = {"native": [(form.format(10), 0.5), (form.format(90), 1.5)]}
    journal = measure(tmp_path, runs, form.partition("{}")[0] + r"(\d+)", unit, better)
    assert values(journal) == [expected] * 2


@pytest.mark.parametrize(
    ("name", "pattern", "unit", "kind"),
    [
        ("p99", r'"GET"(?:,"[\d.]+"){5},"([\d.]+)"', "ms", "percentile"),
        ("latency_p95", r"(\S+)", "ms", "percentile"),
        ("value", r"50% +([\d.]+)", "ms", "percentile"),
        ("value", r"^\s+99\.900%\s+(\S+)", "ms", "percentile"),
        ("value", r"http_req_duration.*p\(95\)=(\S+)", "ms", "percentile"),
        ("value", r"95th percentile: +(\S+)", "", "percentile"),
        ("tp99", r"(\S+)", "ms", "percentile"),
        ("value", r" 99\.0+% +(\S+)", "ms", "percentile"),
        ("value", r"^.{50}(\S+)", "ms", "time"),
        ("value", r"Max latency\s(\S+)", "", "percentile"),
        ("value", r"Requests/sec:\s+(\S+)", "", "rate"),
        ("value", r"tps = (\S+)", "", "rate"),
        ("value", r"jobs/min (\S+)", "", "rate"),
        ("value", r"(\S+)", "IOPS", "rate"),
        ("value", r"Time per request: +(\S+)", "ms", "time"),
        ("value", r"http2 minor faults/\s+(\d+)", "", "plain"),
        ("drops", r"loss (\d+)%", "steps", "plain"),
    ],
)
def test_a_users_metric_is_of_the_kind_that_its_words_and_unit_say(name, pattern, unit, kind):
    assert choose_combine(name, define_printed_metric(name, pattern, unit, "lower"), ["p50"]) == kind
    assert choose_combine(name, define_printed_metric(name, pattern, unit, "lower", "plain")) == "plain"


@pytest.mark.parametrize(
    ("name", "histogram", "fields", "expected"),
    [
        ("p99", "p50", {}, 900),
        ("p99", "latency", {}, 900),
        ("read_p99", "read_p50", {}, 900),
        ("read_p95", "read", {}, 1),
        ("rtt_max", "rtt_max", {}, 900),
        ("tail", "rtt", {"percentile": 99, "histogram": "rtt"}, 900),
        ("rtt", "rtt", {}, (98 + 2 * 900) / 100),
        # Nothing holds its single values, so the first slice gives it.
        ("write_p99", "read_p50", {}, 1),
    ],
)
def test_a_histogram_counts_whatever_it_is_named(name, histogram, fields, expected):
    slices = [
        Measurement("", 1, {name: latency}, extras={"distributions": {histogram: [[latency, count]]}})
        for latency, count in ((1, 98), (900, 2))
    ]
    metric = Metric("ms", Better.LOWER, **fields)
    assert combine(name, metric, slices, Fixed.WORK, merge_extras(slices))[0] == expected


@pytest.mark.parametrize("schedule", ["slices", "launches"])
def test_a_metric_with_no_unit_keeps_the_first_that_was_printed_through_a_resume(tmp_path, schedule):
    first = measure(tmp_path, {"native": [("is 500us", 1)], "box": [("is 20.76ms", 1)]}, schedule=schedule, rounds=1)
    factor = {"us": 1000, "ms": 1}[first.printed_units["work"]["value"]]
    journal = measure(tmp_path, {"native": [("is 0.5s", 1), ("is 500ms", 1)]}, schedule=schedule)
    assert (values(journal, "native"), values(journal)) == (
        [0.5 * factor, 500 * factor],
        [20.76 * factor, 500 * factor],
    )


@pytest.mark.parametrize(("unit", "other"), [("", "3.4MB"), ("KiB", "3.4K"), ("", "5x")])
def test_a_number_with_no_unit_beside_one_that_has_a_unit_fails(tmp_path, unit, other):
    journal = measure(tmp_path, {"native": [("is 512", 1), (f"is {other}", 1)]}, unit=unit)
    assert not values(journal) and all("another has no unit" in each.cause for each in journal.select(Failure))


@pytest.mark.parametrize(("printed", "value"), [(["0"], 0), (["5"], 5), (["-2", "0"], -1), (["0", "4ms"], 2)])
def test_zero_and_below_are_values_and_the_run_ends_once_they_are_clear(tmp_path, printed, value):
    runs = {"native": [("is 0", 1)], "box": [(f"is {each}", 1) for each in printed]}
    journal = measure(tmp_path, runs, rounds=4, budget=10_000)
    assert (values(journal, "native"), values(journal)) == ([0] * 4, [value] * 4)
    assert not journal.damage and not list(journal.select(Failure))


def test_a_count_that_is_zero_in_some_rounds_gets_more_rounds(tmp_path):
    runs = {"native": [("is 0", 1)], "box": [("is 0", 1), ("is 3", 1)]}
    journal = measure(tmp_path, runs, schedule="launches", rounds=4, budget=60)
    assert len(values(journal)) > 10 and set(values(journal)) == {0, 3}


@pytest.mark.parametrize(
    ("printed", "step"), [(["2ms"], 1), (["0.039ms"], 0.001), (["1ms", "3ms"], None), (["3"], None)]
)
def test_a_round_keeps_the_step_that_its_slices_have_not_evened_out(tmp_path, printed, step):
    journal = measure(tmp_path, {"native": [(f"is {each}", 1) for each in printed]})
    assert [sample.steps.get("value") for sample in journal.select(Sample)] == [step] * 4


def test_the_time_that_it_takes_to_reach_a_platform_does_not_weigh_in_a_rate(tmp_path):
    runs = {"native": [("is 10/s", 0.1), ("is 2/s", 0.5)]}
    assert values(measure(tmp_path, runs, delay=0.3)) == pytest.approx([2 / 0.6] * 2)


def test_the_flag_and_the_key_set_the_kind_and_percentiles_alone_need_one_run():
    flags = Flags(command=["true"], metric=[r'"GET",(\S+)'], better=["lower"])
    for ways, turns in (([], 50), (["percentile"], 1)):
        definition = read_workload_flags(replace(flags, combine=ways))[0].definition
        assert (definition.metrics["value"].combine, definition.slices.turns) == (next(iter(ways), None), turns)
    table = {"pattern": r"max (\S+)", "better": "higher"}
    assert parse_metric("m", table | {"combine": "rate"}).combine == "rate"
    with pytest.raises(UsageError, match="'percentile'"):
        parse_metric("m", table | {"combine": "percentil"})
