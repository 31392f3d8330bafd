"""The parts of `tare inspect` that need no engine. checks/integration/test_inspect.py has the real containers."""

import json
import os
import shlex
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import pytest

from tare_cli.inspection import finding, pods
from tare_cli.inspection.advice import list_mechanisms
from tare_cli.inspection.control_groups import GroupReading, Groups, MemoryLimit, Quota
from tare_cli.inspection.findings import gather, write_text
from tare_cli.inspection.layer import find_changes, find_main_folder
from tare_cli.inspection.processes import list_outputs
from tare_cli.inspection.run_line import describe_run
from tare_cli.inspection.subject import Kind, Subject
from tare_cli.inspection.suspects import Suspect, rank_suspects
from tare_cli.inspection.watch import Look, Observation, Usage, watch
from tare_cli.main import parse_arguments
from tare_model.errors import UsageError

CONTAINER = Subject(kind=Kind.DOCKER, name="web", pid=1, run_line=["web:1"])
BUSY = Observation(seconds=10, cpu_seconds=10, looks=[Look(running=1)] * 30, samples=[frozenset()] * 1000)


def ranked(seen):
    return [suspect.mechanism for suspect in rank_suspects(CONTAINER, seen)]


def with_stack(count, *functions):
    return [frozenset(functions)] * count


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def test_the_limits_of_a_pod_around_a_container_are_read_in_version_2(tmp_path):
    pod = "sys/fs/cgroup/pod"
    files = {
        "proc/self/mountinfo": "30 1 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n",
        "proc/7/cgroup": "0::/pod/app\n",
        f"{pod}/cpu.max": "50000 100000\n",
        f"{pod}/cpu.stat": "nr_periods 9\nnr_throttled 4\nthrottled_usec 250000\n",
        f"{pod}/app/cpu.max": "max 100000\n",
        f"{pod}/app/memory.max": "max\n",
        f"{pod}/app/memory.high": "4096\n",
        f"{pod}/app/memory.events": "high 3\nmax 0\noom_kill 1\n",
        f"{pod}/app/memory.stat": "workingset_refault_anon 2\nworkingset_refault_file 5\npgmajfault 1\n",
        f"{pod}/app/io.pressure": "some avg10=0.00 total=1500000\nfull avg10=0.00 total=9\n",
    }
    write_files(tmp_path, files)
    expected = GroupReading({1: Quota(0.5, 0.1, 9, 4, 0.25)}, {0: MemoryLimit(4096, 3)}, 1, 7, {"io": 1.5})
    assert Groups.around(7, tmp_path).read() == expected


def test_version_1_is_read_where_only_a_part_of_it_is_mounted(tmp_path):
    files = {
        "proc/self/mountinfo": "30 1 0:26 /outer /cpu\\040time rw - cgroup cgroup rw,cpu,cpuacct\n"
        "31 1 0:27 / /memory rw - cgroup cgroup rw,memory\n",
        "proc/7/cgroup": "3:cpu,cpuacct:/outer/app\n2:memory:/app\n0::/\n",
        "cpu time/cpu.cfs_quota_us": "-1\n",
        "cpu time/cpu.cfs_period_us": "100000\n",
        "cpu time/app/cpu.cfs_quota_us": "200000\n",
        "cpu time/app/cpu.cfs_period_us": "100000\n",
        "cpu time/app/cpu.stat": "nr_periods 9\nnr_throttled 4\nthrottled_time 250000000\n",
        "memory/app/memory.limit_in_bytes": "9223372036854771712\n",
    }
    write_files(tmp_path, files)
    assert Groups.around(7, tmp_path).read() == GroupReading({0: Quota(2, 0.1, 9, 4, 0.25)})


def test_plain_computation_under_limits_that_it_reached_only_earlier_has_no_suspect():
    reading = GroupReading({0: Quota(2, 0.1, 900, 800, 70)}, {0: MemoryLimit(1 << 30, 500)}, kills=2, refaults=10**6)
    assert ranked(replace(BUSY, first=reading, last=reading)) == []


