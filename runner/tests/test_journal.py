import pytest

from tare_runner.errors import TareError, UsageError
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
        names = [journal.keep_raw("a:b.x.1", text) for text in ("first", "second")]
    assert [(folder / name).read_text() for name in names] == ["first", "second"]
