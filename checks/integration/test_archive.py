"""An archive, on a machine with no Nix, no network and no program but a shell."""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import pytest

from harness import CHECKOUT, HOST, LAB, LOCKS, call, journal, needs_root, realise, slow, table, tare

pytestmark = slow
NOBODY = 65534


@pytest.fixture(scope="module")
def packed():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        study = Path(name, "small.toml")
        study.write_text('benchmarks = ["ping"]\nplatforms = ["nspawn"]\nrounds = 1\n')
        tare("archive", study, "--out", Path(name, "small.tar"))
        yield Path(name, "small.tar")


@pytest.fixture
def archive(packed, scratch):
    with tarfile.open(packed) as file:
        file.extractall(scratch)
    yield scratch / "tare-archive"
    call("chmod", "-R", "u+w", scratch)


@needs_root
@pytest.mark.parametrize(("user", "platforms"), [(0, ["nspawn"]), (NOBODY, [])])
def test_an_archive_rebuilds_the_same_bytes_and_runs(archive, user, platforms):
    folder, before = archive.parent, set(os.listdir("/nix"))
    for path in (folder, archive):
        shutil.chown(path, user)
    offline = ["sh", CHECKOUT / "checks/bare-machine.sh", folder, user, "tare-archive/tare"]
    call(*offline, "run", "tare-archive/studies/small.toml", "--out=out")
    measured = {row["platform"] for row in table(folder / "out/samples.csv") if float(row["value"]) > 0}
    assert measured == {"native", *platforms} and (folder / "out/report.html").stat().st_uid == user

    choice = f'{{ benchmarks = [ "ping" ]; platforms = [ {" ".join(map(json.dumps, platforms))} ]; }}'
    manifest = realise(f"{LAB}.hosts.{HOST}.manifest {choice}").stdout.strip()
    assert journal(folder / "out", "run")[0]["manifest"] == json.loads(Path(manifest).read_text())
    closure = call("nix-store", "--query", "--requisites", manifest).stdout.split()
    rebuilt = [f"{archive}/state{path}" for path in closure]
    assert len(closure) > 10 and call("nix-hash", *rebuilt).stdout == call("nix-hash", *closure).stdout
    assert set(os.listdir("/nix")) == before

    said = call(
        *offline, "run", "--benchmarks=sqlite", "--platforms=native", "--rounds=1", "--out=more", status=1
    ).stderr
    assert "this archive lacks" in said


@pytest.mark.parametrize("harm", ["changed", "removed", "unlisted"])
def test_a_damaged_archive_names_the_file(archive, harm):
    pin = next(archive.glob("pins/iputils-ping_*"))
    if harm == "changed":
        pin.write_bytes(pin.read_bytes()[:-1])
    elif harm == "removed":
        pin.unlink()
    else:
        sums = archive / "SHA256SUMS"
        sums.write_text("".join(line for line in sums.read_text().splitlines(True) if pin.name not in line))
    said = call(archive / "tare", "list", status=1).stderr
    assert "the archive is damaged" in said and pin.name in said and not (archive / "state").exists()


def test_an_archive_needs_no_debian_13_file_and_is_never_overwritten(packed):
    newer = json.loads((LOCKS / f"debian-13/{'amd64' if HOST == 'x86' else 'arm64'}.json").read_text())
    with tarfile.open(packed) as file:
        names = {Path(name).name for name in file.getnames()}
    assert Path(newer["busybox-static"]["file"]).name not in names
    assert sum(name.startswith("busybox-static_") for name in names) == 1
    assert "never overwritten" in tare("archive", "--out", packed, status=2).stderr