def test_a_memory_limit_is_a_suspect_only_if_pages_had_to_be_read_again():
    first, last = (GroupReading(memory_limits={0: MemoryLimit(1 << 30, hits)}) for hits in (0, 5000))
    assert ranked(replace(BUSY, first=first, last=last)) == []
    assert ranked(replace(BUSY, first=first, last=replace(last, refaults=50_000))) == ["memory"]


def test_what_fails_comes_first_then_the_largest_share_then_what_has_none():
    samples = [
        *with_stack(100, "__seccomp_filter"),
        *with_stack(500, "ovl_setattr", "ovl_copy_up_flags"),
        *with_stack(200, "ovl_create"),
        *with_stack(190, "ovl_read_iter"),
        *with_stack(10, "apparmor_file_open"),
    ]
    seen = replace(BUSY, samples=samples, shared_memory=Usage(64, 64), packets=10**6)
    shares = [(entry.mechanism, entry.share) for entry in gather(CONTAINER, seen).suspects]
    assert shares == [("shm", None), ("copy-up", 50), ("storage", 20), ("seccomp", 10), ("network", None)]


def test_a_nearly_idle_container_is_not_judged_by_its_few_samples():
    looks = [Look(1, frozenset({"ovl_fsync"}), waits_for_output=True), *[Look()] * 9]
    assert ranked(Observation(seconds=10, cpu_seconds=0.1, looks=looks, samples=with_stack(40, "ovl_create"))) == []


def test_real_closes_are_not_taken_for_a_loop_over_the_limit():
    seen = replace(BUSY, open_files=Usage(5, 1 << 20))
    empty, real = with_stack(100, "__x64_sys_close"), with_stack(300, "__x64_sys_close", "__fput")
    assert ranked(replace(seen, samples=empty)) == ["nofile"]
    assert ranked(replace(seen, samples=empty + real)) == []


def test_what_could_not_be_read_is_not_called_healthy_and_names_stay_text():
    text = write_text(gather(replace(CONTAINER, name="a\x1b[2Jb"), replace(BUSY, unread={"its profile": "refused"})))
    assert text.startswith("ab (docker, PID 1), watched for 10 s: no suspect in what could be read.")
    assert "its profile (refused)" in text


def test_the_line_of_a_container_keeps_no_secret():
    settings = {"NetworkMode": "host", "LogConfig": {"Type": "splunk", "Config": {"splunk-token": "SECRET"}}}
    config = {"Image": "web:1", "Env": ["A=1", "KEY=SECRET"], "Entrypoint": "run --key SECRET", "Cmd": ["SECRET"]}
    mounts = [{"Type": "bind", "Source": "/my files", "Destination": "/data", "RW": False}]
    described = {"HostConfig": settings, "Config": config | {"Labels": {"a": "SECRET"}}, "Mounts": mounts}
    subject = describe_run(CONTAINER, described, {"Config": {"Env": ["A=1"]}})
    command = gather(subject, replace(BUSY, packets=10**6)).confirm.command
    assert "SECRET" not in repr(subject)
    line = "docker run --network=host '--volume=/my files:/data:ro' --env=KEY --entrypoint= web:1 COMMAND"
    assert parse_arguments(shlex.split(command)[1:]).container == line


def test_a_port_for_localhost_and_a_terminal_are_kept_and_the_proxy_is_tried():
    bindings = {"80/tcp": [{"HostIp": "127.0.0.1"}], "81/tcp": [{"HostIp": "192.0.2.7"}]}
    settings = {"NetworkMode": "bridge", "LogConfig": {"Type": "json-file"}, "PortBindings": bindings}
    subject = describe_run(CONTAINER, {"HostConfig": settings, "Config": {"Image": "web:1", "Tty": True}}, {})
    assert subject.run_line == ["--publish=127.0.0.1::80", "--publish=81", "--tty", "web:1"]
    suspects = [Suspect("network", ""), Suspect("log", "")]
    assert list_mechanisms(subject, suspects) == ["network", "log", "proxy", "tty"]
    assert list_mechanisms(replace(subject, kind=Kind.PODMAN), suspects) == ["network", "log", "tty"]


def test_a_pid_from_an_engine_on_another_machine_is_refused():
    described = {"Name": "/web", "Id": "5e" * 32, "State": {"Status": "running", "Pid": os.getpid()}, "HostConfig": {}}
    with pytest.raises(UsageError, match="on another machine or in a VM"):
        finding.read_container("docker", described)


