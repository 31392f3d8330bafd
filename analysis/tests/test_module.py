"""The module `tare` gives the tables that a report writes."""

import pandas as pd
import pytest
from journals import run, save
from test_claims import SIZE, paper
from test_explanation import BOTH, ROOF, WALL, explained
from varied import varied

import tare
from tare_analysis.results import load_against
from tare_cli.publish import publish

LEVELS = {"native": 100, "box": 50}


def assert_same(table, path):
    pd.testing.assert_frame_equal(table.replace("", float("nan")), pd.read_csv(path), check_dtype=False)


@pytest.fixture(autouse=True)
def restored_environment(monkeypatch):
    monkeypatch.setenv("MPLCONFIGDIR", "")


@pytest.mark.parametrize("name", ["box", "=box"])
def test_the_summary_has_the_reference_of_the_last_report_unless_one_is_named(tmp_path, name):
    folder = save(tmp_path, run({"native": 100, name: 50}, noise=0))
    assert list(tare.summary(folder).relative) == pytest.approx([100, 50])
    assert list(tare.summary(folder, reference=name).relative) == pytest.approx([200, 100])
    publish(load_against(folder, name), folder)
    assert list(tare.summary(folder).relative) == pytest.approx([200, 100])
    assert list(tare.summary(folder, reference="native").relative) == pytest.approx([100, 50])
    with pytest.raises(tare.TareError, match="unknown reference 'vm'"):
        tare.summary(folder, reference="vm")


def test_an_explanation_has_its_causes_and_its_variants(tmp_path):
    folder = save(tmp_path, explained(LEVELS | {WALL: 100, ROOF: 50, BOTH: 100}))
    publish(load_against(folder, "box"), folder)
    for name, read in {"causes": tare.causes, "samples": tare.load, "summary": tare.summary}.items():
        assert_same(read(folder), folder / f"{name}.csv")
    assert dict(tare.causes(folder)[["mechanism", "verdict"]].to_numpy()) == {"wall": "cause", "roof": "no cause"}
    assert WALL in set(tare.load(folder).platform)


def test_a_papers_study_has_its_claims(tmp_path):
    folder = save(tmp_path, run({"native": 100, "box": 65}, paper=paper(SIZE)))
    publish(load_against(folder, None), folder)
    assert_same(tare.claims(folder), folder / "claims.csv")
    assert list(tare.claims(folder).verdict) == ["reproduced"]


def test_any_other_run_has_the_columns_of_both_and_no_rows(tmp_path):
    folder = save(tmp_path, run(LEVELS))
    assert [(len(read(folder)), "verdict" in read(folder)) for read in (tare.causes, tare.claims)] == [(0, True)] * 2


def test_a_sweep_of_two_versions_has_its_cases_and_curves_against_any_reference(tmp_path):
    levels = {f"native/{label}/n={n}": n * factor for label, factor in (("old", 1), ("new", 2)) for n in (1, 3)}
    folder = save(tmp_path, varied(levels, 0))
    cases = tare.cases(folder)
    assert list(cases) == ["case", "platform", "reference", "workload", "neighbour", "n"]
    assert list(cases.iloc[3]) == ["native/new/n=3", "native", "native/old/n=3", "new", "", "3"]
    assert list(tare.curves(folder).relative) == pytest.approx([100, 100, 50, 50])
    assert list(tare.curves(folder, "n=1").relative) == pytest.approx([100, 100 / 3, 100, 100 / 3])
    assert set(tare.cases(folder, "native/new/n=3").reference) == {"native/new/n=3"}
    publish(load_against(folder, "new"), folder)
    assert list(tare.curves(folder).relative) == pytest.approx([200, 200, 100, 100])
    assert_same(tare.curves(folder).astype({"value": int}), folder / "curves.csv")


def test_causes_and_claims_are_the_same_against_any_reference_that_the_run_has(tmp_path):
    explanation = save(tmp_path / "a", explained(LEVELS | {WALL: 100, ROOF: 50, BOTH: 100}))
    study = save(tmp_path / "b", run({"native": 100, "box": 65}, paper=paper(SIZE)))
    for read, folder in ((tare.causes, explanation), (tare.claims, study)):
        assert len(read(folder)) and read(folder, reference="box").equals(read(folder))
        with pytest.raises(tare.TareError, match="vm"):
            read(folder, reference="vm")
