import threading
import time

import pytest

from tare_runner.machine import sampler
from tare_runner.machine.sampler import HostReading, series
from tare_runner.machine.sensors import PAGE_MIB, Meter, Sensors, read_processes

RAPL = "sys/class/powercap/intel-rapl:0"
FIRMWARE = "sys/devices/platform/soc/soc:firmware/get_throttled"
HEAT = "sys/devices/system/cpu/cpu0/thermal_throttle/core_throttle_count"
BARE = {
    "proc/stat": "cpu  10 0 10 80 0 0 0 0 7 0\ncpu0 1 2 3\n",
    "proc/meminfo": "MemTotal: 4096 kB\nMemFree: 1 kB\nMemAvailable: 1024 kB\n",
    "proc/vmstat": "nr_free 1\npswpin 5\npswpout 7\n",
}


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(str(text))


def watch(root, before, after):
    write(root, BARE | before)
    return sampler.watch(Sensors(root), None, lambda: write(root, after), interval=1000)[1]


def reading(seconds, cpu, platform=None):
    return HostReading(seconds, cpu, 500, platform, [], {})


def test_a_machine_without_sensors_claims_nothing(tmp_path):
    assert Sensors.if_readable(tmp_path) is None
    usage = watch(tmp_path, {}, {})
    assert Sensors.if_readable(tmp_path)
    assert (usage.joules, usage.throttled, usage.celsius, usage.swapped_pages) == ({}, {}, None, 0)


def test_the_kernels_files_are_read_by_field(tmp_path):
    write(tmp_path, BARE | {"proc/stat": "cpu  1 2 4 8 16 32 64 128 256 512\n"})
    assert Sensors(tmp_path).cpu() == (255, 103, 16, 128)
    assert Sensors(tmp_path).memory_mib() == 3


def test_processes_are_summed_whatever_their_names(tmp_path):
    line = "7 (a) b (c) S 1 1 1 0 -1 0 0 0 0 0 1 2 4 8 20 0 1 0 99 1000 256 0 0\n"
    write(tmp_path, {"7/stat": line, "8/stat": line, "9/gone": "", "self/stat": line})
    assert read_processes(str(tmp_path)) == (30, 512 * PAGE_MIB)


def test_each_step_is_a_share_of_all_cpus_and_a_short_last_one_joins_the_one_before():
    found = series(
        [
            reading(5, (0, 0, 0, 0), (0, 1)),
            reading(6, (200, 100, 20, 10), (50, 40)),
            reading(7, (400, 300, 20, 10), (240, 60)),
            reading(7.05, (410, 310, 20, 10), (260, 1)),
        ]
    )
    assert found == {
        "seconds": [1, 2.05],
        "host_cpu": [50, 100],
        "iowait": [10, 0],
        "steal": [5, 0],
        "platform_cpu": [25, 100],
        "host_memory": [500, 500],
        "platform_memory": [40, 60],
    }


def test_a_few_ticks_give_no_point():
    assert series([reading(0, (0, 0, 0, 0)), reading(0.01, (1, 1, 0, 0))]) == {}


def test_energy_comes_from_rapl_across_a_wrap_and_from_hwmon(tmp_path):
    chip = "sys/class/hwmon/hwmon3"
    before = {
        f"{RAPL}/name": "package-0\n",
        f"{RAPL}/energy_uj": 9_000_000,
        f"{RAPL}/max_energy_range_uj": 10_000_000,
        f"{chip}/name": "board\n",
        f"{chip}/energy1_input": 1_000_000,
        f"{chip}/energy1_label": "socket",
        f"{chip}/power2_input": "unreadable",
    }
    usage = watch(tmp_path, before, {f"{RAPL}/energy_uj": 2_000_000, f"{chip}/energy1_input": 1_500_000})
    assert usage.joules == {"RAPL package-0 (0)": 3, "board socket (hwmon3)": 0.5}


def test_power_is_integrated_and_a_counter_that_fell_gives_nothing():
    assert Meter("", "", counts=False).joules(2_000_000, 4_000_000, 2) == 6
    assert Meter("", "", counts=True).joules(9, 1, 1) is None


@pytest.mark.parametrize(
    ("path", "before", "after", "causes"),
    [
        (HEAT, 3, 4, ["heat"]),
        (HEAT, 3, 3, []),
        (FIRMWARE, "0", "40000", ["firmware throttling"]),
        (FIRMWARE, "50005", "50005", ["under-voltage", "firmware throttling"]),
        # It happened before this measurement.
        (FIRMWARE, "50000", "50000", []),
        ("sys/fs/cgroup/a/cpu.stat", "nr_throttled 1\n", "nr_throttled 2\n", ["CPU quota"]),
    ],
)
def test_throttling_is_what_happened_meanwhile(tmp_path, path, before, after, causes):
    quota = {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/cpu.max": "50000 100000\n"}
    throttled = watch(tmp_path, quota | {path: before}, {path: after}).throttled
    assert [cause for cause, state in throttled.items() if state] == causes


def test_swap_and_heat_are_recorded(tmp_path):
    zones = {"sys/class/thermal/thermal_zone0/temp": 81500, "sys/class/thermal/thermal_zone1/temp": 40000}
    usage = watch(tmp_path, zones, {"proc/vmstat": "pswpin 6\npswpout 9\n"})
    assert (usage.swapped_pages, usage.celsius) == (3, 81.5)


def test_this_machine_is_watched_and_the_thread_ends():
    threads = threading.active_count()
    _, usage = sampler.watch(Sensors(), "/proc", lambda: time.sleep(0.3), interval=0.5)
    assert usage.series["platform_memory"][0] > 1 and usage.cost > 0
    assert threading.active_count() == threads
