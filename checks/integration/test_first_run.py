"""The one real run of `./tare check quick`: from the flags, through Nix and the runner, to the report."""

import os

from harness import table, tare


def test_a_short_run_gives_a_figure_for_each_platform_and_a_report(tmp_path):
    platform = "podman" if os.geteuid() == 0 else "native:control"
    options = ["--benchmarks=sysbench-cpu", f"--platforms={platform}", "--scale=smoke", "--rounds=2"]
    tare("run", *options, "--out", tmp_path)
    summary = table(tmp_path / "summary.csv")
    assert [(row["platform"], row["n"]) for row in summary] == [("native", "2"), (platform, "2")]
    assert all(float(row["mean"]) > 0 for row in summary)
    assert table(tmp_path / "problems.csv") == []
    assert platform in (tmp_path / "report.html").read_text()
