from dataclasses import replace

import pytest

from fake_machine import World, make_header, make_request, run
from tare_model.entries import Failure, Sample
from tare_model.errors import DiskFull, TareError
from tare_runner.resuming import fingerprint_parsers, require_same_setup
from tare_runner.sandbox import workspace

REQUEST = make_request()
HEADER = replace(make_header(REQUEST), revision="abc123, with changes")


def test_a_changed_parser_is_refused_with_the_revision_to_go_back_to(tmp_path, monkeypatch):
    old = replace(HEADER, parsers=fingerprint_parsers(HEADER.manifest))
    require_same_setup(old, replace(HEADER, revision="def456", parsers=fingerprint_parsers(HEADER.manifest)))
    (tmp_path / "timed").mkdir()
    (tmp_path / "timed/parse_timed.py").write_text("def parse(text): return {'time': 1}")
    monkeypatch.setenv("TARE_PARSERS", str(tmp_path))
    with pytest.raises(TareError, match=r"(?s)parser has changed.*timed: .*revision abc123 of Tare, with the uncom"):
        require_same_setup(old, replace(HEADER, parsers=fingerprint_parsers(HEADER.manifest)))


def test_a_resume_measures_what_a_damaged_line_held_and_nothing_else(tmp_path):
    run(tmp_path, World(), REQUEST)
    path = tmp_path / "results/journal.jsonl"
    path.write_text(path.read_text().replace('"sample"', '"sam', 1))
    world = World()
    journal = run(tmp_path, world, REQUEST)
    assert len(list(journal.select(Sample))) == 4 and [event for _, event in world.events].count("work") == 1


def test_words_about_a_full_disk_are_only_a_failures_cause(tmp_path):
    world = World(tool=lambda platform, benchmark: (1, "\x1b[31mNo space left on device\x1b[0m\n", 1))
    causes = [failure.cause for failure in run(tmp_path, world, REQUEST).select(Failure)]
    assert causes == ["timed ended with status 1: No space left on device"] * 4


def test_a_disk_that_is_full_stops_the_run_whatever_was_printed(tmp_path, monkeypatch):
    monkeypatch.setattr(workspace, "NEARLY_FULL", 1 << 70)
    with pytest.raises(DiskFull):
        run(tmp_path, World(), REQUEST)
