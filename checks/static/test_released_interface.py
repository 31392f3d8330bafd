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
from pathlib import Path

import pandas as pd
import pytest

import tare
from tare_cli.main import build_parser, main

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
