"""The sentences of the first screen, and the caveats that follow them."""

import math
import random

import pytest
from default_run import default_run
from journals import fail, header, page, run

from tare_analysis.factors import TIMES
from tare_analysis.report.answer.limits import rarest_stall_seen
from tare_analysis.report.figures.drawing import ORANGE
from tare_analysis.report.write import render
from tare_model.intervals import Estimate, Verdict
from tare_model.stop_rule import StopRule


def measured(levels, unit="1/s", better="higher", noise=1e-5, **options):
    benchmark = {"subject": "disk", "metrics": {"m": {"unit": unit, "better": better, "label": "Work"}}}
    return run(levels, noise, benchmark=benchmark | options.pop("benchmark", {}), **options)


def sentence(entries, reference=None):
    (finding,) = page(entries, reference).findings
    return finding.sentence


def test_the_default_run_has_a_finding_for_each_subject_and_then_the_caveats():
    report = page(default_run())
    assert [finding.heading for finding in report.findings] == ["CPU", "Memory", "Disk", "Network", "Start-up"]
    disk = report.findings[2].sentence
    assert disk.startswith("Creating files (native 4") and "more metric" not in disk
    assert "control" not in " ".join(finding.sentence + finding.chart.text() for finding in report.findings)
    html = render([report])
    assert html.rindex('class="finding"') < html.index("not bare metal") < html.index("<table")


@pytest.mark.parametrize(
    ("native", "box", "unit", "better", "expected"),
    [
        (42000, 27300, "1/s", "higher", f"(native 42,000/s): 1.54{TIMES} as long on box (27,300/s)"),
        (40e9, 44e9, "bit/s", "higher", "(native 40 Gbit/s): 9.1% less time on box (44 Gbit/s)"),
        (0.03, 0.056, "ms", "lower", f"(native 30 µs): 1.87{TIMES} as long on box (56 µs)"),
        (0.0015, 0.402, "s", "lower", f"(native 1.5 ms): 268{TIMES} as long on box (0.402 s)"),
        (200, 250, "MiB", "lower", "(native 200 MiB): 25% higher on box (250 MiB)"),
        (1000, 2.55, "1/s", "higher", f"(native 1,000/s): 392{TIMES} as long on box (2.55/s)"),
        (100, 99.25, "1/s", "higher", "(native 100/s): no cost on box, within 0.8%"),
    ],
)
def test_a_cost_is_given_in_one_direction_with_its_real_size(native, box, unit, better, expected):
    assert sentence(measured({"native": native, "box": box}, unit, better, noise=0)) == f"Work {expected}."


def test_platforms_share_a_clause_only_when_their_costs_are_alike():
    assert sentence(measured({"native": 100, "a": 50, "b": 52, "c": 90})) == (
        f"Work (native 100/s): 1.92 to 2.00{TIMES} as long on a and b (50 to 52/s); 11% longer on c (90/s)."
    )


def test_another_reference_is_called_by_its_own_name():
    said = sentence(measured({"native": 62.5, "docker": 50, "podman": 50}), "docker")
    assert said == "Work (docker 50/s): 20% less time on native (62.5/s); no difference on podman, within 0.1%."


def test_memory_is_never_slower_in_prose_but_keeps_its_verdict_in_the_summary():
    report = page(measured({"native": 200, "box": 250}, "MiB", "lower"))
    texts = [
        report.findings[0].sentence,
        report.findings[0].chart.text(),
        *(table.markdown() for table in report.tables()),
    ]
    assert not any("slower" in text for text in texts) and "<i>worse</i>" in render([report])
    assert list(report.summary.verdict) == ["baseline", "slower"]


def test_a_platform_that_hung_once_is_not_said_to_cost_nothing():
    entries = fail(measured({"native": 100, "box": 100}), "box", [2])
    assert sentence(entries) == "Work (native 100/s): failed in some rounds on box."
    assert page(entries).rows[1].verdict == Verdict.INCONCLUSIVE and not page(entries).efforts


def test_the_answer_does_not_call_a_cost_the_largest_where_the_table_has_a_larger_one():
    entries = run({"native": 100, "box": 50}, rounds=3, metrics=["rate", "other"], benchmark={"subject": "disk"})
    entries[0]["manifest"]["benchmarks"]["more"] = entries[0]["manifest"]["benchmarks"]["work"] | {"subject": "CPU"}
    entries[0]["request"]["benchmarks"].append("more")
    entries[-1:-1] = [each | {"benchmark": "more", "values": {"rate": 1, "other": 1}} for each in entries[1:-1]]
    assert page(entries).answer.startswith("The largest cost is in disk (2.0")
    for each in entries[1:7]:
        each["values"]["other"] = 100 if each["case"] == "native" else [10, 20, 35][each["round"] - 1]
    assert page(entries).answer.startswith("The largest sure cost is in disk (2.0")


