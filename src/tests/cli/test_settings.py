import re
from pathlib import Path

import pytest

from tare_cli.appliance.config import Config, read_config
from tare_cli.appliance.numbered_runs import next_folder
from tare_cli.arguments import read_flags
from tare_cli.main import parse_arguments
from tare_model.errors import UsageError
from tare_model.settings import SETTINGS

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + "A" * 43 + " a comment"
SHIPPED = Path(__file__).parents[3] / "hosts/image/tare.toml"


@pytest.fixture
def read(tmp_path):
    def write_and_read(text, encoding="utf-8"):
        (tmp_path / "tare.toml").write_bytes(text.encode(encoding))
        return read_config(tmp_path / "tare.toml")

    return write_and_read


def test_the_shipped_file_and_no_file_both_run_the_quick_study_at_boot(read, tmp_path):
    assert read_config(tmp_path / "absent") == read(SHIPPED.read_text()) == Config(tmp_path / "results")


def test_the_shipped_files_examples_work_when_uncommented(read):
    text = re.sub(r"^# (?!ssh_key)(\w+ = )", r"\1", SHIPPED.read_text(), flags=re.MULTILINE)
    assert read(text).flags[1:] == ["--benchmarks=sysbench-cpu,bonnie++", "--scale=paper", "--rounds=10"]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
def test_any_editor_may_have_saved_it(read, encoding, newline):
    found = read(newline.join(['study = "storage"', "guest_cpus = 2", f'ssh_key = "{KEY}"']), encoding)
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


# By key: a value in TOML, and the value that its flag then has.
VALUES = {
    "platforms": ('["docker", "kvm:cpus=2"]', ["docker", "kvm:cpus=2"]),
    "benchmarks": ('["bonnie++"]', ["bonnie++"]),
    "scale": ('"paper"', "paper"),
    "rounds": ("3", 3),
    "precision": ("1.5", 1.5),
    "budget": ('"30m"', 1800),
    "seed": ("0", 0),
    "timeout": ("90", 90),
    "name": ('"Pi 4, with a fan"', "Pi 4, with a fan"),
    "reference": ('"docker"', "docker"),
    "scratch": ('"/mnt/ssd"', Path("/mnt/ssd")),
    "guest_cpus": ("2", 2),
    "guest_memory": ("512", 512),
    "dom0_cpus": ("1", 1),
    "partition": ('"/dev/sdz1"', "/dev/sdz1"),
    "kubeconfig": ('"/boot/kube"', "/boot/kube"),
    "context": ('"tare"', "tare"),
    "tune": ("true", True),
    "tune_except": ('["smt", "swap"]', ["smt", "swap"]),
    "cool_down": ("55", 55),
    "cool_limit": ('"2m"', 120),
    "neighbour": ('"disk"', ["disk"]),
}


@pytest.mark.parametrize("key", VALUES)
def test_a_key_reaches_the_flag_of_the_same_name(read, key):
    text, value = VALUES[key]
    flags = read_flags(parse_arguments(["run", *read(f"{key} = {text}").flags]))
    assert getattr(flags, key) == value


@pytest.mark.parametrize("setting", SETTINGS, ids=lambda setting: setting.name)
def test_the_keys_are_the_settings_that_have_a_toml_type(read, setting):
    with pytest.raises(UsageError, match=f"{setting.name} must be" if setting.toml else "unknown key"):
        read(f"{setting.name} = 1979-05-27")
