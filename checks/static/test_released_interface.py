"""All that the first release offered without Nix is still there. More may be.

The files in release-1/ were captured from that release, or written for it. They are never renewed.
checks/integration/test_released_flake.py has the part that needs Nix.
"""

import functools
import importlib
import inspect
import json
import re
import shlex
import shutil
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest

import tare
from tare_cli.appliance.config import read_config
from tare_cli.main import build_parser, main
from tare_cli.request.study_file import KEYS, merge_with_base
from tare_cli.toml_file import parse_toml
from tare_cli.workload.application import parse_application
from tare_model.study import Study

RELEASE = Path(__file__).with_name("release-1")
FORMAT_1 = Path(__file__).parents[2] / "analysis/tests/format-1"
COLUMNS = json.loads((RELEASE / "columns.json").read_text())
# By module and name, the parameters of a function or a dataclass, or None for anything else.
PYTHON_NAMES = json.loads((RELEASE / "python.json").read_text())


@pytest.fixture
def old_folder(tmp_path):
    shutil.copy(FORMAT_1 / "journal.txt", tmp_path / "journal.jsonl")
    return tmp_path


@pytest.mark.parametrize("line", (RELEASE / "commands.txt").read_text().splitlines())
def test_a_command_line_is_accepted_and_its_flags_are_in_the_help(line, capsys):
    words, parser = shlex.split(line), build_parser()
    args = parser.parse_args(words)
    if "second" in words:
        assert any(list(map(str, value)) == ["first", "second"] for value in vars(args).values() if type(value) is list)
    with pytest.raises(SystemExit, match="0"):
        parser.parse_args([words[0], "--help"])
    assert {word for word in words if word.startswith("--")} <= set(re.findall(r"--[\w-]+", capsys.readouterr().out))


def test_the_version_is_printed(capsys):
    with pytest.raises(SystemExit, match="0"):
        build_parser().parse_args(["--version"])
    assert re.match(r"tare \d+\.\d+", capsys.readouterr().out)


@pytest.mark.parametrize(
    ("module", "name"), [(module, name) for module in PYTHON_NAMES for name in PYTHON_NAMES[module]]
)
def test_a_python_name_takes_the_same_arguments(module, name):
    member = functools.reduce(getattr, name.split("."), importlib.import_module(module))
    assert member is not None
    if (released := PYTHON_NAMES[module][name]) is not None:
        signature = inspect.signature(member)
        assert list(signature.parameters)[: len(released)] == released
        signature.bind(*released)


def test_the_tables_of_a_format_1_folder_begin_with_the_same_columns(old_folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["tare", "report", str(old_folder)])
    assert main() == 0
    readers = {"samples.csv": tare.load, "summary.csv": tare.summary, "problems.csv": tare.problems}
    for name, columns in COLUMNS.items():
        assert list(pd.read_csv(old_folder / name).columns)[: len(columns)] == columns
        assert list(readers[name](old_folder).columns)[: len(columns)] == columns


def test_a_format_1_folder_opens_whole(old_folder):
    released = pd.read_csv(FORMAT_1 / "summary.txt")
    pd.testing.assert_frame_equal(tare.summary(str(old_folder))[released.columns], released)
    assert len(tare.load(old_folder)) == 48 and tare.problems(old_folder).empty


@pytest.mark.parametrize("read", [tare.load, tare.summary, tare.problems])
def test_a_folder_without_results_raises_tare_error(read, tmp_path):
    with pytest.raises(tare.TareError):
        read(tmp_path)


def test_a_parsers_error_is_a_tare_error():
    assert issubclass(importlib.import_module("tare_runner.parsers").ParseError, tare.TareError)


def test_each_key_of_tare_toml_keeps_its_meaning():
    config = read_config(RELEASE / "tare.toml")
    assert (config.study, config.results) == ("storage", RELEASE / "figures")
    assert (config.start_at_boot, config.power_off, config.xen) == (False, True, False)
    assert config.ssh_key.startswith("ssh-ed25519 ")
    flags = """
        --platforms=podman,kvm:partition --benchmarks=fio,ping --scale=smoke --rounds=3 --seed=5 --scratch=/data
        --partition=/dev/sdz1 --kubeconfig=/data/kubeconfig --context=lab --guest-cpus=2 --guest-memory=1024
        --dom0-cpus=1 --tune --tune-except=smt,swap --cool-down=55C --cool-limit=5m --neighbour=cpu
    """
    parser = build_parser()
    assert parser.parse_args(["run", *config.flags]) == parser.parse_args(["run", *flags.split()])


def test_each_key_of_a_study_file_keeps_its_meaning():
    text = (RELEASE / "study.toml").read_text()
    base = Study(benchmarks=["fio"], platforms=[], scale="quick", rounds=1)
    study, expected = merge_with_base(parse_toml(text, KEYS), {"quick": base}), tomllib.loads(text)
    del expected["based_on"]
    assert {key: getattr(study, key) for key in expected} == expected


@pytest.mark.parametrize(
    ("name", "values"),
    [("application.toml", ["'hello'", "/dev/null", "sleep 1000", "Hello"]), ("image.toml", ["app.tar", "Serving"])],
)
def test_each_key_of_an_application_is_read(name, values, tmp_path):
    (tmp_path / "app.tar").touch()
    table = parse_toml((RELEASE / name).read_text(), KEYS)
    workload = repr(parse_application(table["application"], tmp_path))
    assert [value for value in values if value not in workload] == []
