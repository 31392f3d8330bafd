"""The readings of a platform's turns, on a machine whose counters each test moves."""

import time

import pytest

from tare_runner.machine.sensors import Sensors
from tare_runner.machine.turn_meter import TurnMeter


@pytest.mark.parametrize("every", [1, 4])
def test_the_turns_that_are_read_stand_for_all_and_the_others_platforms_turns_count_for_nothing(
    tmp_path, monkeypatch, every
):
    zone, now, counts = tmp_path / "sys/class/powercap/intel-rapl:0", [0.0], {"busy": 0, "idle": 0, "joules": 0}
    zone.mkdir(parents=True)
    (tmp_path / "proc").mkdir()

    def pass_a_second(busy, joules):
        now[0] += 1
        counts.update(busy=counts["busy"] + busy, idle=counts["idle"] + 100 - busy, joules=counts["joules"] + joules)
        (tmp_path / "proc/stat").write_text("cpu {busy} 0 0 {idle} 0 0 0 0 0 0\n".format(**counts))
        (zone / "energy_uj").write_text(str(counts["joules"] * 10**6))

    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    pass_a_second(0, 0)
    meter = TurnMeter(Sensors(tmp_path), None, every)
    for _ in range(10):
        meter.watch(lambda: pass_a_second(busy=40, joules=3))
        pass_a_second(busy=100, joules=50)
    usage = meter.usage()
    assert (usage.seconds, list(usage.joules.values()), usage.series["host_cpu"]) == (10, [30], [40])