def test_a_platform_that_costs_nothing_in_the_leading_figure_has_its_cost_in_another_named():
    entries = run({"native": 100, "box": 20, "pod": 100}, metrics=["rate", "other"], benchmark={"subject": "disk"})
    for each in entries[1:-1]:
        each["values"]["other"] = (50 if each["case"] == "pod" else 100) + each["round"] / 100
    assert "no cost on pod" in sentence(entries) and sentence(entries).endswith(f"2.00{TIMES} as long on pod (50/s).")


def test_an_emulated_platform_gets_no_cost():
    entries = measured({"native": 100, "box": 5}, engines={"box": {"emulated": True}})
    assert sentence(entries) == "Work (native 100/s): emulated, so no verdict, on box."


def test_a_workload_is_titled_by_what_it_runs_unless_the_run_has_a_name():
    definition = header([], ["time"])["manifest"]["benchmarks"]["work"] | {"description": "make -j2"}
    workloads = {"": {"name": "work", "definition": definition}}
    report = page(run({"native": 1, "box": 2}, metrics=["time"], workloads=workloads))
    assert (report.title, report.findings[0].heading) == ("make -j2: box against native on x86", "Your workload")
    assert (
        page(run({"native": 1, "box": 2}, metrics=["time"], workloads=workloads, name="Our build")).title == "Our build"
    )


@pytest.mark.parametrize(
    ("box", "peer", "expected"), [(2, None, ["smaller costs."]), (2, {"destination": "pi"}, ["to pi."]), (1, None, [])]
)
def test_the_link_of_a_network_test_is_named_where_it_bears_on_a_cost(box, peer, expected):
    entries = measured({"native": 1, "box": box}, "ms", "lower", benchmark={"peer": {}}, peer=peer)
    assert [" ".join(note.split()[-2:]) for note in page(entries).list_notes() if "network" in note] == expected


def test_a_note_of_the_schedule_is_a_caveat_once():
    note = {"type": "note", "text": "kvm was paired with native, since memory is short."}
    assert page([*run({"native": 1, "kvm": 2}), note, note]).caveats.count(note["text"]) == 1


@pytest.mark.parametrize(("slices", "ending"), [(0, "."), (1, "."), (25, ", or 3% of slices.")])
def test_the_stalls_that_the_rounds_can_miss_are_named(slices, ending):
    caveats = page(run({"native": 1, "box": 1}, rounds=4, more=lambda *_: {"slices": slices})).caveats
    assert f"4 rounds can miss a stall that hits fewer than 53% of launches{ending}" in caveats


def test_a_stall_at_that_rate_shows_in_95_runs_of_100():
    chance, rate = random.Random(1), rarest_stall_seen(4)
    assert sum(any(chance.random() < rate for _ in range(4)) for _ in range(4000)) == pytest.approx(3800, abs=50)


@pytest.mark.parametrize("mean", [0, 0.01, -0.05])
def test_the_rounds_that_are_needed_give_a_verdict_and_a_third_of_them_do_not(mean):
    def estimate(rounds):
        return Estimate(mean, 0.1 / math.sqrt(rounds), rounds - 1)

    needed = 4 + StopRule(rounds=4).count_rounds_needed(estimate(4), 4)
    assert estimate(needed // 3).interval().verdict(3) == Verdict.INCONCLUSIVE != estimate(needed).interval().verdict(3)


def test_a_pilot_that_a_budget_cut_short_needs_about_as_many_rounds_as_a_run_without_one():
    estimate = Estimate(0, 0.05, 1)
    plain = StopRule(rounds=2).count_rounds_needed(estimate, 2)
    assert plain < StopRule(rounds=10, budget=90).count_rounds_needed(estimate, 2) < 1.5 * plain


def test_an_open_figure_says_how_long_it_would_take_to_settle():
    report = page(run({"native": 100, "box": 100}, 0.1, more=lambda *_: {"seconds": 15}))
    (effort,) = report.efforts.values()
    assert effort.rounds > 10 and effort.seconds == 30 * effort.rounds and str(effort).endswith(" min")
    assert f"1 of 1 figure is not settled. It needs {effort} more." in report.caveats
    assert f"to settle: {effort}" in render([report])


def test_rounds_that_a_benchmark_sat_out_are_not_counted():
    entries = [entry for entry in run({"native": 100, "box": 90}, rounds=9) if entry.get("round") not in (6, 7)]
    assert page(entries).subtitle.startswith("7 rounds")


def test_the_bars_of_the_first_screen_share_one_scale():
    def measure_bar(finding):
        (start, _), (end, _) = next(each.points for each in finding.chart.shapes if each[-1] == 7 and each[1] == ORANGE)
        return end - start

    *_, disk, network, start_up = page(default_run()).findings
    assert measure_bar(network) / measure_bar(disk) == pytest.approx(87 / 54, rel=0.15)
    assert "times as long as native" in network.chart.text() and "seconds for a start" in start_up.chart.text()
