import re
import sys

import pytest
from default_run import default_run
from journals import captured_run, fail, page, run

from tare_analysis.report.terminal import show_pages

LONG_NAMES = [f"kvm:cpus={number}+docker:network=host:memory=256m" for number in range(12)]
RUNS = {
    "default": captured_run(),
    "large": run({"native": 9} | dict.fromkeys(LONG_NAMES, 5), 0.1, metrics=[f"metric_{n}" for n in range(40)]),
    "failing": fail(default_run(), "docker", [1, 3], "exit status 1: \x1b[2J" + "a long message " * 60),
}


@pytest.fixture
def show(capsys, monkeypatch):
    def print_page(entries, is_terminal, table=False):
        monkeypatch.setenv("COLUMNS", "132")
        monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
        show_pages([page(entries)], table)
        return re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out).splitlines()

    return print_page


@pytest.mark.parametrize("name", RUNS)
def test_a_terminal_gets_the_answer_the_findings_and_the_first_note_on_one_screen(show, name):
    lines, report = show(RUNS[name], is_terminal=True), page(RUNS[name])
    assert (
        sum(-(-len(line) // 80) for line in lines) <= 22
        and max(len(line) for line in lines if "./tare" not in line) <= 80
    )
    text = " ".join(" ".join(lines).split())
    assert report.answer in text
    left_out = [each.heading for each in report.findings if f"{each.heading}. {each.sentence}" not in text]
    # A long failure takes the place of the last finding, which the answer has named.
    assert left_out == (["Start-up"] if name == "failing" else []) and ("1 more finding" in text) == bool(left_out)
    assert all(text.index(report.findings[0].sentence) < text.index(note[:25]) for note in report.list_notes()[:1])
    assert "95% interval" not in text and "\x1b" not in text


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_pipe_and_the_flag_get_the_whole_table_and_then_the_answer(show, is_terminal):
    lines = show(RUNS["large"], is_terminal, table=is_terminal)
    text = " ".join(" ".join(lines).split())
    assert text.count(f"{LONG_NAMES[-1]} 6 ") == 40
    assert text.index("work metric_39") < text.index(page(RUNS["large"]).answer)
    assert not is_terminal or max(map(len, lines)) <= 80


def test_what_does_not_fit_is_counted_and_the_flag_prints_it(show):
    notes = [{"type": "note", "text": f"Remark {number}."} for number in range(30)]
    assert re.fullmatch(
        r"The report has \d+ more notes. --table prints everything.", show([*default_run(), *notes], True)[-1]
    )
    assert sum(line.startswith("note:") for line in show([*run({"native": 1, "box": 2}), *notes], True)) == 3
    assert "note: Remark 29." in show([*default_run(), *notes], True, table=True)
