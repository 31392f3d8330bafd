"""A sweep's curves: in curves.csv, the report and the terminal."""

import math

import pandas as pd
import pytest
from journals import fail, page, read, run
from varied import varied

from tare_analysis.curves import find_sweeps, read_number
from tare_analysis.factors import TIMES
from tare_analysis.report.figures.drawing import ORANGE, Axis, Line
from tare_analysis.report.terminal import format_answer
from tare_analysis.report.write import write_report
from tare_analysis.summary import list_rows

RATES = {"8": 2500, "1": 1000, "4": 3200, "2": 1900}
THREADS = {f"{name}/threads={n}": share * RATES[n] for name, share in (("native", 1), ("docker", 0.8)) for n in RATES}
LIMITS = {"native": 1, "docker/memory=1g": 1, "docker/memory=64m": 0.5, "docker/memory=512m": 2}


def test_the_file_has_each_points_value_level_and_ratio(tmp_path):
    write_report([page(varied(THREADS, 0.01, ["rate"]))], tmp_path)
    curves, summary = (pd.read_csv(tmp_path / name).set_index("case") for name in ("curves.csv", "summary.csv"))
    docker = curves[curves.curve == "docker"]
    assert list(docker.value) == [1, 2, 4, 8] and list(docker.best) == ["no", "no", "yes", "no"]
    assert list(docker.level) == pytest.approx([800, 1520, 2560, 2000], rel=0.02) and set(curves.key) == {"threads"}
    assert all((curves.level_low < curves.level) & (curves.level < curves.level_high))
    shared = ["relative", "ci_low", "ci_high", "verdict", "reference"]
    assert curves[shared].equals(summary.loc[curves.index, shared])
    assert (tmp_path / "figures/curves-work-rate-by-threads.pdf").exists()


def test_a_run_without_a_sweep_has_no_such_file(tmp_path):
    write_report([page(run({"native": 1}))], tmp_path)
    assert not list(tmp_path.rglob("curves*"))


def test_the_answer_names_the_best_point_and_the_largest_cost_and_has_a_table():
    report = page(varied(THREADS | {"docker/threads=8": 1500}, 0, ["rate"]))
    lines = [line.plain for line in format_answer(report, 80, 22)]
    assert report.findings[0].sentence.startswith(
        "The fastest for native and docker is threads=4, at 2,560 to 3,200/s."
    )
    assert report.answer.startswith(f"With threads=8, docker takes 1.67{TIMES} as long as native")
    assert lines[0].startswith("work: docker against native on x86, by threads.")
    assert "  4        3,200/s ±0.0%  2,560/s ±0.0%, 25% longer" in lines


def test_two_keys_have_one_finding_one_best_point_and_one_table():
    shares = {("native", 1): 1, ("native", 4): 1, ("docker", 1): 0.9, ("docker", 4): 0.8}
    levels = {
        f"{name}/n={n}/size={size}": 1000 * share * n / size for (name, size), share in shares.items() for n in (1, 2)
    }
    report = page(varied(levels | {"docker/n=1/size=4": 125}, 0, ["rate"]))
    (finding,) = report.findings
    assert report.answer.startswith(f"With n=1 and size=4, docker takes 2.00{TIMES} as long as native")
    assert report.beyond_answer(finding).endswith(
        "The fastest for native and docker is n=2 with size=1, at 1,800 to 2,000/s. "
        f"All 4 points have a sure cost: 1.11 to 2.00{TIMES} as long."
    )
    rows = [line.plain.split("  ")[1] for line in format_answer(report, 80, 22) if "±" in line.plain]
    assert rows == ["1, 1", "1, 4", "2, 1", "2, 4"]


def sweep_two_keys(effect_of_size=1, **options):
    levels = {f"native/n={n}/size={size}": effect_of_size ** (size - 1) / n for n in (1, 2, 4) for size in (1, 2)}
    return varied(levels, **options)


