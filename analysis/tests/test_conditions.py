import pytest
from journals import all_beside, page, read, run, usage

from tare_analysis import provenance
from tare_analysis.gate.changes import find_changes
from tare_analysis.gate.comment import write_comment
from tare_analysis.gate.comparison import Rules, compare_runs
from tare_analysis.report.trust import conditions
from tare_model.errors import UsageError

LEVELS = {"native": 100, "box": 80}


@pytest.mark.parametrize(
    ("cpus", "rate", "doubts"), [(1.0, 1, []), (0.5, 1, ["Other work"]), (1.0, 0.3, ["Neighbour"])]
)
def test_the_neighbour_is_no_other_work_but_its_own_is_checked(cpus, rate, doubts):
    def more(platform, _):
        work = {"rate": rate if platform == "box" else 1, "unit": "CPUs", "cpus": cpus}
        return usage(host_cpu=[100] * 3) | {"neighbour": work}

    assert [check.name for check in page(run(LEVELS, more=more, **all_beside("cpu", LEVELS))).doubts] == doubts


@pytest.mark.parametrize(("celsius", "state"), [(55, "ok"), (61, "warning")])
def test_a_measurement_that_began_hot_is_named(celsius, state):
    first, *rest = run(LEVELS, cool_down=55)
    waited = {"type": "cooling", "round": 1, "case": "box", "benchmark": "work", "celsius": celsius, "seconds": 9}
    assert [one.state for one in page([first, waited, *rest]).checks if one.name == "Cooling"] == [state]


def test_runs_with_different_neighbours_are_compared_only_by_their_values():
    pairs = [(read(run(LEVELS)), read(run(LEVELS, **all_beside("disk", LEVELS))))]
    with pytest.raises(UsageError, match="none in the old run and disk in the new"):
        find_changes(pairs, 3)
    said = write_comment(compare_runs(pairs, Rules(3, absolute=True)))
    assert "That counts as a change" in said and ["neighbour", "none", "disk"] in provenance.list_differences(pairs[0])


def test_a_borrowed_native_that_was_tuned_otherwise_is_named():
    entries = run(LEVELS)
    entries[0]["request"]["machines"]["baseline"] = {"machine": entries[0]["machine"], "tuning": {"tuned": "turbo"}}
    assert "tuned otherwise" in " ".join(conditions.list_warnings(read(entries)))


@pytest.mark.parametrize("ssh", [None, "pi@board"])
def test_the_command_that_repeats_a_run_has_its_conditions(ssh):
    asked = {"tune": ["governor", "turbo", "numa"], "cool_down": 55, "neighbour": ["cpu"], "era": "debian-13"}
    peer = {"destination": "b", "address": "192.0.2.1"}
    words = provenance.command_to_repeat(
        read(run(LEVELS, machine={"privilege": "root"}, ssh=ssh, peer=peer, **asked)).header
    ).split()
    expected = "--tune --tune-except=smt,swap --cool-down=55 --neighbour=cpu --era=debian-13 --peer-address=192.0.2.1"
    assert {*expected.split(), "--peer=b"} <= set(words)
    assert ("--ssh=pi@board" in words, words[0]) == ((True, "./tare") if ssh else (False, "sudo"))


def test_a_resume_under_another_governor_is_named():
    first, *rest = run(LEVELS)
    resumed = {"type": "resume", "knobs": {"governor": "powersave", "swap": "off"}}
    entries = [first | {"knobs": {"governor": "performance", "swap": "off"}}, resumed, *rest]
    assert next(conditions.list_warnings(read(entries))).endswith("than it began with: governor.")


def test_compare_names_a_changed_cluster_context():
    pairs = [tuple(read(run(LEVELS, kubeconfig="config", context=name)) for name in ("staging", "production"))]
    said = write_comment(compare_runs(pairs, Rules(3)))
    assert "| context | staging | production |" in " ".join(said.split())
