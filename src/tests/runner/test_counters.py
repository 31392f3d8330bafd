import os
import time

import pytest

from tare_model.explain_entries import SystemCall
from tare_runner.explain.counter_output import NotCounted, parse_trace, parse_usage, split_output
from tare_runner.machine.counters import MachineCounters

# The kernel's own clock of each CPU, which needs no hardware.
CPU_CLOCK = (1, 0)
SUMMARY = """whole
syscall              calls     seconds
---------------- --------- -----------
read                    10    0.000200
openat                3000    0.120000
---------------- --------- -----------
total                 3010    0.120200
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_only_what_happens_while_counting_is_added_up(tmp_path):
    device = tmp_path.stat().st_dev
    disk = tmp_path / f"sys/dev/block/{os.major(device)}:{os.minor(device)}/stat"

    def set_counters(value):
        write(tmp_path / "sys/kernel/debug/kvm/exits", f"{value}\n")
        write(tmp_path / "sys/class/powercap/intel-rapl:0/energy_uj", f"{value * 1_000_000}\n")
        write(disk, f"{value} 9 9 9 {value} 9 9 9\n")

    write(tmp_path / "sys/class/powercap/intel-rapl:0/name", "package\n")
    set_counters(0)
    counters = MachineCounters(tmp_path, tmp_path)
    for first, last in [(10, 13), (100, 104)]:
        set_counters(first)
        with counters.counting():
            set_counters(last)
    assert counters.totals().items() >= {"vm_exits": 7, "disk_requests": 14, "joules RAPL package (0)": 7}.items()


def test_what_the_machine_lacks_is_named_and_has_no_sum(tmp_path):
    counters = MachineCounters(tmp_path, tmp_path, event=(1, 9999))
    with counters.counting():
        pass
    assert counters.totals() == {}
    assert counters.uncounted.keys() == {"cycles", "vm_exits", "disk_requests", "joules"}


def test_an_event_of_the_kernel_is_counted_on_every_cpu(tmp_path):
    counters = MachineCounters(tmp_path, tmp_path, event=CPU_CLOCK)
    with counters.counting():
        time.sleep(0.02)
    if reason := counters.uncounted.get("cycles"):
        pytest.skip(reason)
    assert counters.totals()["cycles"] >= 0.015e9 * len(os.sched_getaffinity(0))


def test_the_counters_line_is_the_last_that_looks_like_it():
    assert split_output("a\ntare-count: fake\nb\ntare-count: {}\n") == ("a\ntare-count: fake\nb", "{}\n")


def test_a_kernel_that_shows_no_faults_keeps_no_counters():
    assert parse_usage('{"minor_faults": 5, "user": -0.01}\n') == {"minor_faults": 5}
    with pytest.raises(NotCounted, match="keeps no counters"):
        parse_usage('{"minor_faults": 0, "user": 0.1}\n')


def test_the_calls_are_sorted_by_their_time():
    assert parse_trace(SUMMARY) == ([SystemCall("openat", 3000, 0.12), SystemCall("read", 10, 0.0002)], True)
    assert parse_trace(SUMMARY.replace("whole", "cut"))[1] is False


def test_a_trace_that_missed_the_server_gives_no_figures():
    refused = SUMMARY + "strace: attach: ptrace(PTRACE_SEIZE, 7): Operation not permitted\n"
    with pytest.raises(NotCounted, match="Operation not permitted"):
        parse_trace(refused)
