"""`tare history` on made-up result folders."""

import csv
import shutil
from pathlib import Path

import journals
import pytest

from tare_cli.main import parse_arguments
from tare_model.errors import UsageError

ENGINES = {"box": {"kind": "container", "versions": {"box": "1"}}, "jar": {"kind": "container"}}


def save_run(folder, day, box=98, native=100, revision="a", **options):
    entries = journals.run({"native": native, "box": box, "jar": native}, noise=0.01, seed=day, **options)
    entries[0] |= {"started": f"2026-01-{day:02}T00:00:00+00:00", "revision": revision}
    return journals.save(folder, entries)


def save_runs(parent, levels):
    return [save_run(parent / f"day-{day}", day, level) for day, level in enumerate(levels, 1)]


@pytest.fixture
def history(tmp_path):
    """Return a function that runs the command, and returns the rows of changes.csv and the page."""

    def run(*arguments):
        args = parse_arguments(["history", *map(str, arguments), "--out", str(tmp_path / "out")])
        assert args.run_command(args) == 0
        header, *rows = csv.reader((tmp_path / "out/changes.csv").read_text().splitlines())
        assert header == ["platform", "benchmark", "metric", "run", "change"]
        return [(*row[:4], float(row[4])) for row in rows], (tmp_path / "out/history.html").read_text()

    return run


def about(percent):
    return pytest.approx(percent, abs=1.5)


def test_steady_runs_have_a_chart_for_each_figure_and_no_change(history, tmp_path):
    rows, page = history(*save_runs(tmp_path, [98] * 20))
    assert rows == [] and page.count("<svg") == 2 and "no change found in 2 figures" in page
    assert page.count(">run, from 2026-01-01 to 2026-01-20<") == 2


def test_a_slide_is_one_change_from_its_first_run(history, tmp_path):
    rows, page = history(*save_runs(tmp_path, [98] * 8 + [98 * (68 / 98) ** (day / 12) for day in range(1, 13)]))
    assert rows == [("box", "work", "rate", "day-9", about(-30.6))] and "% longer</span><small>a slide" in page


def test_a_dip_that_recovers_is_two_steps_whatever_the_order_of_the_folders(history, tmp_path):
    rows, _ = history(*sorted(save_runs(tmp_path, [98] * 7 + [80] * 6 + [98] * 7), reverse=True))
    assert [row[3:] for row in rows] == [("day-8", about(-18.4)), ("day-14", about(22.5))]


def test_a_longer_time_in_the_last_run_is_a_negative_change(history, tmp_path):
    folders = [save_run(tmp_path / f"r{day}", day, 125 if day == 9 else 100, metrics=["time"]) for day in range(1, 10)]
    assert history(*folders)[0] == [("box", "work", "time", "r9", about(-20))]


def test_a_step_names_what_changed_at_that_run_and_can_bear_on_it(history, tmp_path, capsys):
    newer = {name: engine | {"versions": {name: "2"}} for name, engine in ENGINES.items()}
    later = {"box": 90, "engines": newer, "machine": {"kernel": "6.12"}, "revision": "b", "guest_cpus": 2}
    history(
        *(save_run(tmp_path / f"r{day}", day, **(later if day > 5 else {"engines": ENGINES})) for day in range(1, 11))
    )
    assert [line.strip() for line in capsys.readouterr().out.splitlines() if "→" in line] == [
        "kernel: 6.1 → 6.12",
        "box: versions: box 1 → box 2",
        "Tare's revision: a → b",
        "guest cpus: none → 2",
    ]


def test_a_slower_machine_shows_only_in_absolute_values(history, tmp_path):
    folders = [save_run(tmp_path / f"r{day}", day, level, level) for day, level in enumerate([100] * 5 + [50] * 5, 1)]
    assert history(*folders)[0] == []
    assert {row[0] for row in history(*folders, "--absolute")[0]} == {"native", "box", "jar"}


@pytest.mark.parametrize(
    "other",
    [
        {"machine": {"cpu": "Another"}},
        {"machine": {"id": "another"}},
        {"machine": {"emulated": True}},
        {"scale": "paper", "benchmark": {"scales": {"paper": {}}}},
        journals.all_beside("cpu", ["native", "box", "jar"]),
        {"reference": "jar"},
    ],
)
def test_runs_that_measure_another_thing_get_their_own_timeline(history, tmp_path, other):
    later = [save_run(tmp_path / f"other-{day}", day, 60, **other) for day in range(7, 13)]
    rows, page = history(*save_runs(tmp_path, [98] * 6), *later)
    assert rows == [] and page.count("<h2>") == 2


