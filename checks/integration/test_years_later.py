"""An archive, on another kernel that has no network, no store and no program but a shell, ten years from now."""

import json
import os
from datetime import date
from pathlib import Path

import pytest

from harness import call, journal, slow, table, tare
from user_mode import needs_user_mode_linux, run_in_bare_machine

pytestmark = [*needs_user_mode_linux, slow]
YEAR = date.today().year + 10
# Whetstone is compiled, and a container needs an image with dates in it.
STUDY = 'benchmarks = ["whetstone"]\nplatforms = ["bubblewrap"]\nrounds = 1\n'
SCRIPT = f"""
date -s {YEAR}-12-31
ls /sys/class/net >cards
test ! -e /nix
tar -xf small.tar -C /var/tmp
rm small.tar
archive=/var/tmp/tare-archive
$archive/tare run $archive/studies/small.toml --out=out
$archive/tare nix path-info --all --json >store.json
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("years-later")
    (folder / "small.toml").write_text(STUDY)
    tare("archive", folder / "small.toml", "--out", folder / "small.tar")
    run_in_bare_machine(SCRIPT, folder, timeout=3600)
    return folder


def test_the_study_runs_through_to_a_report(folder: Path) -> None:
    assert journal(folder / "out", "run")[0]["started"].startswith(f"{YEAR}-12-31")
    assert (folder / "cards").read_text() == "lo\n"
    assert {row["platform"] for row in table(folder / "out/samples.csv")} == {"native", "bubblewrap"}
    assert "whetstone" in (folder / "out/report.html").read_text()


def test_what_is_built_there_has_the_bytes_that_it_has_here(folder: Path) -> None:
    built = [item for item in json.loads((folder / "store.json").read_text()) if "deriver" in item]
    shared = [item for item in built if os.path.exists(item["deriver"])]
    # The script that starts the command names the source, and an archive leaves a checkout's results out of that.
    assert {name_of(item) for item in built if item not in shared} <= {"tare"}
    assert {name_of(item) for item in shared} > {"whetstone", "python-amd64", "oci-payload.tar", "manifest.json"}
    call("nix-store", "--realise", *(item["deriver"] for item in shared))
    paths = [item["path"] for item in shared]
    here = dict(zip(paths, tare("nix", "hash", "path", *paths).stdout.split(), strict=True))
    assert {item["path"]: item["narHash"] for item in shared} == here


def name_of(item: dict[str, str]) -> str:
    return item["path"].partition("-")[2]
