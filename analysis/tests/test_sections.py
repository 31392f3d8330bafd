import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from journals import fail, page, read, run, usage
from scipy import stats

from tare_analysis import provenance
from tare_analysis.factors import TIMES
from tare_analysis.report.sections import energy
from tare_analysis.report.sections.latency import Distribution
from tare_analysis.report.sections.usage import Watched, statistics
from tare_analysis.report.write import render, write_figures
from tare_model.entries import Usage


def rows(entries, name):
    return next(table for table in page(entries).tables() if table.name == name).rows


def paper(*figures):
    hardware = {"Pi": {"description": "A Pi 4", "host": "rpi4"}, "PC": {"description": "A tower", "host": "x86"}}
    common = {"source": "Table 1", "platform": "box", "theirs": "Box 2", "benchmark": "work", "metric": "rate"}
    return {
        "citation": "A paper",
        "hardware": hardware,
        "figures": [common | {"hardware": "PC"} | one for one in figures],
    }


@pytest.mark.parametrize(
    ("figure", "standing"),
    [
        ({"low": 60, "high": 60}, "inside"),
        ({"low": 50, "high": 50}, "below"),
        ({"low": 70, "high": 80}, "above"),
        ({"low": 50, "high": 70}, "overlaps"),
        ({"low": 60, "high": 60, "platform": "absent"}, "not measured"),
        ({"low": 60, "high": 60, "benchmark": "absent"}, "not measured"),
    ],
)
def test_a_published_figure_is_placed_against_our_interval(figure, standing):
    assert rows(run({"native": 100, "box": 60}, 0.02, paper=paper(figure)), "paper PC")[0][-1] == standing


def test_an_interval_that_would_hold_anything_is_not_said_to_agree():
    entries = run({"native": 100, "box": 60}, 1.0, paper=paper({"low": 60, "high": 60}))
    assert rows(entries, "paper PC")[0][-1] == "cannot tell: wide interval"


def test_an_emulated_figure_neither_agrees_nor_disagrees_with_a_paper():
    entries = run({"native": 100, "box": 60}, paper=paper({"low": 60, "high": 60}), machine={"emulated": True})
    assert "emulated" in rows(entries, "paper PC")[0][-1]


def test_our_own_kind_of_host_comes_first_and_a_stand_in_is_named_in_every_table_and_figure():
    figures = paper({"low": 1, "high": 1, "hardware": "Pi"}, {"low": 60, "high": 60})
    extra = usage() | {"distributions": {"rate": [[1, 2]]}}
    found = page(
        run({"native": 100, "box": 60}, 0.02, paper=figures, benchmark={"standIn": "Relic"}, more=lambda *_: extra)
    )
    assert [(block.heading, block.folded) for block in found.sections[0].blocks] == [("PC", False), ("Pi", True)]
    assert "A tower" in render([found])
    texts = [table.markdown() for table in found.tables() if table.name != "trust"]
    texts += [one.svg() for one in found.drawings() if not one.name.startswith("usage")]
    assert all("stand-in for Relic" in text for text in [*texts, found.findings[0].sentence])


@pytest.mark.parametrize(("stack", "verdict"), [(72, "they multiply"), (68, "costs more"), (80, "costs less")])
def test_a_stack_is_held_against_the_product_of_its_layers(stack, verdict):
    (row,) = rows(run({"native": 100, "vm": 90, "box": 80, "vm+box": stack}, 0), "layers vm+box")
    assert (row[2], row[3], row[-1]) == (f"{100 / stack - 1:+.0%}", "+39%", verdict)


def test_a_stack_needs_its_layers_and_start_up_is_no_product():
    assert "needs vm measured alone" in render([page(run({"native": 100, "box": 80, "vm+box": 70}))])
    outside = page(run({"native": 100, "vm": 90, "box": 80, "vm+box": 72}, benchmark={"outside": True}))
    assert not any(table.name.startswith("layers") for table in outside.tables())


