"""Tables with a column for each platform, hyperfine's exports, and what the gate makes of imported directions."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from test_import import workbook

from tare_analysis.gate.changes import find_changes
from tare_analysis.importer.conversion import convert_table
from tare_analysis.report.page import Page
from tare_analysis.results import load
from tare_analysis.summary import summarise
from tare_analysis.tables import csv_text
from tare_model.errors import TareError, UsageError

TABLES = Path(__file__).with_name("tables")
WIDE, HYPERFINE, OLD, NEW = (
    (TABLES / name).read_text() for name in ("wide.csv", "hyperfine.json", "gate-old.csv", "gate-new.csv")
)
BARE = "native,docker,podman\n41.2,44.0,43\n41.0,44.5,43.2\n"
VALUES = {"native": {1: 41.2, 2: 41.0}, "docker": {1: 44.0, 2: 44.5}, "podman": {1: 43, 2: 43.2}}


@pytest.fixture
def read(tmp_path):
    def import_and_load(content, **options):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        (tmp_path / "journal.jsonl").write_text(convert_table(tmp_path / "table", **options))
        return load(tmp_path)

    return import_and_load


def values_of(results):
    return {platform: values for (platform, _, _), values in results.series.items()}


def warnings_of(results):
    return " ".join(Page(results).warnings)


def with_first_column(*cells):
    return "".join(f"{cell},{line}\n" for cell, line in zip(cells, BARE.splitlines(), strict=True))


@pytest.mark.parametrize(
    ("content", "is_unpaired"),
    [
        (WIDE, False),
        ("Native, against the rest;;\n\n" + WIDE.replace(",", ";").replace(".", ","), False),
        (workbook([["round", "Native", "docker", "podman"], [1, 41.2, 44, 43], [2, 41, 44.5, 43.2]]), False),
        (BARE, True),
        (WIDE.replace("round", "Run"), True),
        (WIDE.replace("round", "Lauf"), True),
        (with_first_column("", 7, 9), True),
        (with_first_column("day", "Monday", "Friday"), True),
    ],
    ids=range(8),
)
def test_a_column_for_each_platform_is_paired_only_by_a_column_of_rounds(read, content, is_unpaired):
    results = read(content)
    assert values_of(results) == VALUES
    assert results.is_unpaired("docker") == ("unpaired (Welch's)" in warnings_of(results)) == is_unpaired


def test_a_wide_table_may_name_its_metrics_and_units_and_leave_cells_empty(read):
    results = read("benchmark,native (ms),box (ms)\nboot,1,2\nstop,5,\nboot,3,4\n")
    assert results.series == {
        ("native", "boot", "value"): {1: 1, 2: 3},
        ("box", "boot", "value"): {1: 2, 2: 4},
        ("native", "stop", "value"): {1: 5},
    }
    assert set(results.samples.better) == {"lower"} and "1 empty cell" in warnings_of(results)


def test_hyperfines_commands_are_platforms_with_welchs_interval(read):
    results = read(HYPERFINE)
    native, docker = (np.log(result["times"]) for result in json.loads(HYPERFINE)["results"])
    row = summarise(results).iloc[1]
    assert (row.platform, row.n, row.unit, row.verdict) == ("docker", 5, "s", "slower")
    assert row.relative == pytest.approx(100 * math.exp(native.mean() - docker.mean()))
    at_the_end = stats.ttest_ind(native - math.log(row.ci_low / 100), docker, equal_var=False)
    assert at_the_end.pvalue == pytest.approx(0.05, rel=1e-4) and "unpaired" in warnings_of(results)


def test_hyperfines_csv_gives_means_against_the_first_command_and_no_interval(read):
    results = read((TABLES / "hyperfine.csv").read_text())
    row = summarise(results).iloc[1]
    assert (row.reference, row.relative) == ("sleep 0.001", pytest.approx(100 * 0.00285698611 / 0.00419981378))
    assert math.isnan(row.ci_low) and "--export-json" in warnings_of(results)


def test_a_flag_says_whether_the_platforms_took_turns(read):
    assert read(OLD, pairing="unpaired").is_unpaired("docker")
    assert not read(BARE, pairing="paired").is_unpaired("docker")
    with pytest.raises(TareError, match="cannot be paired"):
        read(HYPERFINE, pairing="paired")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (WIDE.replace("44.5", "n/a"), "row 3, 'docker': the value is missing"),
        (WIDE.replace("44.5", "44,5"), "row 3 has more cells"),
        (WIDE.replace("podman", "Docker"), "two columns called docker"),
        (WIDE.replace("native", "bare"), "only bare, docker, podman.*--baseline"),
        (OLD.replace("metric", "what"), "no column metric"),
        (OLD.partition("\n")[2], "no column platform"),
        (HYPERFINE.replace('"exit_codes": [\n        0', '"exit_codes": [null'), "'native' failed"),
        (HYPERFINE.replace("0.011620909,\n        0.0113", "0.0, 0.0113"), "too fast to time"),
        (HYPERFINE.replace('"docker"', '"native"'), "--command-name"),
        (HYPERFINE[:300], "cut short"),
        ('{"jobs": []}', "not that of hyperfine"),
        ((TABLES / "hyperfine-markdown.txt").read_text(), "--export-json"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_fault_is_named(read, content, said):
    with pytest.raises(TareError, match=said):
        read(content)


def test_the_gate_refuses_a_guessed_direction_and_judges_a_given_one(read):
    with pytest.raises(UsageError, match=r"build time on docker.*--better"):
        find_changes([(read(OLD), read(NEW))], 3)
    for options in ({"better": "lower"}, {"unit": "s"}):
        (change,) = find_changes([(read(OLD, **options), read(NEW, **options))], 3)
        assert (change.outcome, change.interval.relative) == ("regressed", pytest.approx(50))


@pytest.mark.parametrize(
    ("metric", "unit", "is_guessed"),
    [("read", "MiB/s", False), ("rate", "1/s", False), ("errors", "1/s", True), ("memory", "MiB", True)],
)
def test_only_a_unit_of_time_or_throughput_gives_a_direction(read, metric, unit, is_guessed):
    assert bool(read(OLD.replace("time", metric), unit=unit).header.imported.guessed) == is_guessed


def test_the_flag_settles_only_guesses_and_is_never_ignored(read):
    mixed = read("metric,unit,native,box\nboot,s,1,2\nscore,,1,2\n", better="higher")
    assert dict(zip(mixed.samples.metric, mixed.samples.better, strict=True)) == {"boot": "lower", "score": "higher"}
    with pytest.raises(TareError, match="go against --better higher"):
        read(OLD, unit="s", better="higher")


def test_the_report_takes_a_metric_called_time_for_a_cost_and_says_so(read):
    results = read(NEW)
    assert summarise(results).relative[1] < 50 and "lower is taken as better for build time" in warnings_of(results)


def test_a_second_import_of_tares_own_samples_keeps_what_was_guessed_and_unpaired(read):
    again = read(csv_text(read(BARE).samples))
    assert again.is_unpaired("docker") and again.header.imported.guessed == {"table": ["value"]}
