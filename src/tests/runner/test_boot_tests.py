"""A guest in a guest has a boot test of its own, since a machine that runs the one may hang with the two."""

from dataclasses import replace

import pytest

from fake_machine import ENGINES, MACHINE, FakeChannel, World, make_request, run
from tare_model.entries import Sample, Skip
from tare_runner.machine.capabilities import recall_boot_tests

PLATFORMS = ["native", "guest", "guest+guest"]


@pytest.fixture(autouse=True)
def boots(monkeypatch, tmp_path):
    """By depth, the status and output of a test guest, or None if it hangs. Each is taken out as it is booted."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (tmp_path / "tare").mkdir()
    monkeypatch.setitem(ENGINES, "guest", ENGINES["guest"] | {"requires": [{"need": "boot-test", "name": "kvm"}]})
    outcomes, send = {}, FakeChannel.send

    def answer(channel, line):
        if not line.startswith("job guest "):
            send(channel, line)
        # Each guest around it has an agent, and each engine is prepared through another.
        elif outcome := outcomes.pop(1 + channel.depth // 2):
            channel.answer("finished", *outcome)

    monkeypatch.setattr(FakeChannel, "send", answer)
    return outcomes


def measure(folder, machine=MACHINE):
    journal = run(folder, World(), make_request(platforms=PLATFORMS, guest_memory=1024), machine)
    return {each.case for each in journal.select(Sample)}, {each.case: each.cause for each in journal.select(Skip)}


def test_where_both_boot_both_are_measured(tmp_path, boots):
    boots |= {1: (0, ""), 2: (0, "")}
    assert measure(tmp_path) == (set(PLATFORMS), {})
    assert not boots and recall_boot_tests(["kvm"]) == {"kvm": "", "kvm+kvm": ""}


@pytest.mark.parametrize(("inner", "cause"), [(None, "hung"), ((77, "there is no /dev/kvm\n"), "there is no /dev/kvm")])
def test_where_only_the_outer_one_boots_only_the_stack_is_skipped(tmp_path, boots, inner, cause):
    boots |= {1: (0, ""), 2: inner}
    measured, skipped = measure(tmp_path)
    assert measured == {"native", "guest"} and list(skipped) == ["guest+guest"]
    assert "did not boot inside another" in skipped["guest+guest"] and cause in skipped["guest+guest"]


def test_where_no_guest_boots_none_is_tried_inside_another(tmp_path, boots):
    boots |= {1: None, 2: (0, "")}
    measured, skipped = measure(tmp_path)
    assert measured == {"native"} and skipped["guest+guest"] == skipped["guest"] and list(boots) == [2]


def test_the_next_run_does_not_wait_for_the_same_hang(tmp_path, boots):
    boots |= {1: (0, ""), 2: None}
    measure(tmp_path / "first")
    capabilities = replace(MACHINE.capabilities, boot_tests=recall_boot_tests(["kvm"]))
    measured, skipped = measure(tmp_path / "second", replace(MACHINE, capabilities=capabilities))
    assert measured == {"native", "guest"} and "as found earlier" in skipped["guest+guest"]