@pytest.mark.parametrize(("metric", "worst", "best"), [("time", 1, 4), ("rate", 4, 1)])
def test_each_key_has_its_worst_value_held_against_its_best(metric, worst, best):
    assert page(sweep_two_keys(noise=0, metrics=[metric])).answer == (
        f"On average, n={worst} takes 4.00{TIMES} as long as n={best} (4.00 to 4.00), "
        "and size makes no sure difference."
    )
    assert "size=2 takes 20% longer than size=1" in page(sweep_two_keys(1.2)).answer


def test_a_key_that_does_nothing_is_seldom_said_to_and_a_failed_point_leaves_no_average():
    answers = [page(sweep_two_keys(noise=0.05, seed=seed)).answer for seed in range(60)]
    assert sum("size makes no sure difference" not in answer for answer in answers) <= 8
    assert "On average" not in page(fail(sweep_two_keys(), "native/n=4/size=1", [2])).findings[0].sentence


def test_a_key_that_only_the_platform_has_gets_its_effect_too():
    levels = {f"docker/cpus={cpus}/n={n}": n / cpus for cpus in (1, 2) for n in (1, 3)}
    sentence = page(varied({"native/n=1": 0.5, "native/n=3": 1.5} | levels, 0)).findings[0].sentence
    assert f"cpus=1 takes 2.00{TIMES} as long as cpus=2" in sentence and f"n=3 takes 3.00{TIMES}" in sentence


def test_many_curves_fit_a_terminal_and_each_has_a_colour_of_its_own():
    report = page(varied({f"{name}/n={n}": n for name in ["native", *"abcdefghij"] for n in (1, 2)}))
    assert max(len(line.plain) for line in format_answer(report, 80, math.inf)) <= 80
    assert [drawing.name for drawing in report.drawings()].count("curves work time by n") == 2


def test_among_equal_points_one_is_seldom_called_the_best_and_a_levels_interval_holds_the_truth():
    runs = [read(varied({f"native/n={n}": 5 for n in range(6)}, 0.05, seed=seed)) for seed in range(150)]
    curves = [next(find_sweeps(results, list_rows(results))).curves[0] for results in runs]
    assert sum(len(curve.leaders) == 1 for curve in curves) <= 4
    levels = [point.level for curve in curves for point in curve.points]
    assert 0.93 < sum(level.low < 5 < level.high for level in levels) / len(levels) < 0.97


def test_points_that_cannot_be_told_apart_are_named_together():
    (finding,) = page(varied({"native/n=1": 2, "native/n=2": 1, "native/n=3": 1}, 0.02)).findings
    assert finding.sentence == "The fastest is n=2 or 3, which cannot be told apart."


def test_a_noisy_point_is_not_named_among_the_fastest_ahead_of_a_faster_one():
    levels = {"native/n=1": 1, "native/n=2": 1.3, "native/n=3": lambda number: 5 * 4 ** (-1) ** number}
    assert page(varied(levels)).findings[0].sentence == "No point can be called the best."


def test_an_interval_that_runs_off_an_upright_axis_ends_in_an_arrow():
    def count_arrows(low, high):
        shapes = Axis(0, 10, 90, 20).plot(Axis(0, 1, 40, 200), "", [Line([(0.5, low), (0.5, high)], ORANGE)])
        return sum(isinstance(each, Line) and len(each.points) == 3 for each in shapes)

    assert [count_arrows(2, 8), count_arrows(2, 18), count_arrows(-1, 18)] == [0, 1, 2]


def test_a_curve_of_short_times_is_drawn_in_the_unit_of_its_table():
    labels = page(varied({"native/n=1": 0.012, "native/n=2": 0.066}, 0)).findings[0].chart.text()
    assert "ms, lower is better" in labels and labels.endswith(" 40 60")