def test_a_pod_is_chosen_by_any_of_its_names_and_never_guessed():
    names = {"a" * 64: "shop/web/app", "b" * 64: "shop/web/proxy", "c" * 64: "test/db/app"}
    containers = {key: Subject(kind=Kind.KUBERNETES, name=name, pid=1) for key, name in names.items()}
    asked = ["db", "web/proxy", "test/db", "shop/web/app", f"containerd://{'b' * 64}", "a" * 13]
    assert [pods.choose(name, containers) for name in asked] == [containers[letter * 64] for letter in "cbcaba"]
    assert pods.choose("a", containers) is None
    with pytest.raises(UsageError, match="shop/web/app, shop/web/proxy"):
        pods.choose("web", containers)


@pytest.mark.parametrize(("container", "name"), [("app", "shop/web/app"), ("POD", "")])
def test_a_bundle_of_cri_o_is_named_unless_it_is_the_sandbox(tmp_path, container, name):
    annotations = dict(zip(pods.NAMES[1], ["shop", "web", container], strict=True))
    (tmp_path / "config.json").write_text(json.dumps({"annotations": annotations}))
    assert pods.read_name(tmp_path) == name


def test_the_scan_of_a_layer_follows_no_link_and_leaves_times_alone(tmp_path):
    write_files(tmp_path, {"upper/var/log/a": "12345", "upper/var/log/b": "", "host/c": ""})
    (tmp_path / "upper/link").symlink_to(tmp_path / "host")
    os.utime(tmp_path / "upper/var/log", (1, time.time()))
    assert find_changes(str(tmp_path / "upper"), 0, 60).written == {"/var/log": 2, "/": 1}
    assert (tmp_path / "upper/var/log").stat().st_atime == 1
    assert not find_changes(str(tmp_path / "upper"), time.time() + 60, 60).written
    assert not find_changes(str(tmp_path / "upper"), 0, -1).is_complete


def test_the_folder_that_is_named_holds_most_changes():
    assert find_main_folder(Counter({"/app/out/a": 50, "/app/out/b": 45, "/tmp": 5})) == "/app/out"
    assert find_main_folder(Counter({"/app/out": 6, "/tmp": 4})) == "/app/out"


def test_a_child_that_waits_for_its_reader_is_seen():
    script = "import os, sys; os.fork() or os.write(1, bytes(1 << 20)); print(file=sys.stderr); sys.stdin.read()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        process.stderr.readline()
        subject = Subject(kind=Kind.PROCESS, name="writer", pid=process.pid, is_whole=False)
        seen = watch(subject, 0.3)
    assert seen.looks[-1].waits_for_output and not seen.has_ended
    with pytest.raises(UsageError, match="there is no process"):
        finding.find_process(process.pid)


def test_a_named_pipe_has_a_reader_to_wait_for_and_a_file_has_none(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with (
        pipe.open("r+b", buffering=0) as output,
        (tmp_path / "file").open("wb") as errors,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=output, stderr=errors) as process,
    ):
        assert list_outputs(process.pid) == {str(pipe)}


def test_a_wait_for_the_disk_is_reported_even_if_no_mechanism_causes_it():
    looks = [Look(blocked_in=frozenset({"io_schedule", "__x64_sys_fsync"}))] * 24 + [Look()] * 6
    findings = gather(CONTAINER, Observation(seconds=10, looks=looks))
    assert not findings.suspects and findings.readings[-1].endswith("80% of the time, most often in fsync.")


def test_it_starts_without_the_code_that_builds_and_measures():
    script = "import sys, tare_cli.commands.inspect_running; print(*sys.modules)"
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    loaded = subprocess.check_output([sys.executable, "-B", "-c", script], env=variables, text=True).split()
    assert "tare_cli.inspection.watch" in loaded
    assert [name for name in loaded if name.startswith(("tare_cli.request", "tare_runner.schedule"))] == []


@pytest.mark.parametrize("arguments", ["", "web --pid 1"])
def test_exactly_one_subject_must_be_named(arguments):
    args = parse_arguments(["inspect", *arguments.split()])
    with pytest.raises(UsageError, match="either a container or a process"):
        args.run_command(args)
