"""Result folders of format 1, as real runs of earlier releases wrote them. Every later Tare must open them whole.

Those in format-1/ itself and in its folders first-* are from 9b4feb2, and the others from f26e2b5.
"""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from journals import save

from tare_analysis.gate.changes import find_changes
from tare_analysis.report.page import Page
from tare_analysis.report.write import render
from tare_analysis.results import load
from tare_analysis.summary import summarise
from tare_cli import local_run
from tare_cli.publish import publish
from tare_model.errors import TareError, UsageError
from tare_model.flags import Flags
from tare_model.folders import read_hosts
from tare_model.request import Request
from tare_model.serialization import decode

CAPTURED = Path(__file__).with_name("format-1")


@pytest.fixture
def restore(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLCONFIGDIR", "")

    def copy_journal(name):
        shutil.copy(CAPTURED / name / "journal.txt", tmp_path / "journal.jsonl")
        return tmp_path

    return copy_journal


def page_of(folder):
    return Page(load(folder))


def test_it_gives_the_summary_that_it_gave_when_it_was_written(restore):
    results, then = load(restore(".")), pd.read_csv(CAPTURED / "summary.txt")
    pd.testing.assert_frame_equal(summarise(results)[then.columns], then)
    assert len(results.samples) == 48 and "podman:volume" in render([Page(results)])


@pytest.mark.parametrize("name", sorted(path.name for path in CAPTURED.iterdir() if path.is_dir()))
def test_a_new_report_has_the_tables_that_the_old_release_wrote(restore, name):
    publish([load(folder := restore(name))], folder)
    assert not load(folder).whole.damage and not load(folder).header.unknown_settings
    tables = list((CAPTURED / name).glob("*.csv"))
    assert len(tables) >= 3
    for path in tables:
        then, now = pd.read_csv(path), pd.read_csv(folder / path.name)
        pd.testing.assert_frame_equal(now.iloc[:, : len(then.columns)], then, rtol=1e-9, obj=path.name)


def test_an_explanation_keeps_its_fresh_rounds_and_its_counts(restore):
    page = page_of(restore("explanation"))
    (account,) = page.explanation.headlines
    assert (account.outcome.remedy.remedied, account.outcome.rounds) == ("podman:network=host", 4)
    assert "podman:network=host" in page.sections[0].blocks[-1].tables[0].headings and not page.problems


def test_a_neighbour_of_every_platform_is_still_named(restore):
    page = page_of(restore("neighbour"))
    assert "A cpu neighbour competed with every measurement" in " ".join(page.warnings)
    assert next(check.finding for check in page.checks if check.name == "Neighbour").endswith("beside podman.")


def test_a_second_plan_of_slices_withdraws_the_values_before_it(restore):
    journal = restore("command") / "journal.jsonl"
    header, *entries = map(json.loads, journal.read_text().splitlines())
    second = {"type": "slicing", "benchmark": "command", "turns": 0, "alone": True}
    entries.insert(next(place for place, entry in enumerate(entries) if entry.get("round") == 2), second)
    assert list(load(save(journal.parent, [header, *entries])).samples["round"]) == [2, 2]


def test_a_guess_of_the_first_importer_is_still_a_guess(restore):
    results = load(restore("first-import"))
    with pytest.raises(UsageError, match="nothing says whether"):
        find_changes([(results, results)], 3)


def test_a_run_is_not_resumed_and_its_journal_stays_as_it_is(restore):
    journal = restore("slices") / "journal.jsonl"
    journal.write_text(begun := "".join(journal.read_text().splitlines(keepends=True)[:6]))
    with pytest.raises(TareError, match=r"(?s)format has changed.*Go back to revision f26e2b5"):
        local_run.resume(journal.parent, Flags())
    assert journal.read_text() == begun


def test_the_record_of_a_run_on_another_machine_is_read(tmp_path):
    request = json.loads((CAPTURED / "command/journal.txt").read_text().partition("\n")[0])["request"]
    host = {"destination": "board.invalid", "folder": ".", "order": {"request": request}}
    (tmp_path / "hosts.json").write_text(json.dumps({"hosts": [host]}))
    assert decode(Request, read_hosts(tmp_path)[0]["order"]["request"]).platforms == ["native", "podman"]