def test_a_point_that_failed_or_was_emulated_is_never_the_best():
    sentence = page(fail(varied(LIMITS), "docker/memory=64m", [3])).findings[0].sentence
    assert sentence.startswith("The fastest is memory=1g") and sentence.endswith("Rounds failed in docker/memory=64m.")
    assert page(varied(LIMITS, machine={"emulated": True})).findings[0].sentence == "No point can be called the best."


def test_sizes_stand_in_order_and_words_as_they_were_typed():
    assert page(varied(LIMITS)).sweeps[0].values == ["64m", "512m", "1g"]
    assert page(varied({f"native/mode={word}": 1 for word in ("safe", "2", "fast")})).sweeps[0].values == [
        "safe",
        "2",
        "fast",
    ]
    assert list(map(read_number, ("0.5", "-1", "1e3", "2KiB", "1G"))) == [0.5, -1, 1000, 2048, 2**30]
    assert all(math.isnan(read_number(word)) for word in ("nan", "inf", "1e999", "0-3", "10ms"))


def test_each_key_and_label_has_its_curves():
    levels = {f"native/{label}/n={n}/m={m}": n * m for label in ("old", "new") for n in (1, 2) for m in (3, 4)}
    by_n, by_m = page(varied(levels)).sweeps
    assert [curve.name for curve in by_n.curves] == [
        "native/old/m=3",
        "native/old/m=4",
        "native/new/m=3",
        "native/new/m=4",
    ]
    assert by_m.key == "m" and [point.row.reference for point in by_m.curves[2].points][1] == "native/old/n=1/m=4"


def test_a_curve_is_drawn_from_its_levels_and_its_ratios():
    shapes = page(varied(THREADS, 0, ["rate"])).findings[0].chart.shapes
    levels, ratios = (each.points for each in shapes if isinstance(each, Line) and each[1:] == (ORANGE, 1))
    heights = [levels[0][1] - y for _, y in levels]
    assert [height / heights[2] for height in heights] == pytest.approx([0, 900 / 2200, 1, 1500 / 2200])
    assert [y for _, y in ratios] == pytest.approx([ratios[0][1]] * 4) and [x for x, _ in levels] == sorted(
        x for x, _ in ratios
    )


@pytest.mark.parametrize("level", [None, lambda _: 0, -3, 1e-30, 1e30])
@pytest.mark.parametrize("values", [["1"], ["0", "100"], ["<b>", "a"]])
def test_any_sweep_can_be_drawn(level, values):
    levels = {f"docker/cpus={value}": level for value in values}
    benchmark = {"metrics": {"errors": {"unit": "", "better": "lower", "mayBeZero": True}}}
    report = page(varied({"native": 1} | levels, 0.3, rounds=2, benchmark=benchmark))
    assert not any(word in drawing.svg() for drawing in report.drawings() for word in ("nan", "inf", "<b>"))


def test_a_platform_that_was_not_stock_is_named_once_and_not_for_each_point():
    first, *rest = varied(LIMITS)
    launches = [{"type": "launch", "round": 1, "case": name, "without": ["runc"]} for name in list(LIMITS)[1:]]
    assert "Not stock on this machine: docker ran without runc." in page([first, *launches, *rest]).caveats


def test_latency_bends_where_it_stays_surely_above_twice_that_of_the_lowest_rate():
    # One high point before the end is no bend.
    levels = {"native": [1, 3, 1.2, 1.9], "docker": [1, 1.5, 2.2, 40]}
    cases = {f"{name}/rate={100 << n}": level for name, some in levels.items() for n, level in enumerate(some)}
    (finding,) = page(varied(cases, metrics=["p99"])).findings
    assert finding.sentence.startswith(
        "For native, it is not seen to bend up to 800 requests a second. For docker, it bends between 200 and 400"
    )
    assert (
        sum(isinstance(shape, Line) and shape.width == 0.5 and shape.colour == ORANGE for shape in finding.chart.shapes)
        == 1
    )
