import json
import os
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fake_machine import make_header, make_request
from tare_model.entries import Failure, Sample
from tare_model.errors import TareError, UsageError
from tare_model.journal import JOURNAL_FILE
from tare_model.journal_file import format_line, read_journal
from tare_model.platform import NATIVE
from tare_runner.journal_writer import open_journal

HEADER = make_header(make_request(seed=1))
SECOND_HEADER = replace(HEADER, request=make_request(seed=2))


def sample(value):
    return Sample(round=value, case=NATIVE, benchmark="work", values={"time": value})


@pytest.fixture
def folder(tmp_path):
    with open_journal(tmp_path / "run", HEADER) as writer:
        writer.append(sample(1), sample(2))
    return tmp_path / "run"


def test_a_crash_at_any_byte_loses_no_finished_entry(folder):
    data = (folder / JOURNAL_FILE).read_bytes()
    for length in range(data.index(b"\n") + 1, len(data) + 1):
        (folder / JOURNAL_FILE).write_bytes(data[:length])
        with open_journal(folder) as writer:
            writer.append(sample(3))
        finished = data[data.index(b"\n") : length].count(b"}}")
        assert read_journal(folder).entries == [*map(sample, range(1, finished + 1)), sample(3)]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"time": 1}', '"time": }', "it is not JSON"),
        ('"time": 1}', '"time": "1"}', "values.time must be a number"),
        ('"time": 1}', '"time": -1}', "not a measured value"),
        ('"time": 1}', '"speed": 1}', "the metric speed"),
        ('"round": 1, ', "", "round is missing"),
        ('"round": 1, "case": "native"', '"round": 1, "case": "other"', "which the run does not have"),
    ],
)
def test_damage_before_the_end_costs_its_line_and_is_named(folder, old, new, cause):
    (folder / JOURNAL_FILE).write_text((folder / JOURNAL_FILE).read_text().replace(old, new))
    with open_journal(folder) as writer:
        writer.append(sample(3))
    journal = read_journal(folder)
    (damage,) = journal.damage
    assert journal.entries == [sample(2), sample(3)] and damage.line == 2 and cause in damage.problem


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 5), st.integers(0, 100), st.integers(1, 30), st.binary(max_size=30))
def test_any_bytes_in_one_line_leave_the_other_lines_as_they_were(tmp_path, number, start, length, junk):
    entries = [sample(value) for value in range(1, 6)]
    lines = [format_line(line).encode().rstrip() for line in (HEADER, *entries)]
    lines[number] = lines[number][:start] + b"\xff" + junk + lines[number][start + length :]
    (tmp_path / JOURNAL_FILE).write_bytes(b"\n".join([*lines, b""]))
    journal = read_journal(tmp_path)
    assert journal.entries == entries[: number - 1] + entries[number:] and journal.damage[0].line == number + 1


def test_a_line_whose_round_is_damaged_does_not_replace_another(folder):
    (folder / JOURNAL_FILE).write_text((folder / JOURNAL_FILE).read_text().replace('"round": 2', '"round": 1'))
    journal = read_journal(folder)
    assert journal.entries == [sample(1)] and "a second value for round 1" in str(journal.damage[0])


def test_a_damaged_header_is_named_with_a_remedy(folder):
    (folder / JOURNAL_FILE).write_text((folder / JOURNAL_FILE).read_text().replace('"manifest"', '"manif', 1))
    with pytest.raises(TareError, match=r"line 1: it is not JSON.*Restore it"):
        read_journal(folder)


def test_what_a_later_release_adds_is_passed_over(folder):
    header, *rest = (folder / JOURNAL_FILE).read_text().splitlines()
    later = json.loads(header)
    later["request"]["warp"] = 9
    (folder / JOURNAL_FILE).write_text("\n".join([json.dumps(later), '{"type": "novel"}', *rest, ""]))
    journal = read_journal(folder)
    assert journal.header.unknown_settings == ["warp"] and list(journal.select(Sample)) == [sample(1), sample(2)]


