from types import SimpleNamespace

import pytest

from tare_runner import machine
from tare_runner.neighbour import Load

SINGLE = ("cluster", "managed", "apart", "needs_partition")


def engine(*marks):
    return SimpleNamespace(**{name: name in marks for name in (*SINGLE, "guest")})


@pytest.mark.parametrize("mark", SINGLE)
def test_a_platform_that_cannot_be_started_twice_is_skipped(mark):
    assert "cannot start a second" in Load("cpu", 4, 0).obstacle([engine(mark), engine()], None)[0]


def test_two_guests_must_fit_in_memory(monkeypatch):
    monkeypatch.setattr(machine, "memory_mib", lambda: 2000)
    load = Load("memory", 4, 64)
    assert load.obstacle([engine("guest")], None)[1] == "Give --guest-memory less than 1232."
    assert load.obstacle([engine("guest")], 1200) is None and load.obstacle([engine()], None) is None
