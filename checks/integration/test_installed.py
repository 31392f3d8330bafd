"""The package that pip installs, with the newest libraries, away from the checkout."""

import json
import os
import re
import shutil
import tomllib
import zipfile

import journals
import pytest

from harness import CHECKOUT, call, copy_checkout, journal, needs_root, slow, table, tare
from tare_runner.parsers import parser_files

NEW_ENOUGH = "import sys, ensurepip; sys.exit(sys.version_info < (3, 11))"


def pythons():
    """The machine's own. The pinned one has no pip."""
    folders = [folder for folder in os.get_exec_path() if not folder.startswith("/nix/store")]
    found = filter(None, (shutil.which("python3", path=folder) for folder in folders))
    return (one for one in found if not call(one, "-c", NEW_ENOUGH, status=None).returncode)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Holds `venv`, and `wheel` as pip builds it from a Git URL."""
    folder = tmp_path_factory.mktemp("pip")
    if not (python := next(pythons(), None)) or not shutil.which("git"):
        pytest.skip("needs git, and a Python 3.11 or later with venv")
    call(python, "-m", "venv", folder / "venv")
    pip = [folder / "venv/bin/pip", "--quiet", "--retries=1"]
    if call(*pip, "download", "--no-deps", "--dest", folder, "hatchling", status=None).returncode:
        pytest.skip("pip reaches no package index")
    source = copy_checkout(folder / "source")
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.org commit -qnm copy"):
        call("git", *command.split(), cwd=source)
    call(*pip, "wheel", "--no-deps", "--wheel-dir", folder / "wheel", f"git+{source.as_uri()}")
    (source / ".git").rename(folder / "source.git")
    shutil.rmtree(source)
    call(*pip, "install", "--no-compile", *(folder / "wheel").iterdir())
    return folder


def installed(home, *arguments, program="tare", **options):
    alone = ["env", "-i", f"HOME={home}", "PYTHONWARNINGS=error::FutureWarning", home / "venv/bin" / program]
    return call(*alone, *arguments, cwd=home, **options)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured") / "run"
    # Ping's rounded values can tie, and then want no more rounds. Those of startup do not.
    options = ["--benchmarks=ping,startup", "--platforms=native:control", "--rounds=2"]
    tare("run", *options, "--precision=0.001%", "--budget=0.1s", "--out", folder)
    spent = sum(entry["seconds"] for kind in ("launch", "sample", "stop") for entry in journal(folder, kind))
    tare("resume", folder, f"--budget={2.2 * spent:.1f}")
    return folder


def test_precision_adds_rounds_until_the_budget_is_spent(measured):
    (rounds,) = {int(row["n"]) for row in table(measured / "summary.csv") if row["benchmark"] == "startup"}
    assert rounds == 2 + len(journal(measured, "extension")) > 2
    assert re.search("was not reached for [^.]*startup", (measured / "report.html").read_text())


def test_a_real_run_has_raw_latencies_and_readings_of_the_platform(measured):
    pings = [sample for sample in journal(measured, "sample") if sample["benchmark"] == "ping"]
    assert len(pings) >= 4
    for sample in pings:
        assert sum(count for _, count in sample["distributions"]["rtt_avg"]) == 30
        series = sample["usage"]["series"]
        assert 0 < max(series["platform_memory"]) < min(series["host_memory"])


def test_the_same_folder_gives_the_same_bytes(measured, tmp_path):
    tare("report", measured, "--out", tmp_path, env={"TZ": "Asia/Tokyo", "LC_ALL": "C"})
    again = files(tmp_path)
    assert {".html", ".svg", ".pdf", ".md", ".tex", ".csv"} == {path.suffix for path in again}
    assert again.items() < files(measured).items()


@slow
def test_the_wheel_has_every_parser_and_no_tests_among_its_modules(home):
    names = [name for name in zipfile.ZipFile(next((home / "wheel").iterdir())).namelist() if ".data/" not in name]
    wanted = {f"tare_cli/benchmarks/{path.parent.name}/{path.name}" for path in parser_files().values()}
    assert wanted and wanted <= set(names) and not [name for name in names if "/test" in name or ".nix" in name]
    assert (
        json.loads(installed(home, "parse", "ping", CHECKOUT / "benchmarks/ping/samples/quiet.txt").stdout)["rtt_avg"]
        == 0.05
    )


@slow
def test_the_wheel_reports_imports_compares_and_loads(home, measured):
    installed(home, "report", measured, "--out", "again")
    assert (home / "again/tables/matrix.md").read_text() == (measured / "tables/matrix.md").read_text()
    assert (home / "again/figures/latency-ping-rtt-avg.pdf").read_bytes().startswith(b"%PDF")
    write = f"import tare; tare.load('{measured}').to_excel('table.xlsx', index=False)"
    installed(home, "-c", write, program="python")
    installed(home, "import", "table.xlsx", "--out", "imported")
    for back, row in zip(table(home / "imported/samples.csv"), table(measured / "samples.csv"), strict=True):
        # A workbook is written with 16 digits.
        assert float(back.pop("value")) == pytest.approx(float(row.pop("value")), rel=1e-14, abs=0)
        assert back == row
    assert "no regression" in installed(home, "compare", measured, "imported", "--max-loss=3", "--absolute").stdout


@slow
def test_the_wheel_suggests_commands_that_work_without_a_checkout(home):
    journals.save(home / "slower", journals.run({"native": 100, "docker": 70}, engines={"docker": {}}))
    said = installed(home, "report", "slower").stdout
    assert f"{home}/venv/bin/tare explain " in said and "./tare" not in said


@slow
def test_the_wheel_finds_a_step_in_a_history(home):
    for day in range(1, 9):
        levels = {"native": 100, "box": 98 if day < 5 else 70}
        journals.save(home / f"nightly/day-{day}", journals.run(levels, seed=day))
    installed(home, "history", "nightly", "--out", "history")
    assert [(row["run"], round(float(row["change"]))) for row in table(home / "history/changes.csv")] == [
        ("day-5", -29)
    ]
    assert "<svg" in (home / "history/history.html").read_text()


def test_the_wheel_is_to_hold_every_folder_of_the_flake():
    if not (CHECKOUT / ".git").exists():
        pytest.skip("only Git knows which files are Tare's")
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    tracked = {path.partition("/")[0] for path in call("git", "ls-files", cwd=CHECKOUT).stdout.splitlines()}
    assert wheel["shared-data"] == {name: f"share/tare/{name}" for name in tracked}


@slow
@needs_root
def test_the_wheel_measures_and_builds_away_from_any_checkout(home):
    def set_up(*arguments):
        return call(home / "venv/bin/tare", *arguments, cwd=home, env={"TARE_CHECKOUT": ""})

    set_up("run", "--benchmarks=sysbench-cpu", "--platforms=podman", "--scale=smoke", "--rounds=1")
    (folder,) = (home / "results").iterdir()
    assert [row["platform"] for row in table(folder / "summary.csv")] == ["native", "podman"]
    assert set_up("list", "--json").stdout == tare("list", "--json").stdout
    assert json.loads(set_up("doctor", "--json").stdout)
    set_up("nix", "build", ".#tools.shellcheck")
    assert (home / "result/bin/shellcheck").exists()
    assert "Known: quick" in call(home / "venv/bin/tare", "check", "no-part", cwd=home, status=2).stderr


@slow
@needs_root
def test_a_run_records_the_commit_that_pip_installed_from_a_git_url(home, tmp_path):
    url = f"git+{(home / 'source.git').as_uri()}"
    call(home / "venv/bin/pip", "--quiet", "install", "--force-reinstall", "--no-deps", url)
    options = ["--benchmarks=sysbench-cpu", "--platforms=native", "--scale=smoke", "--rounds=1", "--out=out"]
    call(home / "venv/bin/tare", "run", *options, cwd=tmp_path)
    commit = call("git", "rev-parse", "--short=12", "HEAD", cwd=home / "source.git").stdout.strip()
    assert journal(tmp_path / "out", "run")[0]["revision"] == commit
