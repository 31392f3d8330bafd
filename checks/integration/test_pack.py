"""A packed result is rerun and scored by its own instructions, on a machine with no Nix and no network."""

import re
import shlex
import tarfile

from harness import CHECKOUT, call, needs_root, slow, table, tare

pytestmark = [needs_root, slow]


def test_the_instructions_of_a_pack_rerun_it_and_score_the_rerun(scratch):
    tare("run", "--benchmarks=ping", "--platforms=nspawn", "--rounds=3", "--out", scratch / "first")
    (scratch / "first/.env").write_text("private")
    (scratch / "first/summary.csv").write_text("edited")
    said = tare("pack", scratch / "first", "--out", scratch / "pack.tar", "--author=A group").stderr
    assert "does not name them: .env\n" in said
    with tarfile.open(scratch / "pack.tar") as file:
        file.extractall(scratch)
    packed = scratch / "tare-archive"
    assert not (packed / "result/.env").exists() and len(table(packed / "result/summary.csv")) >= 2
    assert sorted(path.name for path in (packed / "result/raw").iterdir()) == sorted(
        path.name for path in (scratch / "first/raw").iterdir()
    )
    assert '- name: "A group"' in (packed / "CITATION.cff").read_text()

    rerun, score = re.findall(r"^    sudo (.*)", (packed / "CHECKING.md").read_text(), re.MULTILINE)
    offline = ["sh", CHECKOUT / "checks/bare-machine.sh", scratch, 0]
    try:
        call(*offline, *shlex.split(rerun))
        # Whether three rounds decide anything depends on the machine, and so does the exit status.
        scored = call(*offline, *shlex.split(score), status=None)
    finally:
        call("chmod", "-R", "u+w", scratch)
    for folder in (packed / "result", scratch / "rerun"):
        row = next(row for row in table(folder / "summary.csv") if row["platform"] == "nspawn")
        assert row["n"] == "3" and f"{row['verdict']}, {float(row['relative']):.1f}" in scored.stdout, scored.stderr
    assert "nspawn against native: ping" in scored.stdout and "payload" not in scored.stdout
