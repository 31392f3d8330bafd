"""The place on the disk that a platform's folder gets."""

import itertools
from pathlib import Path
from types import SimpleNamespace

import pytest

from tare_runner.sandbox.block_groups import PROBE_FILES, TRIES, make_folder_apart


@pytest.mark.parametrize(("used_places", "refused"), [(0, 0), (3, 3), (100, TRIES - 1)])
def test_places_whose_inodes_are_scattered_are_passed_over_and_stay_taken(tmp_path, monkeypatch, used_places, refused):
    files = itertools.count()

    def stat(path):
        # Where files were just deleted, ext4 with no journal gives out only the first of a block's 16 inodes.
        number = next(files)
        return SimpleNamespace(st_ino=number * (16 if number < used_places * PROBE_FILES else 1))

    with monkeypatch.context() as patched:
        patched.setattr(Path, "stat", stat)
        make_folder_apart(tmp_path / "p0")
    assert {path.name for path in tmp_path.iterdir()} == {"p0", *(f"p0-try-{number}" for number in range(refused))}
