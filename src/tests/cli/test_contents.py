import os

import pytest

from tare_cli.workload.contents import digest_contents


def check_out(folder):
    (folder / "src").mkdir(parents=True)
    (folder / "src/job.sh").write_text("sleep 0.3")
    (folder / "link").symlink_to("src")
    return folder


def test_times_places_git_and_earlier_results_are_no_change(tmp_path):
    old, new = check_out(tmp_path / "old"), check_out(tmp_path / "new")
    os.utime(new / "src/job.sh", (1, 1))
    os.mkfifo(new / "pipe")
    for name in (".git/index", "src/.git", "results/first/journal.jsonl", "results/first/raw/native.txt"):
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).write_text("x")
    assert digest_contents(old) == digest_contents(new)


@pytest.mark.parametrize(
    "edit",
    [
        lambda folder: (folder / "src/job.sh").write_text("sleep 0.9"),
        lambda folder: (folder / "src/job.sh").chmod(0o755),
        lambda folder: (folder / "src/job.sh").rename(folder / "src/other.sh"),
        lambda folder: (folder / "src/.env").touch(),
        lambda folder: (folder / "src/journal.jsonl").touch(),
        lambda folder: ((folder / "link").unlink(), (folder / "link").symlink_to("nowhere")),
    ],
)
def test_other_bytes_names_links_and_execute_bits_are_a_change(tmp_path, edit):
    before = digest_contents(check_out(tmp_path))
    edit(tmp_path)
    assert digest_contents(tmp_path) != before
