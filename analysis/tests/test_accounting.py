"""Every planned value is a sample or a row of problems.csv, whatever has happened to the journal."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from journals import captured_run, page, read, run

from tare_analysis.gate.comparison import Rules, compare_runs
from tare_analysis.importer.conversion import convert_table
from tare_analysis.results import load_all

LEVELS = {"native": 100, "box": 80}
CAPTURED = captured_run()


def keys(table):
    return sorted(map(tuple, table[["platform", "benchmark", "metric", "round"]].to_numpy().tolist()))


def without(entries, platform, number):
    return [entry for entry in entries if (entry.get("case"), entry.get("round")) != (platform, number)]


@settings(max_examples=10)
@given(
    st.sets(st.sampled_from([place for place, entry in enumerate(CAPTURED) if entry["type"] == "sample"]), max_size=4)
)
def test_a_real_run_lists_exactly_the_samples_that_are_taken_from_it(removed):
    whole, cut = read(CAPTURED), read([entry for place, entry in enumerate(CAPTURED) if place not in removed])
    assert "unfinished" not in set(whole.problems.status)
    assert sorted(keys(cut.samples) + keys(cut.problems)) == sorted(keys(whole.samples) + keys(whole.problems))


def test_a_missing_line_is_on_the_first_screen_and_in_the_gates_comment():
    entries = without(run(LEVELS), "box", 6)
    assert "work on box, round 6: its line in the journal is missing" in page(entries).caveats[0]
    cautions = compare_runs([(read(run(LEVELS)), read(entries))], Rules(3)).list_cautions()
    assert "The journals lack 1 planned value, which `tare resume` measures again." in cautions


def test_a_damaged_line_gives_a_note_and_the_rest_opens():
    entries = run(LEVELS)
    entries[2]["values"] = "x"
    report = page(entries)
    assert list(report.summary.n) == [6, 5] and keys(report.results.problems) == [("box", "work", "rate", 1)]
    assert any(note.startswith("Line 3 of journal.jsonl is damaged") for note in report.warnings)


def test_what_a_run_never_reached_is_not_missing():
    assert read(run(LEVELS)[:6]).problems.empty
    header, *rest = run(LEVELS, budget=60)
    assert read([header, *rest[:6], rest[-1]]).problems.empty


def test_a_resume_by_another_revision_and_within_a_round_is_noted():
    whole = run(LEVELS, schedule="slices")
    resumed = [*without(whole, "box", 6), {"type": "resume", "revision": "abc123"}, *whole[-2:]]
    notes = " ".join(page(resumed).warnings)
    assert "another revision of Tare (abc123)" in notes and "pairs values taken far apart" in notes
    assert read(resumed).problems.empty


@pytest.mark.parametrize(("line", "hosts", "note"), [(1, 2, "has lost 1 value"), (4, 1, "are damaged")])
def test_damage_to_an_imported_table_never_moves_values_to_another_host(tmp_path, line, hosts, note):
    rows = ["host,round,native", "a,1,1", "a,2,1", "b,3,9", "b,4,9"]
    (tmp_path / "table").write_text("\n".join(rows))
    lines = convert_table(tmp_path / "table").splitlines()
    lines[line] = lines[line][:20]
    (tmp_path / "journal.jsonl").write_text("\n".join([*lines, ""]))
    runs = load_all(tmp_path)
    assert len(runs) == hosts and set(runs[0].samples.value) == {1}
    assert note in json.dumps([entry.to_json() for entry in runs[0].journal.entries])
