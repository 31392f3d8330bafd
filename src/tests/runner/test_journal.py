import pytest

from tare_model.errors import TareError, UsageError
from tare_runner.journal import NAME, open_journal, read_journal


@pytest.fixture
def folder(tmp_path):
    with open_journal(tmp_path / "run", {"seed": 1}) as journal:
        journal.append("sample", value=1)
        journal.append("sample", value=2)
    return tmp_path / "run"


def test_a_crash_at_any_byte_loses_no_finished_entry(folder):
    data = (folder / NAME).read_bytes()
    for length in range(data.index(b"\n") + 1, len(data) + 1):
        (folder / NAME).write_bytes(data[:length])
        with open_journal(folder) as journal:
            journal.append("sample", value=3)
        finished = data[:length].count(b"}") - 1
        assert [entry["value"] for entry in read_journal(folder)[1:]] == [*range(1, finished + 1), 3]


def test_damage_before_the_end_is_named_by_line(folder):
    (folder / NAME).write_text((folder / NAME).read_text().replace('"value": 1', '"value": '))
    with pytest.raises(TareError, match="line 2"):
        read_journal(folder)


def test_a_newer_format_is_refused(folder):
    (folder / NAME).write_text('{"type": "run", "format": 999}\n')
    with pytest.raises(TareError, match="Update Tare"):
        read_journal(folder)


def test_a_used_folder_is_not_overwritten(folder):
    with pytest.raises(UsageError, match="never overwritten"), open_journal(folder, {"seed": 2}):
        pass
    assert read_journal(folder)[0]["seed"] == 1


def test_only_one_run_writes_at_a_time(folder):
    with open_journal(folder), pytest.raises(TareError, match="another run"), open_journal(folder):
        pass


def test_a_second_attempt_keeps_the_first_ones_output(folder):
    with open_journal(folder) as journal:
        first = journal.keep_raw("a:b.x.1", "first")
        journal.append("failure", raw=first)
        second = journal.keep_raw("a:b.x.1", "second")
    assert [(folder / name).read_text() for name in (first, second)] == ["first", "second"]


def test_output_that_a_crash_kept_from_the_journal_is_replaced(folder):
    for text in ("cut o", "whole"):
        with open_journal(folder) as journal:
            journal.keep_raw("a.x.1", text)
    assert [path.read_text() for path in (folder / "raw").iterdir()] == ["whole"]


@pytest.mark.parametrize("left", [b"", b'{"ty', b'{"type": "run", "format": 1, "manif', b"\0" * 4096])
def test_a_run_that_was_killed_within_its_header_leaves_its_folder_free(tmp_path, left):
    (tmp_path / "journal.jsonl").write_bytes(left)
    with open_journal(tmp_path, {"seed": 2}):
        pass
    assert read_journal(tmp_path) == [{"type": "run", "format": 1, "seed": 2}]


def test_another_file_with_the_journals_name_is_not_overwritten(tmp_path):
    (tmp_path / "journal.jsonl").write_text('{"mine": 1}')
    with pytest.raises(TareError, match="never overwritten"), open_journal(tmp_path, {"seed": 2}):
        pass
