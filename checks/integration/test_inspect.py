"""`tare inspect` on planted causes, in a real Docker of the test's own. test_inspect_limits.py has the cgroups."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from harness import CHECKOUT, HOST, LAB, call, needs_root, realise, slow, tare
from own_docker import beside_own_docker
from planted_containers import IMAGE, SPINS, mechanisms_of, read_answer, start, write_image
from registry import without_engines
from tare_cli.inspection.advice import REMEDIES, write_confirmation
from tare_cli.inspection.control_groups import GroupReading, MemoryLimit, Quota
from tare_cli.inspection.run_line import PLACEHOLDER
from tare_cli.inspection.subject import Kind, Subject
from tare_cli.inspection.suspects import Suspect
from tare_cli.inspection.watch import Observation

pytestmark = needs_root
SECRET = "hunter2"
SECRETS = f"--env=TOKEN={SECRET} --label=key={SECRET} --health-cmd={SECRET} --health-interval=1h"
MAKES_FILES = "for n in $(seq 300); do mkdir -p /data/cache/$n; cd /data/cache/$n; touch $(seq 200); sleep 0.1; done"
FILLS_SHM = f"dd if=/dev/zero of=/dev/shm/full bs=64k; sleep 600; echo {SECRET}"
# By name, the options and the script. Each sleeps between its bursts, so its rate holds on a busy machine.
PLANTED = {
    "quiet": ("", "while :; do date | tee /tmp/heartbeat; sleep 1; done"),
    "on-a-volume": ("--volume=/data", MAKES_FILES),
    "storage": ("", MAKES_FILES),
    "copy-up": ("", "for folder in /srv/app/*; do chown -R app $folder; sleep 0.3; done; sleep 600"),
    "log": ("", "yes $(seq -s- 300) | head -n 300 >/tmp/lines; while :; do cat /tmp/lines; sleep 0.1; done"),
    "nofile": ("--ulimit=nofile=40", 'for n in $(seq 3 37); do eval "exec $n</dev/null"; done; exec sleep 600'),
    "shm": (f"--shm-size=1m --publish=80 {SECRETS}", FILLS_SHM),
}


@contextlib.contextmanager
def after_running(lines):
    """Yield the folder in which these lines of shell have run, beside a Docker that has the image."""
    given = '{ benchmarks = [ "sysbench-cpu" ]; platforms = [ "docker" ]; }'
    manifest = json.loads(Path(realise(f"{LAB}.hosts.{HOST}.manifest {given}").stdout.strip()).read_text())
    with tempfile.TemporaryDirectory(dir="/var/tmp") as name:
        write_image((folder := Path(name)) / "image.tar", folders=100)
        script = "\n".join([f'tare() {{ {CHECKOUT}/tare inspect "$@"; }}', "docker load <image.tar", *lines])
        call(*beside_own_docker(manifest, folder, script), cwd=folder)
        yield folder


def watch(name, options, script):
    watching = f"tare {name} --seconds=3 --json >{name}.json; docker kill {name}"
    return f"{start('docker', name, options, script)}; ({watching})"


@pytest.fixture(scope="module")
def answers():
    lines = [
        *(f'{watch(name, *planted)} & watching="$watching $!"' for name, planted in PLANTED.items()),
        "wait $watching",
        "docker start shm; docker inspect shm >before; docker diff shm >>before",
        "tare shm --seconds=1 >shm.txt",
        "tare --pid $(docker inspect --format '{{.State.Pid}}' shm) --seconds=1 --json >pid.json",
        "docker inspect shm >after; docker diff shm >>after",
        "for name in quiet absent; do tare $name 2>$name.txt || echo $? >>$name.txt; done",
    ]
    with after_running(lines) as folder:
        yield folder


def test_each_planted_cause_comes_first_and_a_healthy_container_has_none(answers):
    first = {name: mechanisms_of(read_answer(answers, name))[:1] for name in PLANTED}
    assert first == {name: [name] for name in PLANTED} | {"quiet": [], "on-a-volume": []}
    assert "/data/cache" in read_answer(answers, "storage")["suspects"][0]["remedy"]
    assert "/srv/app" in read_answer(answers, "copy-up")["suspects"][0]["remedy"]
    assert read_answer(answers, "quiet")["confirm"] is None

    # A process of a container is known as that container's.
    assert read_answer(answers, "pid")["suspects"] == read_answer(answers, "shm")["suspects"]
    assert read_answer(answers, "pid")["name"] == "shm"

    assert SECRET in (answers / "before").read_text() == (answers / "after").read_text()
    assert SECRET not in "".join((answers / name).read_text() for name in ("shm.txt", "shm.json", "pid.json"))
    assert shlex.split((answers / "shm.txt").read_text().splitlines()[-1]) == [
        *("tare", "explain", "--platforms=docker", "--mechanisms=shm", "--http=/", "--", "docker", "run"),
        *("--shm-size=1048576", "--log-driver=local", "--publish=80", "--env=TOKEN", IMAGE, "COMMAND"),
    ]

    assert (answers / "quiet.txt").read_text().startswith("tare: quiet is not running")
    assert "there is no container absent" in (answers / "absent.txt").read_text()
    assert [(answers / f"{name}.txt").read_text()[-2:] for name in ("quiet", "absent")] == ["2\n", "2\n"]


@pytest.mark.parametrize("kind", [Kind.DOCKER, *(pytest.param(kind, marks=slow) for kind in list(Kind)[1:])])
def test_explain_accepts_the_command_that_is_printed_for_every_suspect_and_limit(kind, tmp_path):
    write_image(tmp_path / "image.tar")
    pod = {"kind": "Pod", "spec": {"containers": [{"name": "app", "image": IMAGE}]}}
    programs = {"tare": f'exec {CHECKOUT}/tare "$@"', "kubectl": f"echo '{json.dumps(pod)}'"}
    for name, line in programs.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / name).chmod(0o755)
    line = ["--shm-size=1048576", "--log-driver=local", "--ulimit=nofile=40:40", "--tmpfs=/run", "--env=TOKEN"]
    line += ["--publish=80", "--user=app", "--workdir=/srv", "--entrypoint=", IMAGE, PLACEHOLDER]
    subject = Subject(kind=kind, name="shop/web/app", pid=1, run_line=line, is_server=True)
    limits = GroupReading({0: Quota(0.5, 0.1, 9, 4, 0.25)}, {0: MemoryLimit(1 << 28, 3)})
    seen = Observation(last=limits, allowed_cpus=[3], idle_elsewhere=[1])
    command = write_confirmation(subject, seen, [Suspect(mechanism, "") for mechanism in REMEDIES]).command

    more = "--dry-run" if kind == Kind.PROCESS else "--dry-run --image=image.tar"
    command = command.replace("tare explain", f"tare explain {more}").replace(PLACEHOLDER, "true")
    done = call("sh", "-c", command, cwd=tmp_path, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert ":cpus=0.5:cpuset=0:memory=256m" in done.stdout + done.stderr
    assert [file.stat().st_mode & 0o777 for file in tmp_path.glob("*.yaml")] == [0o600] * (kind == Kind.KUBERNETES)


@slow
def test_the_profile_finds_what_leaves_no_trace():
    flood = "ping -A -q -w 30 $(ip route | awk '/default/ { print $3 }')"
    planted = {
        "storage": ("", "mkdir /work; cd /work; while :; do seq 50 | xargs touch; rm *; done"),
        "network": ("", flood),
        "on-the-host": ("--network=host", "ping -A -q -w 30 127.0.0.1"),
        "computes": ("", SPINS),
    }
    with after_running(["ip link set lo up", *(watch(name, *each) for name, each in planted.items())]) as folder:
        found = {name: read_answer(folder, name) for name in planted}
    first = {name: mechanisms_of(answer)[:1] for name, answer in found.items()}
    assert first == {"storage": ["storage"], "network": ["network"], "on-the-host": [], "computes": []}, found
    assert "/work" in found["storage"]["suspects"][0]["remedy"] and found["storage"]["suspects"][0]["share"] > 10


def inspect_process(folder, *command):
    with subprocess.Popen(command, start_new_session=True) as process:
        try:
            options = [f"--pid={process.pid}", "--seconds=8", "--json"]
            return json.loads(tare("inspect", *options, env=without_engines(folder)).stdout)
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@slow
def test_a_loop_that_closes_every_descriptor_is_put_down_to_the_limit(tmp_path):
    loop = "import ctypes; close = ctypes.CDLL(None).close\nwhile True: list(map(close, range(3, 4096)))"
    answer = inspect_process(tmp_path, "prlimit", "--nofile=4096", sys.executable, "-c", loop)
    assert mechanisms_of(answer)[:1] == ["nofile"], answer


@slow
@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_processes_that_crowd_on_one_cpu(tmp_path):
    cpu = str(min(os.sched_getaffinity(0)))
    answer = inspect_process(tmp_path, "taskset", "--cpu-list", cpu, "sh", "-c", f"{SPINS} & {SPINS} & {SPINS}")
    assert mechanisms_of(answer) == ["cpuset"], answer
