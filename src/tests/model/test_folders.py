import errno
import os

import pytest

from tare_model.errors import TareError, describe_error, writing_to
from tare_model.folders import claim_folder
from tare_model.ownership import filling, make_folder


def test_runs_that_want_one_name_get_a_folder_each_and_leave_no_empty_one(tmp_path):
    wanted = tmp_path / "results/quick"
    with claim_folder(wanted) as first, claim_folder(wanted) as second:
        assert (first.name, second.name) == ("quick", "quick-2")
        (second / "journal.jsonl").touch()
    assert list(wanted.parent.iterdir()) == [second]


def test_under_sudo_only_what_is_new_goes_to_the_user(tmp_path, monkeypatch):
    given = {}
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setattr(os, "lchown", lambda path, *owner: given.update({str(path.relative_to(tmp_path)): owner}))
    make_folder(tmp_path / "old")
    assert given == {}
    monkeypatch.setenv("SUDO_UID", "1000")
    monkeypatch.setenv("SUDO_GID", "100")
    make_folder(tmp_path / "old/results/run")
    with filling(tmp_path):
        (tmp_path / "copied").touch()
    assert given == dict.fromkeys(["old/results", "old/results/run", "copied"], (1000, 100))


@pytest.fixture(autouse=True)
def not_under_sudo(monkeypatch):
    monkeypatch.delenv("SUDO_UID", raising=False)


def test_a_full_disk_is_named_with_its_place():
    with pytest.raises(OSError) as caught, writing_to("results/summary.csv"):
        raise OSError(errno.ENOSPC, "No space left on device")
    assert describe_error(caught.value) == "results/summary.csv: No space left on device"


def test_a_message_keeps_its_lines_and_no_control_code():
    assert str(TareError("row 2:\n  \x1b[2Jbad\x07name")) == "row 2:\n  bad name"