@pytest.mark.parametrize("lines", [0, 3])
def test_a_line_of_two_gigabytes_is_refused_by_its_number(folder, lines):
    path = folder / JOURNAL_FILE
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:lines]))
    os.truncate(path, 2 << 30)
    with pytest.raises(TareError, match=f"line {lines + 1} is over 128 MiB"), open_journal(folder):
        pass
    assert path.stat().st_size == 2 << 30


def test_a_byte_order_mark_from_an_editor_does_no_harm(folder):
    (folder / JOURNAL_FILE).write_text((folder / JOURNAL_FILE).read_text(), encoding="utf-8-sig")
    assert read_journal(folder).entries == [sample(1), sample(2)]


@pytest.mark.parametrize("write", [lambda writer: writer.append(sample(3)), lambda writer: writer.save_raw({"a": ""})])
def test_a_removed_folder_stops_the_run_and_is_not_made_again(folder, write):
    with open_journal(folder) as writer, pytest.raises(TareError, match="was removed or replaced"):
        shutil.rmtree(folder)
        write(writer)
    assert not folder.exists()


def test_the_journal_of_a_later_run_in_the_same_place_is_left_alone(folder):
    with open_journal(folder) as first, pytest.raises(TareError, match="was removed or replaced"):
        shutil.rmtree(folder)
        with open_journal(folder, SECOND_HEADER):
            first.append(sample(3))
    assert read_journal(folder).entries == []


def test_a_moved_folder_stops_the_run_and_says_where_to_resume(folder, tmp_path):
    with open_journal(folder) as writer, pytest.raises(TareError, match=f"tare resume {tmp_path}/moved"):
        folder.rename(tmp_path / "moved")
        writer.append(sample(3))
    assert read_journal(tmp_path / "moved").entries == [sample(1), sample(2), sample(3)]


def test_a_newer_format_is_refused(folder):
    (folder / JOURNAL_FILE).write_text('{"type": "run", "format": 999}\n')
    with pytest.raises(TareError, match="Update Tare"):
        read_journal(folder)


def test_a_used_folder_is_not_overwritten(folder):
    with pytest.raises(UsageError, match="never overwritten"), open_journal(folder, SECOND_HEADER):
        pass
    assert read_journal(folder).header == HEADER


def test_only_one_run_writes_at_a_time(folder):
    with open_journal(folder), pytest.raises(TareError, match="another run"), open_journal(folder):
        pass


def test_a_second_attempt_keeps_the_first_ones_output(folder):
    with open_journal(folder) as writer:
        (first,) = writer.save_raw({"a:b.x.1": "first"})
        writer.append(Failure(round=1, case=NATIVE, benchmark="work", metrics=[], cause="", raw=first))
    with open_journal(folder) as writer:
        (second,) = writer.save_raw({"a:b.x.1": "second"})
    assert [(folder / name).read_text() for name in (first, second)] == ["first", "second"]


def test_output_that_a_crash_kept_from_the_journal_is_replaced(folder):
    for text in ("cut o", "whole"):
        with open_journal(folder) as writer:
            writer.save_raw({"a.x.1": text})
    assert [path.read_text() for path in (folder / "raw").iterdir()] == ["whole"]


@pytest.mark.parametrize("left", [b"", b'{"ty', b'{"type": "run", "format": 2, "manif', b"\0" * 4096])
def test_a_run_that_was_killed_within_its_header_leaves_its_folder_free(tmp_path, left):
    (tmp_path / JOURNAL_FILE).write_bytes(left)
    with open_journal(tmp_path, SECOND_HEADER):
        pass
    assert (read_journal(tmp_path).header, read_journal(tmp_path).entries) == (SECOND_HEADER, [])


def test_another_file_with_the_journals_name_is_not_overwritten(tmp_path):
    (tmp_path / JOURNAL_FILE).write_text('{"mine": 1}')
    with pytest.raises(TareError, match="never overwritten"), open_journal(tmp_path, SECOND_HEADER):
        pass
