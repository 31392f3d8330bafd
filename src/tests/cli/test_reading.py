import csv
import io
import json
import re
import shutil
import statistics
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import tare
from tare_cli.main import main

CAPTURED = Path(__file__).parents[3] / "analysis/tests/format-1/journal.txt"
NASTY = "=<script>x</script>|\\input{a}$_%&#"


@pytest.fixture
def call(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("MPLCONFIGDIR", "")

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["tare", *arguments])
        assert main() == status
        return "".join(capsys.readouterr())

    return run


@pytest.fixture
def imported(call):
    def make(name, ratios, platform="box", benchmark="work"):
        with open(f"{name}.csv", "w", newline="") as file:
            table = csv.writer(file)
            table.writerow(["host", "platform", "benchmark", "metric", "unit", "round", "value"])
            table.writerows(
                [
                    host,
                    own,
                    benchmark,
                    "rate",
                    "1/s",
                    number,
                    (100 + number) * level + (own == "native") * (number % 2) / 9,
                ]
                for host, ratio in ratios.items()
                for own, level in (("native", 1), (platform, ratio))
                for number in range(1, 6)
            )
        return call("import", f"{name}.csv", "--out", name)

    return make


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_hosts_are_shown_side_by_side_and_never_pooled(imported, tmp_path):
    imported("two", {"pi": 0.5, "pc": 0.9})
    summary = tare.summary("two").query("platform == 'box'")
    assert dict(zip(summary.host, summary.relative.round(), strict=True)) == {"pi": 50, "pc": 90}
    assert list(summary.n) == [5, 5] and len(tare.load("two")) == 20 and tare.problems("two").empty
    assert (tmp_path / "two/summary.csv").read_text().count("\n") == 5
    assert {"figures/pi/relative-work.pdf", "tables/pc/matrix.tex", "tables/side-by-side.md"} <= files(
        tmp_path / "two"
    ).keys()


def test_several_folders_get_a_report_each_and_one_side_by_side(imported, call, tmp_path):
    imported("a", {"pc": 0.5})
    imported("b", {"pc": 0.9})
    call("report", "a", "b", "--out", "both")
    assert re.search(r"a +\| +2\.00.*\n.*b +\| +\+11%", (tmp_path / "both/tables/side-by-side.md").read_text())
    assert files(tmp_path / "both/a").items() < files(tmp_path / "a").items()
    before = files(tmp_path / "a")
    assert "never overwritten" in call("report", "a", "b", "--out", "a", status=2)
    assert files(tmp_path / "a") == before


def test_a_users_text_stays_text_and_survives_a_round_trip(imported, call, tmp_path):
    imported("odd", {"pc": 0.5}, NASTY, "../../" + NASTY)
    found = {name: data.decode() for name, data in files(tmp_path / "odd").items() if not name.endswith(".pdf")}
    assert all("<script>" not in text for name, text in found.items() if not name.endswith((".csv", ".jsonl")))
    assert r"\textbackslash{}input\{a\}\$\_\%\&\#" in found["tables/matrix.tex"]
    assert f",'{NASTY}," in found["summary.csv"] and f",{NASTY}," not in found["samples.csv"]
    figures = [text for name, text in found.items() if name.endswith(".svg")]
    assert [NASTY[:16] in "".join(ElementTree.fromstring(figure).itertext()) for figure in figures] == [True] * 2
    call("import", "odd/samples.csv", "--out", "again")
    assert tare.load("again").equals(tare.load("odd")) and NASTY in set(tare.load("odd").platform)


def test_compare_exits_with_1_only_on_a_regression(imported, call):
    for name, ratio in (("old", 0.8), ("same", 0.79), ("worse", 0.7)):
        imported(name, {"pc": ratio})
    assert "no regression" in call("compare", "old", "same", "--max-loss", "3")
    assert "| +14% |" in " ".join(call("compare", "old", "worse", "--max-loss", "3%", status=1).split())
    call("compare", "old", "worse", "--max-loss", "15")
    assert "not a result folder" in call("compare", "old", "nowhere", "--max-loss", "3", status=2)


def test_a_failed_import_leaves_nothing_and_a_folder_is_never_overwritten(imported, call, tmp_path):
    imported("good", {"pc": 0.5})
    (tmp_path / "bad.csv").write_text("platform,benchmark,metric,round,value\nnative,a,b,1,x\n")
    assert "row 2" in call("import", "bad.csv", "--out", "bad", status=1) and not (tmp_path / "bad").exists()
    assert "never overwritten" in call("import", "good.csv", "--out", "good", status=2)
    assert "no run to resume" in call("resume", "good", status=2)


