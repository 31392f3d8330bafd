"""The kubernetes engines, on a real single node: that of `tare node`, or the one that a launch starts for itself."""

import contextlib
import json
import os
import re
import runpy
import shutil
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
    copy_checkout,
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

pytestmark = [needs_root, slow, pytest.mark.skipif(not shutil.which("micromamba"), reason="micromamba is not on PATH")]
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
    facts = next(one["facts"] for one in journal(tmp_path, "launch") if one["case"] == "kubernetes")
    assert (facts["scratch_filesystem"], facts["network"]) == ("overlay", "eth0")
    assert not own_namespaces(kubectl)


def test_an_applications_pods_are_made_in_one_call_and_attaching_is_not_timed(tmp_path):
    before = machine_state()
    tare("run", "--benchmarks=driving-stack", "--platforms=kubernetes:own@5", *SMOKE, "--out", tmp_path)
    sample = next(one for one in journal(tmp_path, "sample") if one["case"] != "native")
    lines = [line.split() for line in (tmp_path / sample["raw"]).read_text().splitlines()]
    launch, created, go = (
        next(float(w[0]) for w in lines if w[1:3] == [k, "first"]) for k in ("launch", "created", "go")
    )
    assert launch < created < go and len({words[2] for words in lines if words[1:2] == ["up"]}) >= 5
    values = sample["values"]
    assert values["launch_first"] == pytest.approx(created - launch)
    assert values["total_first"] == pytest.approx(values["launch_first"] + values["start_first"])
    assert machine_state() == before


def test_pods_run_inside_a_guest_with_no_cluster_named(tmp_path):
    options = ["--benchmarks=sysbench-fsync,ping,iperf3-receive,dds", "--guest-memory=2048", "--out", tmp_path]
    tare("run", "--platforms=tcg+kubernetes", *SMOKE, *options)
    assert table(tmp_path / "problems.csv") == []
    measured = {row["benchmark"] for row in table(tmp_path / "samples.csv") if row["platform"] == "tcg+kubernetes"}
    assert measured == {"sysbench-fsync", "ping", "iperf3-receive", "dds"}
    facts = next(one["facts"] for one in journal(tmp_path, "launch") if one["case"] != "native")
    assert (facts["scratch_filesystem"], facts["default_route"]) == ("overlay", "to 198.19.0.1")
    assert facts["kernel"] != os.uname().release and "kubernetes-server" in (tmp_path / "report.html").read_text()


def test_a_download_with_another_hash_is_refused_with_the_status_of_a_skip(tmp_path):
    checkout = copy_checkout(tmp_path / "tare")
    pins = checkout / "containers/node/programs.nix"
    pins.write_text(re.sub(r'sha256 = "\w+"', f'sha256 = "{"0" * 52}"', pins.read_text()))
    done = tare("node", "--kubeconfig", tmp_path / "kubeconfig", checkout=checkout, status=77)
    assert "is not the pinned one" in done.stderr


def test_a_node_that_does_not_list_its_pause_image_lends_its_smallest():
    choose = runpy.run_path(str(CHECKOUT / "containers/pods/cluster.py"))["choose_image"]
    largest = [{"names": [f"app:{size}"], "sizeBytes": size} for size in range(150, 100, -1)]
    assert choose([*largest, {"names": None, "sizeBytes": 1}]) == "app:101"
    assert choose([*largest, {"names": ["pause:3"], "sizeBytes": 120}]) == "pause:3"
    assert choose([]) is None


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
    tare("run", *options, *cluster(kubeconfig, "kubernetes,kubernetes:own"), "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == {"native": SEEN, "kubernetes": SEEN, "kubernetes:own": SEEN}


@needs_debian_mirror
def test_a_service_in_a_pod_answers_a_load_from_the_node(kubeconfig, tmp_path):
    tare("run", CHECKOUT / "docs/examples/redis.toml", *cluster(kubeconfig), "--rounds=1", "--out", tmp_path)
    assert {row["platform"] for row in table(tmp_path / "samples.csv")} == {"native", "kubernetes"}


def start_a_long_command(kubeconfig, kubectl, out):
    command = '--command=test -e /etc/debian_version && { [ -z "$(grep kubelet /proc/self/mountinfo)" ] || sleep 600; }'
    run = subprocess.Popen([CHECKOUT / "tare", "run", command, *cluster(kubeconfig), "--rounds=1", "--out", out])
    wait_for(lambda: run.poll() is not None or any(one["case"] == "kubernetes" for one in journal(out, "launch")))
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
