"""A result folder of format 1, captured from a real run. Every later Tare must open it whole."""

import shutil
from pathlib import Path

import pandas as pd

from tare_analysis.report.write import html
from tare_analysis.results import load
from tare_analysis.summary import summarise

CAPTURED = Path(__file__).with_name("format-1")


def test_it_gives_the_summary_that_it_gave_when_it_was_written(tmp_path):
    shutil.copy(CAPTURED / "journal.txt", tmp_path / "journal.jsonl")
    results, then = load(tmp_path), pd.read_csv(CAPTURED / "summary.txt")
    pd.testing.assert_frame_equal(summarise(results)[then.columns], then)
    assert len(results.samples) == 48 and "podman:volume" in html(results, summarise(results))
