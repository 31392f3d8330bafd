"""What a look at a workload makes of the counter's, the engine's and perf's output."""

from collections import Counter

import pytest

from tare_model.engine import Engine, Kind, name_engines
from tare_model.explain_entries import Switch
from tare_model.parameter import Format, Parameter
from tare_model.run_options import OF_CONTAINERS, join_paths
from tare_runner.explain.look import Uses, parse_diff, parse_uses
from tare_runner.explain.perf_output import MOST_STACKS, add_up_stacks, shorten_stacks
from tare_runner.explain.suspects import Clues, gather

TRACE = r"""one
two
tare-count: whole
openat(AT_FDCWD</home/caf\303\251>, "out/a", O_WRONLY|O_CREAT, 0666) = 3</home/caf\303\251/out/a>
[pid    12] statfs("/dev/shm", {f_type=TMPFS_MAGIC, ...}) = 0
getdents64(3</srv/app>, 0x55d0 /* 2 entries */, 32768) = 48
close(300) = -1 EBADF (Bad file descriptor)
"""
PERF = """\
app 7 1.000000: 1000000 cpu-clock:
\t ffff81 sort.isra.0 (/bin/app)
\t ffff82 main (/bin/app)

app 7 1.100000: 1 context-switches:
\t ffff83 __schedule ([kernel.kallsyms])
\t ffff84 ext4_sync_file ([kernel.kallsyms])
\t 4000 [unknown] (/lib/libc.so.6)

app 7 1.100000: PERF_RECORD_SWITCH OUT
sh 6 1.100000: 1 context-switches:
\t ffff85 do_wait ([kernel.kallsyms])

sh 6 1.100000: PERF_RECORD_SWITCH OUT
dockerd 2 1.100000: PERF_RECORD_SWITCH OUT
app 7 1.400000: PERF_RECORD_SWITCH IN
app 7 1.500000: PERF_RECORD_SWITCH OUT preempt
app 7 1.550000: PERF_RECORD_SWITCH IN
sh 6 1.600000: PERF_RECORD_SWITCH IN
dockerd 2 1.700000: PERF_RECORD_SWITCH IN
"""


def choose(clues, name):
    switch = clues.complete(Switch(name=name, layer=0, parameter=name, variant=""), OF_CONTAINERS[name].mechanism)
    return switch and switch.settings[name]


def test_a_trace_gives_the_paths_and_the_files_that_changed():
    uses = parse_uses(TRACE + "\ntare-look: c/srv/a b\0d/tmp\0n/data\0")
    assert uses.paths == Counter(["/home/café/out/a", "/dev/shm", "/srv/app/*", "/srv/app/*"])
    assert (uses.calls, uses.unopened) == (4, 1)
    assert (uses.changed, uses.written) == (["/srv/a b"], ["/tmp", "/data"])
    evidence = Clues({}, uses).list_evidence()
    assert [name for name, words in evidence.items() if words] == ["shm", "copy-up", "storage", "files"]


@pytest.mark.parametrize("call", ["prlimit64(0, RLIMIT_NOFILE, NULL, 0x7f) = 0", 'open("/proc/self/limits", 0) = 3'])
def test_each_way_of_asking_for_the_limit_on_open_files_makes_it_a_suspect(call):
    assert Clues({}, parse_uses(f"{TRACE}{call}\n\ntare-look: ")).list_evidence()["nofile"]


def test_an_engines_diff_gives_the_folders_that_were_written_to():
    text = (
        "C /var\nC /var/lib\nA /var/lib/db\nA /var/lib/db/1\nC /tmp\nA /data\nC /run\nA /run/.tare\nC /srv\nC /srv/f\n"
    )
    assert parse_diff(text + "C /mnt\nA /mnt/cache\n", {"/data", "/mnt/cache"}) == ["/srv", "/tmp", "/var/lib/db"]


def test_many_paths_become_the_folder_that_holds_them():
    assert gather(["/", "/tmp", "/tmp/a", "/srv/app/1", "/srv/app/2", "/srv/app/3", "/x/a:b"]) == [
        "/srv/app",
        "/tmp",
        "/x",
    ]


def test_a_project_is_one_folder_wherever_in_it_the_workload_writes():
    clues = Clues({}, Uses(written=["/home/me/shop/out", "/tmp"]), "/home/me/shop")
    assert clues.list_written() == ["/home/me/shop", "/tmp"]


def test_limits_are_turned_off_by_the_references_values():
    clues = Clues({"limit on open files": ["1024:4096", "65536:65536"], "MiB of /dev/shm": ["3000", "64"]}, None)
    assert [choose(clues, name) for name in ("nofile", "shm", "dns", "copy-up")] == ["1024-4096", "2g", None, None]


@pytest.mark.parametrize(("quota", "threads"), [("none", None), ("0.5", "1"), ("2.5", "3"), ("7.5", None)])
def test_threads_are_a_suspect_only_where_a_quota_has_fewer_cpus_than_are_seen(quota, threads):
    assert choose(Clues({}, None, sees={"allowed_cpus": "0-7", "cpu_limit": quota}), "threads") == threads


def test_a_folder_of_any_name_reaches_the_engine_as_it_is():
    effect = OF_CONTAINERS["volumes"].effect_of(join_paths(["/a b;c+d@e", "/$x"]))
    assert effect.options == ["--volume=/a b;c+d@e", "--volume=/$$x"]


def test_without_a_log_the_options_of_the_log_are_left_out():
    options = Parameter(description="", pattern="-.*", format=Format.WORDS)
    box = Engine(kind=Kind.CONTAINER, oci_options=True, parameters={"options": options}, run=["$options"])
    engine = name_engines({"box": box})["box"].with_settings({"options": "--init --log-opt=max-size=1m", "log": "off"})
    assert engine.run_command == ["--init", "--log-driver=none"]


def test_a_profile_has_running_and_waiting_but_no_idle_daemon_or_parent():
    assert add_up_stacks(PERF, earlier_threads={2}) == {
        "running;app;main;sort": 0.001,
        "waiting;app;[libc.so.6];ext4_sync_file": 0.3,
        "waiting for a CPU;app": 0.05,
    }


def test_shortening_a_profile_loses_no_time():
    stacks = shorten_stacks({("running", "app", f"f{n % 7}", f"g{n}"): n / 1000 for n in range(1000)})
    assert len(stacks) <= MOST_STACKS and sum(stacks.values()) == pytest.approx(499.5)
