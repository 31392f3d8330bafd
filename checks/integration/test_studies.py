"""The papers' studies, a user's own, and the flake template."""

import json
import re

import pytest

from harness import CHECKOUT, call, journal, table, tare

LISTED = json.loads(tare("list", "--json").stdout)
PAPERS = {name: study for name, study in LISTED["studies"].items() if study["paper"]}


@pytest.mark.parametrize("name", PAPERS)
def test_each_published_figure_has_its_source_and_something_to_stand_beside(name):
    study = PAPERS[name]
    assert study["paper"]["figures"] or study["paper"]["other"]
    for figure in study["paper"]["figures"]:
        assert figure["source"] and figure["hardware"] in study["paper"]["hardware"]
        assert figure["platform"] in study["platforms"] and figure["benchmark"] in study["benchmarks"]
        assert figure["metric"] in LISTED["benchmarks"][figure["benchmark"]]["metrics"]
        assert 0 < figure["low"] <= figure["high"]


@pytest.mark.parametrize("name", PAPERS)
def test_each_claim_is_about_what_the_study_measures(name):
    study = PAPERS[name]
    # A run knows a claim by its text.
    texts = [claim["text"] for claim in study["paper"]["claims"]]
    assert texts and len(set(texts)) == len(texts)
    for claim in study["paper"]["claims"]:
        assert {*claim["of"], *claim["against"]} <= set(study["platforms"]), claim["text"]
        assert claim["source"] and claim["benchmark"] in study["benchmarks"]
        assert set(claim["metrics"]) <= LISTED["benchmarks"][claim["benchmark"]]["metrics"].keys()


def test_a_cell_of_a_published_table_lands_on_its_machine_and_engine():
    figures = {(one["hardware"], one["platform"], one["metric"]): one for one in PAPERS["wen-2023"]["paper"]["figures"]}
    for key, value, source in (
        (("Embedded", "podman", "seq_create"), 62.72, "Table V"),
        (("Desktop", "nspawn", "dhrystones"), 97.10, "Table III"),
        (("Workstation", "kvm:partition", "float_read"), 96.72, "Table IV"),
    ):
        assert (figures[key]["low"], figures[key]["source"]) == (value, source)


@pytest.mark.parametrize("name", PAPERS)
def test_the_page_of_papers_names_each_benchmark_with_the_locked_version(name):
    page = (CHECKOUT / "docs/reference/papers.md").read_text()
    for benchmark in PAPERS[name]["benchmarks"]:
        row = next(line for line in page.splitlines() if line.startswith("|") and f"`{benchmark}`" in line)
        definition = LISTED["benchmarks"][benchmark]
        assert ("| Stand-in |" in row) == bool(definition["standIn"])
        locked = " ".join(definition["versions"].values())
        assert any(version in locked for version in re.findall(r"\d+(?:\.\d+)+|\d{8}", row.split("|")[3])), row


@pytest.mark.parametrize("name", PAPERS)
def test_a_studys_scorecard_has_exactly_its_present_claims(name):
    rows = [list(row.values()) for row in table(CHECKOUT / f"docs/scorecards/{name}.csv")]
    claims = PAPERS[name]["paper"]["claims"]
    for row, claim in zip(rows, claims, strict=True):
        original = LISTED["benchmarks"][claim["benchmark"]]["standIn"]
        label = f" (with a stand-in for {original})" if original else ""
        assert (row[0].removesuffix(label), row[1]) == (claim["text"], claim["published"])
        # A run names the stand-in only of a benchmark that it has.
        assert row[0].endswith(label) or not row[3].strip()


def test_paper_scale_brings_the_papers_rounds_and_parameters(tmp_path):
    options = ["--benchmarks=iperf3-send", "--platforms=native", "--dry-run"]
    assert "rounds: 20. Duration: about 4 min" in tare("run", "lsbs", "--scale=paper", *options).stdout
    assert "rounds: 5. Duration: about 15 min" in tare("run", "wen-2023", "--scale=paper", *options).stdout


def test_a_study_plans_only_what_its_claims_and_its_sweep_need():
    lines = tare("run", "wen-2024", "--dry-run").stdout.splitlines()
    assert "until its claims are decided" in lines[0] and "within a budget of 20 min" in lines[0]
    # A longer pilot, with the sweep in each of its rounds, would leave no time for the claims that stay open.
    assert "rounds: 6, and more" in lines[0]
    assert "dhrystone" in lines[1] and "kernel-build" not in lines[1] and "iperf3" not in lines[1]
    assert "podman" in lines[3] and "partition" not in lines[3] and "kubernetes@" not in lines[3]
    swept = tare("run", "wen-2024", "--platforms=docker", "--benchmarks=driving-stack", "--rounds=2", "--dry-run")
    assert set(re.findall(r"docker/containers=(\d+)", swept.stdout)) == {"1", "5", "10", "17", "26"}


def test_a_study_file_sets_what_runs_and_is_recorded_and_resumed(tmp_path):
    text = (
        'benchmarks = ["dhrystone"]\nplatforms = ["kvm:partition"]\nrounds = 2\n[parameters.dhrystone]\nloops = 1234\n'
    )
    (tmp_path / "mine.toml").write_text(text)
    out = tmp_path / "out"
    # A failed boot test that the machine remembers would be the graver obstacle.
    tare("run", tmp_path / "mine.toml", "--out", out, env={"XDG_STATE_HOME": str(tmp_path)})
    assert journal(out, "run")[0]["request"]["study_file"] == text
    assert {row["remedy"] for row in table(out / "problems.csv")} == {
        "Give --partition an empty one, which it overwrites."
    }

    (tmp_path / "mine.toml").unlink()
    lines = (out / "journal.jsonl").read_text().splitlines(keepends=True)
    (out / "journal.jsonl").write_text(lines[0])
    tare("resume", out)
    assert [one["details"]["proof"].split()[0] for one in journal(out, "sample")] == ["1234", "1234"]


def test_the_template_is_a_flake_that_runs_its_own_benchmark(tmp_path):
    call(CHECKOUT / "tare", "nix", "flake", "init", "--template", CHECKOUT, cwd=tmp_path)
    flake = tmp_path / "flake.nix"
    flake.write_text(flake.read_text().replace("flake:tare", f"path:{CHECKOUT}"))
    arguments = ["run", "mine", "--platforms=native", "--scale=smoke", "--rounds=1", "--out=out"]
    call(CHECKOUT / "tare", "nix", "run", ".", "--", *arguments, cwd=tmp_path)
    assert [row["metric"] for row in table(tmp_path / "out/samples.csv")] == ["calls"]


def test_a_study_file_can_set_the_driving_stacks_load(tmp_path):
    (study := tmp_path / "s.toml").write_text('benchmarks = ["driving-stack"]\n[parameters.driving-stack]\nload = 40\n')
    assert "benchmarks: driving-stack" in tare("run", study, "--dry-run").stdout