def save_commands(parent, commands):
    """The second command costs a third on the platform, and the first nothing."""
    folders = []
    for day, command in enumerate(commands, 1):
        definition = journals.header([])["manifest"]["benchmarks"]["work"] | {"description": command}
        workloads = {"": {"name": "work", "definition": definition, "command": command}}
        own = {"workloads": workloads, "workload_flags": ["--command", command]}
        folders.append(save_run(parent / f"r{day}", day, 98 if command == commands[0] else 65, **own))
    return folders


def test_commands_that_are_measured_in_turn_are_no_changes_of_one_another(history, tmp_path, capsys):
    rows, _ = history(*save_commands(tmp_path, (["gzip"] * 4 + ["make"] * 4) * 2))
    printed = capsys.readouterr().out
    assert rows == [] and "gzip: 8 runs" in printed and "make: 8 runs" in printed


def test_a_command_that_replaces_another_is_a_step_with_its_cause(history, tmp_path, capsys):
    rows, _ = history(*save_commands(tmp_path, ["make"] * 5 + ["make -j2"] * 5))
    assert [row[3] for row in rows] == ["r6"]
    assert "the workload's command: make → make -j2" in capsys.readouterr().out


def test_a_new_machine_of_one_kind_for_each_run_makes_one_timeline(history, tmp_path):
    folders = [
        save_run(tmp_path / f"r{day}", day, 98 - 20 * (day > 4), machine={"id": str(day)}) for day in range(1, 9)
    ]
    assert [row[3] for row in history(*folders)[0]] == ["r5"]


def test_bad_folders_are_named_and_the_good_ones_are_kept(history, tmp_path, capsys):
    folders = save_runs(tmp_path / "all", [98] * 6 + [70] * 6)
    shutil.copytree(folders[0], tmp_path / "all/twin")
    lines = (folders[2] / "journal.jsonl").read_text().splitlines()
    (folders[2] / "journal.jsonl").write_text("\n".join(["rubbish", *lines[1:]]))
    with (folders[8] / "journal.jsonl").open("a") as journal:
        journal.write("rubbish\n")
    (folders[3] / "journal.jsonl").write_text("\n".join((folders[3] / "journal.jsonl").read_text().split("\n")[:10]))
    rows, page = history(tmp_path / "all", folders[1])
    said = capsys.readouterr().err
    assert [row[3] for row in rows] == ["day-7"] and "11 runs" in page and "rounds so far: day-4" in page
    for text in (said, page):
        assert "day-3 is left out" in text and "damaged at line 1" in text and "a copy of day-1" in text
        assert "day-9: Line" in text


def test_folders_of_one_name_are_told_apart_and_names_stay_text(history, tmp_path):
    folders = [save_run(tmp_path / f"=<b>{day}" / "run", day, 98 - 20 * (day > 4)) for day in range(1, 9)]
    rows, page = history(*folders)
    assert [row[3] for row in rows] == ["'=<b>5/run"] and "=<b>" not in page


def test_imported_tables_keep_their_order_beside_a_folder_of_the_first_release(history, tmp_path):
    (tmp_path / "first").mkdir()
    shutil.copy(Path(__file__).with_name("format-1") / "journal.txt", tmp_path / "first/journal.jsonl")
    folders = []
    for day in range(9, 0, -1):
        entries = journals.run({"native": 100, "box": 98 if day > 4 else 80}, seed=day, scale="quick")
        entries[0] |= {"started": "", "imported": {"file": f"{day}.csv", "sha256": str(day)}}
        folders.append(journals.save(tmp_path / f"t{day}", entries))
    rows, page = history(*folders, tmp_path / "first")
    assert [row[3] for row in rows] == ["t4"] and page.count("<h2>") == 2 and "Nothing that was recorded" in page


def test_what_cannot_give_a_history_is_refused_with_the_cause(history, tmp_path):
    alone = journals.save(tmp_path / "alone", journals.run({"native": 100}))
    (tmp_path / "empty").mkdir()
    for arguments, cause in [
        ([alone, tmp_path / "typo"], "typo is not a result folder"),
        ([tmp_path / "empty"], "none of the folders"),
        ([alone], "use --absolute"),
        ([alone, "--reference=nativ"], "Did you mean 'native'"),
    ]:
        with pytest.raises(UsageError, match=cause):
            history(*arguments)
    assert not (tmp_path / "out").exists()
