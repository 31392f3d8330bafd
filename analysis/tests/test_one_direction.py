"""A run has a title and an answer, and a figure reads the same wherever it stands."""

import html
import re

import pytest
from default_run import default_run
from hypothesis import given
from hypothesis import strategies as st
from journals import captured_run, fail, header, page, read, run, save
from varied import varied

from tare_analysis.factors import TIMES, Factor
from tare_analysis.gate.comment import write_comment
from tare_analysis.gate.comparison import Rules, compare_runs
from tare_analysis.gate.paired import judge_run
from tare_analysis.report.terminal import format_answer, format_table
from tare_analysis.report.write import render
from tare_analysis.wording import cut_to_difference
from tare_cli.main import parse_arguments
from tare_model.intervals import Interval

BOX = {"box": {"kind": "container"}}


def flatten(lines):
    return " ".join(line.plain for line in lines)


@pytest.mark.parametrize(
    ("native", "box", "unit", "better"), [(0.04, 0.0756, "ms", "lower"), (189, 100, "1/s", "higher")]
)
def test_every_view_has_one_cost_and_one_value_for_a_figure(native, box, unit, better):
    metrics = {"m": {"unit": unit, "better": better}}
    report = page(run({"native": native, "box": box}, 0, benchmark={"metrics": metrics}, max_loss=5))
    views = [
        re.sub(r"<style>.*</style>|<[^>]*>", " ", render([report]), flags=re.DOTALL),
        flatten(format_table(report, None, "out")),
        flatten(format_answer(report, 80, 22)),
        judge_run([report.results]).write_comment(),
        *(table.markdown() for table in report.tables() if table.name in ("overview", "values work")),
    ]
    for text in views:
        assert f"1.89{TIMES}" in text and ("40 µs" if unit == "ms" else "189/s") in text
        assert not re.search(r"\b(52\.9|47|47\.1|89)%|52\.9|0\.04", text)
    assert all("times as long as native" in drawing.text() for drawing in report.drawings())


def test_values_agree_with_their_ratio_when_the_reference_has_more_rounds():
    # The machine is twice as fast in the rounds that the box lacks.
    levels = {"native": lambda number: 100 if number <= 3 else 50, "box": 110}
    report = page(fail(run(levels, 0, metrics=["time"]), "box", [4, 5, 6]))
    native, box = report.costs["work", "time"].values()
    assert (box.factor.short, box.rounds) == ("+10%", 3) and box.value / native.value == pytest.approx(1.1)


def test_the_rounds_that_are_shown_are_the_pairs():
    report = page(fail(run({"native": 100, "box": 80}), "native", [1, 2]))
    assert (report.rows[1].n, report.costs["work", "rate"]["box"].rounds) == (6, 4)


@given(st.floats(0.01, 1e4), st.floats(1, 3))
def test_a_factor_reads_back_as_what_it_is(relative, spread):
    factor = Factor.of(Interval(relative, relative / spread, relative * spread))
    number = float(re.sub(f"[,%{TIMES}]", "", factor.short))
    assert (1 + number / 100 if factor.is_percent else number) == pytest.approx(100 / relative, rel=0.011)
    assert factor.words.startswith(factor.short.lstrip("+-")) and factor.low <= factor.times <= factor.high


def test_a_default_run_says_what_was_compared_and_answers_in_one_sentence():
    report = page(captured_run())
    assert report.title == "podman, podman:rootless, docker and nspawn against native on x86"
    assert report.answer == (
        f"The largest cost is in network (16.9{TIMES} as long on podman:rootless), then in disk (1.56{TIMES} as long "
        "on docker); there is no cost in CPU, and more rounds are needed to judge memory; "
        "a start takes 0.383 s on podman."
    )


