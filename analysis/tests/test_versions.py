"""What is said of cases that differ in their label or their neighbour, and not in their platform."""

import pytest
from journals import fail, page, run
from varied import varied

from tare_analysis.report.terminal import format_answer
from tare_analysis.report.write import render

TIMES = "\N{MULTIPLICATION SIGN}"


def measured(old, new, unit="s", better="lower", **options):
    metrics = {"m": {"unit": unit, "better": better, "label": "Time", "mayBeZero": True}}
    return varied({"native/old": old, "native/new": new}, 0, benchmark={"metrics": metrics}, **options)


def say(entries, reference=None):
    return [finding.sentence for finding in page(entries, reference).findings]


@pytest.mark.parametrize(
    ("old", "new", "unit", "better", "expected"),
    [
        (1, 1.041, "s", "lower", "new takes 4.1% longer than old (4.1 to 4.1): 1.04 s against 1 s."),
        (1, 0.8, "s", "lower", "new takes 20% less time than old (20 to 20): 0.8 s against 1 s."),
        (1, 2.5, "s", "lower", f"new takes 2.50{TIMES} as long as old (2.50 to 2.50): 2.5 s against 1 s."),
        (1, 1.005, "s", "lower", "new takes as long as old (+0.5 to +0.5%)."),
        (
            50,
            40,
            "1/s",
            "higher",
            "new takes 25% longer than old for the same work (25 to 25): 40/s against 50/s.",
        ),
        (20, 25, "MiB", "lower", "new is 25% higher than old (25 to 25): 25 MiB against 20 MiB."),
        (50, 40, "", "higher", "new is 20% lower than old (20 to 20): 40 against 50."),
        (lambda _: 0, 3, "", "lower", "new is 3 higher than old (3): 3 against 0."),
    ],
)
def test_a_version_is_compared_in_one_sentence(old, new, unit, better, expected):
    assert say(measured(old, new, unit, better)) == [expected]


def test_the_interval_of_the_sentence_is_that_of_the_summary():
    report = page(varied({"native/old": 1, "native/new": 1.2}, 0.03))
    low, high = (f"{1e4 / end - 100:.0f}" for end in (report.rows[1].ci_high, report.rows[1].ci_low))
    assert f"longer than old ({low} to {high})" in report.findings[0].sentence


def test_a_sure_difference_of_over_one_percent_is_named_between_versions_but_not_between_platforms():
    verdicts = [page(measured(1, new)).rows[1].verdict for new in (1.005, 1.02, 0.98)]
    assert verdicts == ["equivalent", "slower", "faster"]
    assert page(run({"native": 1, "box": 1.02}, 0, metrics=["time"])).rows[1].verdict == "equivalent"


def test_a_version_that_is_noisy_or_failed_is_not_said_to_be_the_same():
    assert say(varied({"native/old": 1, "native/new": 1}, 0.1))[0].startswith("It is not settled whether new differs")
    assert say(fail(measured(1, 1), "native/new", [2])) == ["new failed, so it is not compared with old."]


def test_nothing_speaks_of_platforms_where_none_are_compared():
    facts = {"more": lambda *_: {"facts": {"user": "me"}}}
    report = page(measured(1, 2, machine={"virtual": True}, **facts))
    terminal = " ".join(line.plain for line in format_answer(report, None, 99))
    assert terminal.startswith("make: new against old on x86. 6 rounds") and "platform" not in terminal
    assert not any(words in render([report]) for words in ("bare metal", "native:control", "isolate"))


def test_the_title_says_which_command_each_label_is():
    entries = measured(1, 2, commands={"old": "gzip a", "new": "xz a"})
    assert page(entries).title == "new (xz a) against old (gzip a) on x86"
    assert page(entries, "new").title == "old (gzip a) against new (xz a) on x86"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (None, [f"On docker, new takes 1.50{TIMES} as long as old", "On native, new takes 20% longer than old"]),
        ("new", ["On docker, old takes 33% less time than new"]),
        (
            "native",
            [
                f"(native/old 1 s): 2.00{TIMES} as long on docker/old",
                f"(native/new 1.2 s): 2.50{TIMES} as long on docker/new",
            ],
        ),
        ("native/new", ["On native, old takes 17% less time than new", f"2.50{TIMES} as long on docker/new"]),
    ],
)
def test_any_label_platform_or_case_can_be_the_reference(reference, expected):
    entries = varied({"native/old": 1, "native/new": 1.2, "docker/old": 2, "docker/new": 3}, 0)
    assert [words for words in expected if words not in " ".join(say(entries, reference))] == []


def test_a_neighbours_cost_comes_first_and_is_against_the_same_platform_alone():
    report = page(varied({"native": 1, "docker": 1.1, "native/beside=cpu": 1.5, "docker/beside=cpu": 1.98}, 0))
    assert report.title == "work: docker against native on x86, alone and beside a neighbour"
    assert [finding.heading for finding in report.findings] == ["work, beside a neighbour", "work, against native"]
    assert f"Beside the cpu neighbour, docker takes 1.80{TIMES} as long as alone" in report.findings[0].sentence


def test_a_run_of_native_alone_gives_its_value_and_only_a_skipped_platform_is_missed():
    assert page(varied({"native": 2}, 0)).answer == "time: 2 s on native (2 s)."
    skip = {"type": "skip", "case": "box", "benchmark": None, "cause": "no", "remedy": ""}
    assert page([*run({"native": 2, "box": None}), skip]).answer.startswith("No platform was measured")


def test_versions_may_differ_in_what_their_tool_says_but_not_in_their_surroundings():
    def find_doubts(field, name):
        return [check.finding for check in page(measured(1, 2, more=lambda case, _: {field: {name: case}})).doubts]

    assert (find_doubts("details", "mode"), find_doubts("facts", "user")) == ([], ["The cases differ in user."])