@pytest.mark.parametrize("flag", ["--precision=0", "--precision=x%", "--precision=nan", "--budget=0s", "--budget=soon"])
def test_a_bad_precision_or_budget_is_wrong_usage(call, capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        call("run", flag)
    assert f"argument {flag.partition('=')[0]}: " in capsys.readouterr().err


@pytest.fixture
def captured(call, tmp_path):
    """A real run at smoke scale, whose benchmark is a stand-in and whose nspawn is emulated."""
    first, *rest = CAPTURED.read_text().splitlines()
    header = json.loads(first)
    bonnie = header["manifest"]["benchmarks"]["bonnie++"]
    bonnie["standIn"], bonnie["scales"]["smoke"] = "Relic", bonnie["scales"]["quick"]
    header["manifest"]["engines"]["nspawn"]["emulated"] = True
    header["request"]["scale"] = "smoke"
    (tmp_path / "run").mkdir()
    (tmp_path / "run/journal.jsonl").write_text("\n".join([json.dumps(header), *rest, ""]))
    call("report", "run")
    return tmp_path / "run"


def test_a_report_takes_any_platform_as_its_reference_and_any_title(captured, call):
    printed = call("report", "run", "--reference", "docker", "--name", "Podman <or> Docker", "--out", "other")
    assert "Podman <or> Docker. " in printed and "Cost against docker" in printed
    page = (captured.parent / "other/report.html").read_text()
    assert "<title>Tare: Podman &lt;or&gt; Docker</title>" in page and "Cost against docker" in page
    with open("other/summary.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["metric"] == "seq_create"]
    assert {row["reference"] for row in rows} == {"docker"}
    values = tare.load("run").query("metric == 'seq_create'").pivot(index="round", columns="platform", values="value")
    for row in rows:
        paired = statistics.geometric_mean(values[row["platform"]] / values["docker"])
        assert float(row["relative"]) == pytest.approx(100 * paired)
    assert [row["platform"] for row in rows if row["verdict"] == "baseline"] == ["docker"]
    assert "docker" in call("report", "run", "--reference", "dokcer", status=2)


def test_an_import_with_another_baseline_keeps_true_labels(captured, call):
    printed = call("import", "run/samples.csv", "--baseline", "docker", "--out", "again")
    assert "Cost against docker" in printed
    verdicts = tare.summary("again").query("metric == 'seq_create'").set_index("platform").verdict
    assert (verdicts["docker"], verdicts["native"], verdicts["nspawn"]) == ("baseline", "faster", "emulated")
    for name in ("tables/matrix.md", "tables/overview.tex", "figures/overview.svg", "figures/relative-bonnie++.svg"):
        text = " ".join(re.sub("<[^>]*>", " ", (captured.parent / "again" / name).read_text()).split())
        assert "smoke scale" in text and "stand-in for Relic" in text and "performance: nspawn" in text


def test_a_copy_of_samples_csv_says_that_its_labels_are_lost(captured, call):
    shutil.copy("run/samples.csv", "copy.csv")
    assert "do not tell smoke scale" in call("import", "copy.csv", "--out", "again")


def test_the_flags_of_compare_reach_the_gate(imported, call):
    for name, ratio in (("old", 0.8), ("edge", 0.776), ("worse", 0.7)):
        imported(name, {"pc": ratio})
    document = json.loads(call("compare", "old", "worse", "--max-loss", "3", "--json", "--only", "box", status=1))
    assert [(change["platform"], round(change["change"], 1)) for change in document["changes"]] == [("box", -12.5)]
    assert "matches no figure" in call("compare", "old", "worse", "--max-loss", "3", "--only", "vm", status=2)
    assert "improved" in call("compare", "old", "worse", "--max-loss", "3", "--reference", "box")
    call("compare", "old", "edge", "--max-loss", "3")
    assert "not shown to hold" in call("compare", "old", "edge", "--max-loss", "3", "--require-held", status=1)


def test_a_locale_that_knows_only_ascii_still_gets_the_answer(call, monkeypatch):
    Path("times.csv").write_text("native (us),box (us)\n40,80\n41,83\n42,81\n")
    monkeypatch.setattr(sys, "stdout", output := io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    call("import", "times.csv", "--out", "times")
    assert "native 41 µs" in output.buffer.getvalue().decode()
