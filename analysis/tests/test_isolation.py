"""The table of isolation, the remedies that are offered, and doubts about a neighbour of the user's."""

import re

import pytest
from journals import fail, page, run

from tare_analysis.report.terminal import format_answer
from tare_analysis.report.write import render
from tare_model.neighbour_remedies import find_costs, list_limits


def case(name, reference=None):
    platform, *rest = name.split("/")
    neighbour = next((part.removeprefix("beside=") for part in rest if "beside=" in part), "")
    return {"name": name, "platform": platform, "reference": reference or platform, "neighbour": neighbour}


def beside(levels, cpus=1, repeats=0, **options):
    def work(name, _):
        return (
            {"neighbour": {"rate": cpus, "unit": "CPUs", "cpus": cpus, "repeats": repeats}, "seconds": 1}
            if "=" in name
            else {}
        )

    return run(levels, more=work, **{"cases": list(map(case, levels)), "metrics": ["time"]} | options)


def with_second_benchmark(entries):
    header = entries[0]
    header["manifest"]["benchmarks"]["other"] = header["manifest"]["benchmarks"]["work"]
    header["request"]["benchmarks"].append("other")
    return [
        *entries[:-1],
        *(each | {"benchmark": "other"} for each in entries if each["type"] == "sample"),
        entries[-1],
    ]


def test_each_platform_has_a_row_with_its_costs_against_itself_alone():
    levels = {"native": 1, "native/beside=cpu": 2, "native/beside=disk": 1}
    levels |= {"box": 4, "box/beside=cpu": 12, "box/beside=disk": 5}
    shown = page(with_second_benchmark(fail(beside(levels, noise=1e-5), "box/beside=disk", [1])))
    table = shown.screen.isolation.tabulate(with_intervals=False)
    assert table.headings[3:] == ["cpu", "disk"] and len(table.rows) == 4
    assert table.rows[:2] == [
        ["work: time", "native", "1 s", "2.00\N{MULTIPLICATION SIGN}", "+0.0%"],
        ["work: time", "box", "4 s", "3.00\N{MULTIPLICATION SIGN}", "+25%!"],
    ]
    assert "6 of the 8 figures" in shown.answer and "box takes 3.00" in shown.answer
    assert "Some rounds failed" in render([shown]) and "isolation" in [each.name for each in shown.tables()]
    assert any("+25%!" in line.plain for line in format_answer(shown, 80, 5))
    assert not page(with_second_benchmark(beside(levels)), "native").screen.isolation


def explained(fresh_levels):
    entries = beside({"box": 1, "box/beside=cpu": 2}, tries_remedies=True)
    names = {key: f"box/beside=cpu:{key}=1/fresh" for key in fresh_levels}
    levels = {"box/fresh": 1, "box/beside=cpu/fresh": 2} | {names[key]: level for key, level in fresh_levels.items()}
    trial = {"case": "box/beside=cpu", "benchmark": "work", "metric": "time", "remedies": names}
    trial |= {"alone": "box/fresh", "beside": "box/beside=cpu/fresh"}
    added = {"type": "cases", "cases": [case(name, "box/fresh") for name in levels], "stop": {"rounds": 6}}
    return [*entries[:-1], added, {"type": "trials", "trials": [trial]}, *beside(levels, seed=2)[1:]]


def offered(entries):
    return [text for text in page(entries).further_findings if text.startswith("- ")]


def test_only_a_limit_that_helped_and_never_failed_is_offered():
    entries = explained({"cpus": 1.5, "cpuset": 2, "weight": 1.1})
    first, second = offered(entries)
    assert "1.1 s: --cpu-shares=2" in first and "1.5 s: --cpus=1" in second
    assert offered(fail(entries, "box/beside=cpu:weight=1/fresh", [3])) == [second]
    assert "not shown to help" in render([page(entries)])
    assert offered(entries[:-1]) == [] and offered(explained({"cpus": 2.5})) == []


def test_remedies_are_tried_only_for_a_sure_cost():
    journal = page(beside({"box": 1, "box/beside=cpu": 2, "box/beside=disk": 1})).results.whole
    assert list(find_costs(journal)) == [("box/beside=cpu", "work", "time")]


@pytest.mark.parametrize(
    ("cpus", "own", "spare"), [({0}, "", ""), ({2, 3, 4, 5, 6}, "", "5-6"), ({0, 1, 2}, "2", "0-1")]
)
def test_the_neighbour_is_kept_off_the_workloads_cpus(cpus, own, spare):
    assert list_limits(cpus, own)["cpuset"] == spare


@pytest.mark.parametrize(("work", "doubt"), [({"cpus": 0.001}, "nearly idle"), ({"repeats": 200}, "at once"), ({}, "")])
def test_a_command_that_does_nothing_is_doubted(work, doubt):
    (check,) = (
        each for each in page(beside({"box": 1, "box/beside=command": 1}, **work)).checks if each.name == "Neighbour"
    )
    assert doubt in check.advice and bool(check.advice) == bool(doubt)


def test_a_neighbours_cost_gets_a_command_with_that_neighbour_and_a_platforms_gets_one_with_none():
    levels = {"native": 1, "box": 2, "box/beside=cpu:weight=50": 4, "box/beside=disk": 2}
    cases = [case(name, "native" if name == "box" else None) for name in levels]
    commands = page(beside(levels, cases=cases, engines={"box": {}})).explain_commands
    assert {name: re.findall(r"--\S*(?:neighbour|reference)\S*", text) for (name, _), text in commands.items()} == {
        "box": ["--without=neighbour"],
        "box/beside=cpu:weight=50": ["--neighbour=cpu", "--neighbour-limits=weight=50"],
    }
