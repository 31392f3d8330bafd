"""--peer and --vm, and how SSH is used, against real sshd in namespaces."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import journal, machine_state, needs_root, slow, table, tare, wait_for
from machines import Board, network
from probe_image import SEEN, outputs, write_image

pytestmark = [needs_root, slow]
SMALL = ["--scale=smoke", "--rounds=2"]
NETWORK = "--benchmarks=sysbench-cpu,iperf3-send,iperf3-receive,ping,startup"


@pytest.fixture(scope="module")
def lan():
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    # The test's network has no mirror, so this fetches.
    tare("run", *SMALL, NETWORK, "--platforms=podman", "--out", folder / "fetched")
    with network(folder) as made:
        made.guest, made.peer = Board(made, "guest"), Board(made, "peer")
        yield made
    shutil.rmtree(folder)


def verdicts(folder):
    return {(row["platform"], row["benchmark"]): row["verdict"] for row in table(folder / "summary.csv")}


def test_network_tests_cross_the_link_to_the_peer(lan, tmp_path):
    before = machine_state(), lan.call("ip", "-4", "address").stdout
    said = lan.tare("run", *SMALL, NETWORK, "--platforms=podman", "--peer=peer", "--out", tmp_path).stdout
    assert table(tmp_path / "problems.csv") == [] and "crossed a real link, to peer" in said
    assert (machine_state(), lan.call("ip", "-4", "address").stdout) == before
    wait_for(lambda: not lan.peer.leftovers(), 30)

    # With the closure already there: two platforms, two rounds, and 8 MB each.
    crossed = lan.peer.received()
    again = lan.tare("run", *SMALL, NETWORK, "--platforms=podman", "--peer=peer", "--out", tmp_path / "again")
    assert "copying" not in again.stderr and 4 * 7e6 < lan.peer.received() - crossed < 4 * 12e6


def test_a_peer_that_is_on_no_link_is_refused_before_anything_is_measured(lan, tmp_path):
    options = ["run", *SMALL, NETWORK, "--platforms=podman", "--peer=peer", "--out", tmp_path / "out"]
    assert "none of the peer's network cards" in lan.tare(*options, "--peer-address=198.51.100.99", status=1).stderr
    assert "--peer-address" in lan.tare(*options, "--peer-address=127.0.0.1", status=2).stderr
    options[options.index(NETWORK)] = "--benchmarks=sysbench-cpu"
    assert "would do nothing" in lan.tare(*options, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_the_users_image_is_copied_to_a_managed_vm(lan, tmp_path):
    options = ["run", "--image", write_image(tmp_path / "app.tar"), "--rounds=1", "--schedule=launches"]
    tare(*options, "--platforms=native", "--out", tmp_path / "fetched")
    lan.tare(*options, "--platforms=vm", "--vm=guest", "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == {"native": SEEN, "vm": SEEN}


def test_a_managed_vm_takes_turns_with_native_and_holds_containers(lan, tmp_path):
    options = ["run", *SMALL, NETWORK, "--platforms=vm,vm+podman", "--vm=guest"]
    assert "unpaired" not in lan.tare(*options, "--peer=peer", "--out", tmp_path / "peer").stdout
    assert [key for key, verdict in verdicts(tmp_path / "peer").items() if verdict == "skipped"] == [("vm", "startup")]
    assert [one["round"] for one in journal(tmp_path / "peer", "launch")] == [1, 1, 1, 2, 2, 2]
    facts = {one["case"]: one["facts"] for one in journal(tmp_path / "peer", "launch")}
    assert facts["vm+podman"]["scratch_filesystem"] == "overlay" and "cable" in facts["vm"]["network"]
    header = journal(tmp_path / "peer", "run")[0]
    assert header["request"]["machines"]["vm"]["machine"]["id"] != header["machine"]["id"]

    assert "across its boundary" in lan.tare(*options, "--out", tmp_path / "alone").stdout
    assert verdicts(tmp_path / "alone")["vm", "ping"] == "skipped"
    wait_for(lambda: not lan.guest.leftovers(), 30)


def test_a_run_waits_for_a_vm_that_is_away_and_a_killed_one_leaves_nothing_in_it(lan, tmp_path):
    options = [NETWORK, "--scale=smoke", "--platforms=vm,vm+podman", "--vm=guest", "--rounds=40", "--out", tmp_path]
    run = lan.spawn(*lan.command("run", *options), stderr=subprocess.PIPE)
    wait_for(lambda: journal(tmp_path, "sample"))
    # Every new connection is then refused.
    config = lan.config.read_text()
    lan.config.write_text(f"Port 9\n{config}")
    assert any("waiting for it" in line for line in run.stderr)
    rounds = len(journal(tmp_path, "launch"))
    lan.config.write_text(config)
    wait_for(lambda: len(journal(tmp_path, "launch")) > rounds + 2 and lan.guest.leftovers())
    run.kill()
    wait_for(lambda: not lan.guest.leftovers(), 60)
    assert journal(tmp_path, "failure") == []


def test_ssh_decides_about_host_keys_and_each_refusal_names_its_cause(lan, tmp_path):
    def refusal(*options, status=1):
        return lan.tare("run", *SMALL, *options, "--out", tmp_path / "out", status=status).stderr

    assert "does not run systemd" in refusal("--ssh=guest")
    assert "sudo without a password" in refusal("--ssh=visitor@guest")
    assert "SSH failed" in refusal("--ssh=ssh://guest:9")
    assert "no SSH destination" in refusal("--ssh=-oProxyCommand=true", status=2)
    assert "needs --vm" in refusal("--platforms=vm+docker", status=2)
    known = lan.known.read_text()
    try:
        for text in ("", f"{lan.guest.address} {Path(f'{lan.key}.pub').read_text()}"):
            lan.known.write_text(text)
            assert "Host key verification failed" in refusal("--ssh=guest") and lan.known.read_text() == text
    finally:
        lan.known.write_text(known)
    assert not (tmp_path / "out").exists()
