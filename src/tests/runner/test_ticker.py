"""A long step shows that it is going, and tells the program that started it."""

import re

from harness import wait_for
from tare_runner import ticker
from tare_runner.status import VARIABLE, read_status


def test_a_silent_step_ticks_under_its_innermost_name_until_it_ends(capfd, monkeypatch, tmp_path):
    monkeypatch.setattr(ticker, "TICK_SECONDS", 0.01)
    monkeypatch.setenv(VARIABLE, str(tmp_path / "status"))
    lines = []

    def await_tick(name):
        wait_for(lambda: lines.extend(capfd.readouterr().err.splitlines()) or name in "".join(lines[-1:]), 60, 0.01)
        assert read_status(tmp_path / "status").step == name

    with ticker.ticking("measuring"):
        with ticker.ticking("clearing up"):
            await_tick("clearing up")
        await_tick("measuring")
    assert all(re.fullmatch(r"tare: still (measuring|clearing up) \(0:\d\d\)", line) for line in lines)
    assert read_status(tmp_path / "status").step == "" and not ticker.TICKING.locked()


def test_a_short_step_prints_nothing(capfd, monkeypatch):
    monkeypatch.setattr(ticker, "TICK_SECONDS", 600)
    with ticker.ticking("building"):
        pass
    assert capfd.readouterr().err == ""
