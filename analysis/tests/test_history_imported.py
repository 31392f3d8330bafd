"""`tare history` on imported tables that each hold one value."""

import csv
from argparse import Namespace
from pathlib import Path

import pytest

from tare_analysis.history.order import order_names
from tare_analysis.importer.conversion import convert_table
from tare_cli.commands import history

HISTORIES = Path(__file__).with_name("histories")


def import_values(parent, values):
    for number, value in enumerate(values, 1):
        (folder := parent / f"run-{number}").mkdir(parents=True)
        # A copy of a journal is left out, and the name of the table tells equal values apart.
        (table := folder / f"{number}.csv").write_text(f"platform,benchmark,metric,round,value\nnative,b,m,1,{value}")
        (folder / "journal.jsonl").write_text(convert_table(table))
    return parent


def follow(paths, out):
    """Return the change at each run, and then the distance of each stray run."""
    history.run(Namespace(folders=paths, out=out, absolute=True, reference=None))
    tables = (csv.DictReader((out / name).read_text().splitlines()) for name in ("changes.csv", "strays.csv"))
    return [{int(row["run"].removeprefix("run-")): float(row["change"]) for row in rows} for rows in tables]


def test_a_step_among_eight_bad_runs_is_found_and_the_bad_runs_are_named(tmp_path, capsys):
    runs = import_values(tmp_path / "runs", (HISTORIES / "step-among-bad-runs.txt").read_text().split())
    changes, strays = follow([runs], tmp_path)
    assert changes == {41: pytest.approx(-10, abs=0.2)}
    assert strays == dict.fromkeys([6, 14, 23, 32, 48, 57, 65, 74], pytest.approx(-45, abs=0.5))
    said = "8 single runs far off the level: run-6 (45% lower)"
    assert said in capsys.readouterr().out and said in (tmp_path / "history.html").read_text()


def test_all_thirteen_steps_are_found(tmp_path):
    runs = import_values(tmp_path / "runs", (HISTORIES / "thirteen-steps.txt").read_text().split())
    changes, strays = follow([runs], tmp_path)
    assert sorted(changes) == list(range(7, 80, 6)) and changes[79] == pytest.approx(-10, abs=0.3) and not strays


@pytest.mark.parametrize("is_pattern", [False, True], ids=["their folder", "run-*"])
def test_numbered_folders_are_in_the_order_of_their_numbers(tmp_path, is_pattern):
    levels = [100] * 7 + [80] * 6 + [90] * 7
    runs = import_values(tmp_path / "runs", [level + 0.1 * (number % 3) for number, level in enumerate(levels)])
    changes, _ = follow(sorted(runs.iterdir()) if is_pattern else [runs], tmp_path)
    assert changes == {8: pytest.approx(-20, abs=0.2), 14: pytest.approx(12.5, abs=0.2)}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("v1.10 v1.10.1 v1.9", "v1.9 v1.10 v1.10.1"),
        ("10/out 11/out 1/out 2/out", "1/out 2/out 10/out 11/out"),
        ("2026-1-5 2026-10-1 2026-2-11 2026-2-3", "2026-1-5 2026-2-3 2026-2-11 2026-10-1"),
        ("start run-1 run-10 run-2 last", "start run-1 run-2 run-10 last"),
        ("12-30 12-31 01-01", "12-30 12-31 01-01"),
        ("run-3 run-10 run-2", "run-3 run-10 run-2"),
        ("old new", "old new"),
    ],
)
def test_only_the_order_of_the_alphabet_gives_way_to_that_of_the_numbers(given, expected):
    assert order_names(given.split()) == expected.split()
