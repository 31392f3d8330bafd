"""The docs' worked example runs, and their tables of definitions agree with `tare list --json`."""

import json
import shutil

import pytest

from harness import copy_checkout, journal, needs_root, table, tare
from manual_tables import ENGINES_PAGE, render_engines_page
from markdown_pages import DOCS, names_in, rows_under
from tare_cli.request.parameters import settable_parameters
from tare_model.benchmark import Benchmark
from tare_model.serialization import decode_fields
from tare_runner.machine.describe import machine_sizes

SHORT = ["--scale=smoke", "--rounds=1"]


@pytest.fixture(scope="module")
def extended(tmp_path_factory):
    """A checkout with the example copied in, as docs/guides/extending.md says to."""
    checkout = copy_checkout(tmp_path_factory.mktemp("example") / "tare")
    shutil.copytree(DOCS / "examples/containers", checkout / "containers", dirs_exist_ok=True)
    return checkout


@pytest.fixture(scope="module")
def listed():
    return json.loads(tare("list", "--json").stdout)


@needs_root
def test_the_example_engine_is_measured_and_its_parameter_shows_from_inside(extended, tmp_path):
    platforms = ["unshare", "unshare:user", "unshare:userns=on"]
    benchmarks = ["sysbench-cpu", "sysbench-fileio", "ping", "startup"]
    chosen = [f"--platforms={','.join(platforms)}", f"--benchmarks={','.join(benchmarks)}"]
    tare("run", *SHORT, *chosen, "--out", tmp_path, checkout=extended)
    assert table(tmp_path / "problems.csv") == []
    measured = {(row["platform"], row["benchmark"]) for row in table(tmp_path / "samples.csv")}
    assert measured == {(platform, benchmark) for platform in ["native", *platforms] for benchmark in benchmarks}
    seen = {launch["case"]: launch["facts"]["user_namespace"] for launch in journal(tmp_path, "launch")}
    assert [seen[platform] for platform in platforms] == ["no", "yes", "yes"]


@needs_root
def test_the_example_engine_runs_a_users_command_in_its_own_root(extended, tmp_path):
    command = "--command=test -x /usr/bin/gzip && test ! -e /state"
    tare("run", "--rounds=1", "--platforms=unshare", command, "--out", tmp_path, checkout=extended)
    assert {row["platform"] for row in table(tmp_path / "samples.csv")} == {"native", "unshare"}


def test_the_table_of_benchmarks_has_each_with_its_metrics_parameters_and_size(listed):
    rows = [(name, row) for row in rows_under("reference/benchmarks.md", "Benchmarks") for name in names_in(row[0])]
    assert sorted(name for name, _ in rows) == sorted(listed["benchmarks"])
    for name, (title, metrics, *_, parameters) in rows:
        benchmark = listed["benchmarks"][name]
        assert ("†" in title) == benchmark["large"], name
        settable = settable_parameters(decode_fields(Benchmark, benchmark), "paper", machine_sizes())
        assert {"seconds", *names_in(parameters)} == settable.keys(), name
        # An application has dozens of metrics, which its guide describes.
        if not benchmark["application"]:
            assert set(names_in(metrics)) == benchmark["metrics"].keys(), name


def test_the_table_of_stand_ins_has_each(listed):
    documented = {name for row in rows_under("reference/benchmarks.md", "Stand-ins") for name in names_in(row[0])}
    assert documented == {name for name, benchmark in listed["benchmarks"].items() if benchmark["standIn"]}


def test_the_table_of_engines_is_current_and_has_each_with_its_kind_and_parameters(listed):
    advice = "Run `sh checks/figures/run.sh manual_tables`."
    assert ENGINES_PAGE.read_text() == render_engines_page(listed["engines"]), advice
    rows = rows_under("reference/benchmarks.md", "Engines")
    documented = {
        name: (kind, set(names_in(parameters))) for names, kind, parameters in rows for name in names_in(names)
    }
    assert documented == {
        name: (engine["kind"], set(engine["parameters"])) for name, engine in listed["engines"].items()
    }


def test_the_table_of_studies_has_each(listed):
    rows = rows_under("guides/studies.md", "Studies")
    assert sorted(name for row in rows for name in names_in(row[0])) == sorted(listed["studies"])
