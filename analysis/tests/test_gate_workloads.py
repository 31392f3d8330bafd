"""The gate on a workload of the user's own, whose time triples on native and in the box alike."""

import json

import pytest
from journals import header, read, run

from tare_analysis.gate.comment import write_comment
from tare_analysis.gate.comparison import Rules, compare_runs

FAST, SLOW = {"native": 0.3, "box": 0.31}, {"native": 0.9, "box": 0.93}


def workload(place, **changes):
    pinned = {
        "name": "work",
        "definition": header([], ["time"])["manifest"]["benchmarks"]["work"],
        "command": f"sh {place}/bench.sh",
        "folder": place,
        "files": f"workload-{place}",
        "versions": {place: f"sha256:{place}"},
        "contents": {"mounted files": "1"},
    }
    return {"": pinned | changes}


def compare(levels, changes, only=(), **options):
    old = run(FAST, metrics=["time"], workloads=workload("/ci/old"))
    new = run(levels, seed=2, metrics=["time"], workloads=workload("/ci/né", **changes), **options)
    return compare_runs([(read(old), read(new))], Rules(5, only=only))


@pytest.mark.parametrize(
    ("changes", "part"),
    [
        ({"command": "sh other.sh"}, "command"),
        ({"folder": "/ci/né/large"}, "working folder"),
        ({"contents": {"mounted files": "2"}}, "mounted files"),
        ({"contents": {"mounted files": "1", "image": "2"}}, "image"),
        ({"contents": {}}, "mounted files"),
        ({"pins": {"jq": {"version": "2"}}}, "packages"),
        ({"nix_paths": ["/nix/store/other"]}, "packages"),
        ({"service": {"load": "wrk"}}, "load"),
        ({"contents": {"mounted files": "1", "services": "2"}}, "services"),
    ],
)
def test_a_workload_that_changed_and_got_slower_everywhere_fails(changes, part):
    comparison = compare(SLOW, changes)
    assert [change.platform for change in comparison.failing] == ["box", "native"]
    assert [change.interval.relative for change in comparison.failing] == pytest.approx([33.3, 33.3], abs=0.2)
    text = " ".join(write_comment(comparison).split())
    assert f"The workload changed in its {part}," in text and "Only --absolute" not in text
    assert "| work time | native | 0.3" in text and " s | 0.9" in text


def test_the_same_workload_in_another_place_on_a_slower_machine_passes():
    comparison = compare(SLOW, {}, machine={"id": "other"})
    assert [change.outcome for change in comparison.changes] == ["held"]
    assert "native itself is worse" in write_comment(comparison)


def test_the_same_image_from_another_file_is_no_change_even_without_digests_of_contents():
    old, new = (
        read(run(levels, metrics=["time"], workloads=workload("/ci", contents={}, image={"file": file, "digest": "1"})))
        for levels, file in ((FAST, "a.tar"), (SLOW, "b.tar"))
    )
    assert not compare_runs([(old, new)], Rules(5)).failing


def test_a_changed_workload_that_is_no_slower_passes():
    assert [change.outcome for change in compare(FAST, {"command": "new"}).changes] == ["held", "held"]


def test_a_changed_workload_that_got_faster_still_fails_for_a_new_cost_of_the_platform():
    comparison = compare({"native": 0.1, "box": 0.2}, {"command": "new"})
    found = [
        (each["platform"], each["outcome"], each["absolute"]) for each in json.loads(comparison.to_json())["changes"]
    ]
    assert found == [("box", "regressed", False), ("native", "improved", True)]


def test_only_keeps_the_values_of_the_platform_that_it_names():
    assert [change.platform for change in compare(SLOW, {"command": "new"}, only=["box"]).failing] == ["box"]


def test_a_changed_workload_on_another_machine_fails_and_names_both_causes():
    comparison = compare(SLOW, {"command": "new"}, machine={"id": "other"})
    assert comparison.failing and "different machines" in write_comment(comparison)