@pytest.mark.parametrize(
    ("entries", "answer"),
    [
        (run({"native": 100, "a": 100, "b": 100}), "There is no cost in work."),
        (run({"native": 100, "a": 100, "b": 100}, 0.2), "More rounds are needed to judge work."),
        (fail(run({"native": 100, "a": 100, "b": 100}), "b", [1]), "Rounds failed in work."),
        (
            run({"native": 100, "a": 90, "b": 80}, 0),
            "b takes 25% longer than native for the same work (25 to 25): 80/s",
        ),
        (varied({"native/n=1": 2, "native/n=2": 1}, 0), "The fastest is n=2, at 1 s."),
    ],
)
def test_the_answer_claims_no_more_than_was_found(entries, answer):
    assert page(entries).answer.startswith(answer)


def test_the_answer_is_not_said_again_by_its_finding():
    report = page(varied({"native/old": 1, "native/new": 1.2}))
    assert (
        flatten(format_answer(report, None, 22)).count("longer than old")
        == render([report]).count("longer than old")
        == 1
    )


def test_each_cost_leads_to_the_command_that_finds_its_cause():
    report = page(run({"native": 100, "box": 50, "jar": 100}, engines=BOX | {"jar": BOX["box"]}, max_loss=5))
    text, (command,) = render([report]), report.explain_commands.values()
    targets = re.findall(r'<a href="#([^"]*)">[Ww]hy\?', text)
    assert len(targets) == 2 and f'id="{targets[0]}">work on box<pre>{html.escape(command)}' in text
    assert command in flatten(format_answer(report, 80, 22)) and command in judge_run([report.results]).write_comment()


def test_what_every_run_has_is_no_note_and_is_still_in_the_report():
    report = page(default_run())
    assert not any("stall" in note or "intervals is" in note for note in report.list_notes())
    assert "can miss a stall" in render([report])


def test_a_lone_metric_that_is_a_rate_is_called_throughput():
    definition = header([], ["value"])["manifest"]["benchmarks"]["work"]
    report = page(
        run({"native": 2, "box": 1}, metrics=["value"], workloads={"": {"name": "work", "definition": definition}})
    )
    assert report.findings[0].sentence.startswith("Throughput (native 2")


def test_a_comment_has_no_store_path_and_folds_all_but_three_notes():
    def make(digest, seed, **options):
        first, *rest = run(
            {"native": 100, "box": 80}, 0.2, seed, benchmark={"command": [f"/nix/store/{digest}-tool"]}, **options
        )
        first["manifest"]["payload"] = f"/nix/store/{digest}-payload"
        return read([first, *rest[:-1]])

    comparison = compare_runs([(make("a" * 32, 1), make("b" * 32, 2))], Rules(3, absolute=True, only=["box"]))
    text = write_comment(comparison)
    assert "/nix/store" not in text and "-tool" not in text and "bbbbbbb…payload" in text
    assert text.partition("<details>")[0].count("\n- ") == 3 < len(list(comparison.list_cautions()))


def test_a_list_is_cut_to_the_items_that_changed():
    assert cut_to_difference("a 1, b 1, c 1", "a 1, b 2, c 1, d 1") == ["b 1", "b 2, d 1"]
    assert cut_to_difference("a, b", "b, a") == ["a, b", "b, a"]


def test_a_history_names_only_the_changed_package_and_has_dates_and_links(tmp_path, capsys):
    for day in range(1, 9):
        versions = {f"package{number}": "2" if (number, day > 4) == (3, True) else "1" for number in range(10)}
        entries = run({"native": 100, "box": 80 if day > 4 else 100}, seed=day, benchmark={"versions": versions})
        entries[0]["started"] = f"2026-01-0{day}T00:00:00+00:00"
        (save(tmp_path / f"runs/day #{day}", entries) / "report.html").touch()
    args = parse_arguments(["history", str(tmp_path / "runs"), "--out", str(tmp_path / "out")])
    assert args.run_command(args) == 0
    printed, text = capsys.readouterr().out, (tmp_path / "out/history.html").read_text()
    assert "25% longer after a step at day #5" in printed and "versions: package3 1 → package3 2\n" in printed
    assert "package4" not in text and re.search(
        r'href="../runs/day%20%235/report.html">day #5</a> <time.*?>2026-01-05', text
    )