@given(st.lists(st.integers(0, 500), min_size=4, max_size=300).filter(lambda values: len(set(values)) > 1))
def test_counted_samples_give_the_figures_of_the_samples_themselves(values):
    found = Distribution.of(Counter(values))
    for percent in (0, 25, 50, 75, 99, 100):
        assert found.percentile(percent) == sorted(values)[max(0, -(-percent * len(values) // 100) - 1)]
    assert found.kurtosis() == pytest.approx(stats.kurtosis(values), abs=1e-9)


@pytest.mark.parametrize(
    ("pairs", "cells"),
    [
        ([[0, 25], [1, 25], [2, 49], [900, 1]], ["600", "0", "0", "1", "2", "2", "900"]),
        ([[0, 1]], ["6", "0", "0", "0", "0", "too few", "0"]),
    ],
)
def test_latencies_are_pooled_over_the_rounds(pairs, cells):
    entries = run({"native": 1}, more=lambda *_: {"distributions": {"rate": pairs}})
    assert rows(entries, "latency work rate")[0][1:8] == cells


def test_latencies_are_in_the_unit_that_their_metric_is_shown_in():
    entries = run({"native": 4e-5}, 0, metrics=["time"], more=lambda *_: {"distributions": {"time": [[4e-5, 1]]}})
    (table,) = (each for each in page(entries).tables() if each.name == "latency work time")
    assert rows(entries, "values work")[0][3] == "40 µs"
    assert table.headings[0].endswith(", µs") and table.rows[0][4] == "40"


def test_readings_are_weighed_by_their_length():
    entry = Watched(None, Usage(seconds=4, series={"seconds": [1, 4], "steal": [8, 0]}))
    assert statistics([entry], "steal") == pytest.approx((2, np.std([8, 0, 0, 0]), 8))


def test_energy_is_shown_by_meter_and_never_added_up():
    entries = run({"native": 1}, more=lambda *_: usage(joules={"package": 30, "core": 6}))
    assert [row[1:] for row in rows(entries, "energy native")] == [
        ["package", "6", "30", "10"],
        ["core", "6", "6", "2"],
    ]


@pytest.mark.parametrize(("metric", "box"), [("rate", 50), ("time", 200)])
def test_half_the_speed_at_a_quarter_more_power_takes_two_and_a_half_times_the_energy(metric, box):
    joules = {"native": 24, "box": 30}
    entries = run(
        {"native": 100, "box": box}, 0, metrics=[metric], more=lambda name, _: usage(joules={"package": joules[name]})
    )
    found = [(row[2], float(row[4]), row[5]) for row in rows(entries, "energy for the same work")]
    assert found == [("native", 8, ""), ("box", 20, f"2.50{TIMES}")]


def test_the_energy_for_the_same_work_names_the_platforms_whose_rounds_failed():
    entries = run({"native": 100, "box": 50, "jar": 50}, more=lambda *_: usage(joules={"package": 24}))
    assert "failed" not in energy.build_block(read(entries)).text
    assert energy.build_block(read(fail(entries, "box", [2]))).text.endswith("with their energy, on box.")


@pytest.mark.parametrize("box", [0.059, 0.118])
def test_an_interval_without_width_is_warned_of(box):
    def warned(noise, rounds):
        found = page(run({"native": 0.059, "box": box}, noise=noise, rounds=rounds))
        return any("same ratio for work rate on box" in one for one in found.warnings)

    assert warned(noise=0, rounds=3) and warned(noise=0, rounds=10) and warned(noise=1e-6, rounds=3)
    assert not warned(noise=1e-6, rounds=10) and not warned(noise=0.01, rounds=2)


def test_a_long_time_is_given_in_its_unit_and_a_platform_without_figures_is_named():
    (finding,) = page(run({"native": 1, "box": 401, "gone": None}, noise=0, metrics=["time"])).findings
    assert finding.sentence == f"time (native 1 s): 401{TIMES} as long on box (401 s); not measured on gone."


def test_the_command_that_repeats_a_run_has_all_its_settings():
    options = {"study_file": "rounds = 6", "precision": 1.5, "budget": 60.0, "guest_cpus": 2}
    assert provenance.command_to_repeat(page(run({"native": 1, "a b": 1}, **options)).results.header) == (
        "./tare run THIS-FOLDER/repeat.toml --host=x86 '--platforms=native,a b' --benchmarks=work --scale=quick "
        "--schedule=launches --rounds=6 --precision=1.5 --budget=60.0 --seed=1 --guest-cpus=2"
    )


@pytest.mark.parametrize("level", [1e-30, 1, 1e30])
def test_any_figure_can_be_drawn(level):
    found = page(run({"native": 1, "box": lambda number: level * math.e ** (40 * (number % 2))}, rounds=2))
    assert "nan" not in found.drawings()[0].svg()


def test_many_figures_become_the_pages_of_one_pdf(tmp_path):
    write_figures(page(run({"native": 1, "box": 2})).drawings()[:1] * 101, tmp_path)
    assert len(list(tmp_path.glob("*.svg"))) == 101
    assert [b"/Count 101" in path.read_bytes() for path in tmp_path.glob("*.pdf")] == [True]
