"""The kubernetes engine, on a real single node that `tare node` starts."""

import contextlib
import json
import runpy
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from harness import (
    CHECKOUT,
    HOST,
    LAB,
    call,
    journal,
    machine_state,
    needs_debian_mirror,
    needs_root,
    realise,
    slow,
    table,
    tare,
    wait_for,
)
from probe_image import SEEN, outputs, write_image

pytestmark = [needs_root, slow]
SMOKE = ["--scale=smoke", "--rounds=1"]


@pytest.fixture(scope="module")
def kubeconfig():
    before = machine_state()
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        path = Path(folder, "kubeconfig")
        command = [CHECKOUT / "tare", "node", "--kubeconfig", path, "--scratch", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as node:
            said = ""
            while (line := node.stdout.readline()) and not line.startswith("ready"):
                said += line
            if not line and node.wait() == 77:
                pytest.skip(said.splitlines()[-1])
            assert line, said
            yield path
            node.terminate()
        assert not list(Path(folder).iterdir())
    assert machine_state() == before


@pytest.fixture(scope="module")
def kubectl_command(kubeconfig):
    spec = '{ packages = [ "kubernetes-client" ]; programs.kubectl = "usr/bin/kubectl"; }'
    program = realise(f'{LAB}.hosts.{HOST}.pkgs.tools "kubectl" {spec}').stdout.strip() + "/bin/kubectl"
    with tempfile.TemporaryDirectory() as cache:
        yield [program, "--kubeconfig", kubeconfig, "--context=tare", "--cache-dir", cache]


@pytest.fixture(scope="module")
def kubectl(kubectl_command):
    return lambda *words: call(*kubectl_command, *words).stdout


def cluster(kubeconfig, platforms="kubernetes"):
    return ["--platforms", platforms, "--kubeconfig", kubeconfig, "--context=tare"]


def own_namespaces(kubectl):
    return [name for name in kubectl("get", "namespaces", "--output=name").split() if "/tare-" in name]


def test_ordinary_benchmarks_and_applications_run_in_pods_and_the_namespace_goes(kubeconfig, kubectl, tmp_path):
    names = ["sysbench-cpu", "sysbench-fsync", "iperf3-send", "ping", "cyclictest", "startup", "dds"]
    tare(
        "run",
        "--benchmarks",
        ",".join(names),
        *cluster(kubeconfig, "kubernetes,kubernetes@2"),
        *SMOKE,
        "--out",
        tmp_path,
    )
    measured = {(row["platform"], row["benchmark"]) for row in table(tmp_path / "samples.csv")}
    assert measured >= {("kubernetes@2", "dds"), *(("kubernetes", name) for name in names)}
    facts = next(one["facts"] for one in journal(tmp_path, "launch") if one["platform"] == "kubernetes")
    assert (facts["scratch_filesystem"], facts["network"]) == ("overlay", "eth0")
    assert not own_namespaces(kubectl)


def test_a_pod_that_stays_pending_is_a_failed_row_with_the_clusters_reason(kubeconfig, kubectl, tmp_path):
    kubectl("cordon", "tare")
    try:
        tare("run", "--benchmarks=sysbench-cpu", *cluster(kubeconfig), *SMOKE, "--out", tmp_path, status=1)
    finally:
        kubectl("uncordon", "tare")
    (row,) = table(tmp_path / "problems.csv")
    assert row["status"] == "failed" and "stayed pending" in row["cause"] and "were unschedulable" in row["cause"]


def test_a_watch_that_the_cluster_refuses_or_ends_is_opened_again(kubectl_command):
    follow = runpy.run_path(str(CHECKOUT / "containers/pods/watch.py"))["Events"]
    watch = "--raw=/api/v1/namespaces?watch=1&fieldSelector=metadata.name%3Ddefault"
    future = "resourceVersion=99999999&resourceVersionMatch=NotOlderThan&sendInitialEvents=true&allowWatchBookmarks=1"
    with contextlib.closing(follow([*kubectl_command, "get", f"{watch}&{future}"])) as events:
        wait_for(lambda: events.next(time.monotonic() + 3) or events.error)
        assert events.error
        events.command = [*kubectl_command, "get", f"{watch}&resourceVersion=0&timeoutSeconds=1"]
        # Each new watch announces the namespace once.
        assert [events.next(time.monotonic() + 60)["type"] for _ in range(2)] == ["ADDED", "ADDED"]
        assert not events.error


def test_a_pod_runs_the_users_image_as_it_says(kubeconfig, tmp_path):
    options = ["--image", write_image(tmp_path / "app.tar"), "--rounds=1", "--schedule=launches"]
    tare("run", *options, *cluster(kubeconfig), "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == {"native": SEEN, "kubernetes": SEEN}


@needs_debian_mirror
def test_a_service_in_a_pod_answers_a_load_from_the_node(kubeconfig, tmp_path):
    tare("run", CHECKOUT / "docs/examples/redis.toml", *cluster(kubeconfig), "--rounds=1", "--out", tmp_path)
    assert {row["platform"] for row in table(tmp_path / "samples.csv")} == {"native", "kubernetes"}


def start_a_long_command(kubeconfig, kubectl, out):
    command = '--command=test -e /etc/debian_version && { [ -z "$(grep kubelet /proc/self/mountinfo)" ] || sleep 600; }'
    run = subprocess.Popen([CHECKOUT / "tare", "run", command, *cluster(kubeconfig), "--rounds=1", "--out", out])
    wait_for(lambda: run.poll() is not None or any(one["platform"] == "kubernetes" for one in journal(out, "launch")))
    (pod,) = json.loads(kubectl("get", "pods", "--all-namespaces", "--output=json"))["items"]
    return run, pod["metadata"]


def test_a_pod_that_is_killed_is_a_failed_row(kubeconfig, kubectl, tmp_path):
    run, pod = start_a_long_command(kubeconfig, kubectl, tmp_path)
    kubectl("delete", "pod", "--namespace", pod["namespace"], pod["name"])
    assert run.wait() == 1
    (row,) = table(tmp_path / "problems.csv")
    assert (row["platform"], row["status"]) == ("kubernetes", "failed") and "the pod" in row["cause"]


def test_after_kill_9_the_next_command_removes_the_namespace(kubeconfig, kubectl, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    run, _ = start_a_long_command(kubeconfig, kubectl, tmp_path / "out")
    run.send_signal(signal.SIGKILL)
    run.wait()
    assert own_namespaces(kubectl)
    tare("list")
    assert not own_namespaces(kubectl)


def test_no_default_cluster_or_context_is_ever_used(kubeconfig, tmp_path):
    env = {"KUBECONFIG": str(kubeconfig)}
    for flags in ([], ["--kubeconfig", kubeconfig], ["--kubeconfig", kubeconfig, "--context="], ["--context=tare"]):
        done = tare("run", "--platforms=kubernetes", "--rounds=1", *flags, env=env, status=2)
        assert "never uses a default" in done.stderr
    named = ["--platforms=kubernetes", "--kubeconfig", kubeconfig, "--context=other"]
    tare("run", "--benchmarks=sysbench-cpu", *named, *SMOKE, "--out", tmp_path, status=1)
    assert "other" in table(tmp_path / "problems.csv")[0]["cause"]
