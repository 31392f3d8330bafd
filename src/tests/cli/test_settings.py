import re
from pathlib import Path

import pytest

from tare_cli import settings
from tare_cli.earlier import next_folder
from tare_model.errors import UsageError

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + "A" * 43 + " a comment"
SHIPPED = Path(__file__).parents[2] / "hosts/image/tare.toml"


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "tare.toml").write_bytes(text.encode(encoding))
        return settings.read(tmp_path / "tare.toml")

    return write_and_read


def test_the_shipped_file_and_no_file_both_run_the_quick_study_at_boot(read, tmp_path):
    assert settings.read(tmp_path / "absent") == read(SHIPPED.read_text()) == settings.Settings(tmp_path / "results")


def test_the_shipped_files_examples_work_when_uncommented(read):
    text = re.sub(r"^# (?!ssh_key)(\w+ = )", r"\1", SHIPPED.read_text(), flags=re.MULTILINE)
    assert read(text).flags[1:] == ["--benchmarks=sysbench-cpu,bonnie++", "--scale=paper", "--rounds=10"]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")]
)
def test_any_editor_may_have_saved_it(read, encoding, newline):
    found = read(newline.join(["study =\xa0\u201cstorage\u201d", "guest_cpus = 2", f'ssh_key = "{KEY}"']), encoding)
    assert (found.study, found.flags, found.ssh_key) == ("storage", ["--guest-cpus=2"], KEY)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('studdy = "quick"', "Did you mean 'study'"),
        ('rounds = "3"', "rounds must be a whole number"),
        ('study = ""', "study is empty"),
        ("rounds = true", "rounds must be a whole number"),
        ("platforms = [1]", "platforms must be a list"),
        ("xen = true\ntune = true", "xen cannot go with tune"),
        ("study = quick", "line 1"),
        ('ssh_key = "-----BEGIN OPENSSH PRIVATE KEY-----"', "public key"),
        (f'ssh_key = "{KEY[:40]}"', "public key"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(read, text, said):
    with pytest.raises(UsageError, match=rf"tare\.toml: .*{said}"):
        read(text)


def test_a_new_run_never_takes_an_old_runs_number(tmp_path):
    (tmp_path / "007-quick.log").touch()
    assert next_folder(tmp_path, "storage").name == "008-storage"


def test_a_switch_becomes_a_flag_only_when_it_is_on(read):
    assert read('tune = true\ncool_down = "55C"\nneighbour = "cpu"').flags == [
        "--tune",
        "--cool-down=55C",
        "--neighbour=cpu",
    ]
    assert read("tune = false").flags == []
