"""--ssh against two of our own images in QEMU, with the link and the power cut."""

import re
import shutil
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from compose_shop import LOAD, platforms_with_page, write_shop
from harness import HOST, journal, needs_root, slow, table, tare
from machines import Emulated, network
from probe_image import SEEN, outputs, write_image

pytestmark = [needs_root, slow]
# One manifest for all, so that each machine gets one closure.
WORK = ["--scale=smoke", "--benchmarks=sysbench-cpu,iperf3-send"]
LEFT = "ls -d /etc/systemd/system/*/tare-[rp]* /etc/systemd/system/tare-[rp]* /var/lib/tare/jobs/* /var/tmp/tare-*"


@pytest.fixture(scope="module")
def lan():
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    # The test's network has no mirror, so this fetches.
    tare("run", *WORK, "--rounds=1", "--platforms=native", "--out", folder / "fetched")
    with network(folder) as made:
        made.one, made.two = Emulated(made, "one", 1), Emulated(made, "two", 2)
        for machine in (made.one, made.two):
            machine.await_ssh()
        yield made
    shutil.rmtree(folder)


def hear(process, *texts, cuts=None):
    heard = ""
    for line in process.stderr:
        heard += line
        for pattern in [pattern for pattern in cuts or {} if re.match(pattern, line)]:
            cuts.pop(pattern)()
        if all(text in heard for text in texts):
            return heard
    raise AssertionError(heard)


def test_two_machines_outlast_the_laptop_the_link_and_the_power_and_give_one_report(lan, tmp_path):
    out, rounds = tmp_path / "out", 3
    options = [*WORK, "--platforms=native:control", f"--rounds={rounds}", "--ssh=one", "--ssh=two"]
    first = lan.spawn(*lan.command("run", *options, "--out", out), stderr=subprocess.PIPE)
    # The second benchmark begins after two samples.
    cuts = {"one: .* round 1/": lambda: lan.one.set_link("off"), "two: .* round 1/.* iperf3-send": lan.two.power_off}
    hear(first, "one: SSH failed", "two: SSH failed", cuts=cuts)
    assert "another command is attached" in lan.tare("resume", out, status=1).stderr
    first.kill()

    lan.two.power_on()
    second = lan.spawn(*lan.command("resume", out), stderr=subprocess.PIPE)
    hear(second, "one: SSH failed")
    lan.one.set_link("on")
    said = second.communicate()
    assert second.returncode == 0, said

    assert [len(journal(out / name, "resume")) for name in ("one", "two")] == [0, 1]
    before, after = (out / "two/journal.jsonl").read_text().split('"type": "resume"')
    assert 2 <= before.count('"type": "sample"') == 4 * rounds - after.count('"type": "sample"') < 4 * rounds
    hosts = [f"{HOST}@{name}:emulated" for name in ("one", "two")]
    assert [(row["host"], row["n"]) for row in table(out / "summary.csv")] == [
        (host, str(rounds)) for host in hosts for _ in range(4)
    ]
    assert all(host in (out / "report.html").read_text() for host in hosts)
    assert all(
        (out / name / one["raw"]).read_text() for name in ("one", "two") for one in journal(out / name, "sample")
    )
    assert [machine.ssh(LEFT, status=None) for machine in (lan.one, lan.two)] == ["", ""]
    tare("report", out)


def test_a_run_with_a_peer_is_detached_stopped_and_resumed_and_then_is_a_baseline(lan, tmp_path):
    for machine in (lan.one, lan.two):
        card = f"$(ip -o link | grep 02:00:00:00:01:0{machine.number} | cut -d: -f2)"
        machine.ssh(f"ip address add 192.0.2.{machine.number}/24 dev {card}")
    base, common = tmp_path / "base", [*WORK, "--peer=two", "--peer-address=192.0.2.2"]
    command = lan.command("run", *common, "--platforms=native", "--rounds=5", "--ssh=one", "--out", base)
    run = lan.spawn(*command, stderr=subprocess.PIPE)
    hear(run, "round 2")
    run.send_signal(signal.SIGINT)
    assert "detached" in run.communicate()[1] and run.returncode == 1
    lan.tare("stop", base)
    kept = journal(base, "sample")
    assert 2 <= len(kept) < 10 and not journal(base, "end")
    assert [machine.ssh(LEFT, status=None) for machine in (lan.one, lan.two)] == ["", ""]
    lan.tare("resume", base)
    assert journal(base, "sample")[: len(kept)] == kept and len(table(base / "samples.csv")) == 10
    assert "198.18.0.2" not in (base / "raw/native.iperf3-send.1.txt").read_text()

    out = tmp_path / "apart"
    said = lan.tare("run", *common, "--platforms=vm", "--rounds=2", "--vm=one", "--baseline", base, "--out", out).stdout
    assert "could not be interleaved" in said and "unpaired" in (out / "report.html").read_text()
    assert [(row["platform"], row["n"]) for row in table(out / "summary.csv")] == [("native", "5"), ("vm", "2")] * 2
    assert {one["case"] for one in journal(out, "launch")} == {"vm"}
    assert len(list(out.glob("raw/baseline/*"))) == 10


def test_the_users_image_is_copied_to_the_machine_where_only_root_can_read_it(lan, tmp_path):
    options = ["run", "--image", write_image(tmp_path / "app.tar"), "--platforms=nspawn", "--rounds=1"]
    tare(*options, "--schedule=launches", "--out", tmp_path / "fetched")
    lan.tare(*options, "--schedule=launches", "--ssh=one", "--out", tmp_path / "out")
    assert outputs(tmp_path / "out") == {"native": SEEN, "nspawn": SEEN}
    mode, owner = lan.one.ssh("stat -c '%a %U' /var/lib/tare/store/workload-*").split()
    # A set-group bit that it may have inherited gives nobody access.
    assert (int(mode, 8) & 0o777, owner) == (0o700, "root")


def test_the_users_neighbour_competes_there(lan, tmp_path):
    options = ["run", *WORK, "--platforms=native", "--rounds=1", "--neighbour-command=while :; do :; done"]
    tare(*options, "--out", tmp_path / "fetched")
    lan.tare(*options, "--ssh=one", "--out", tmp_path / "out")
    used = [sample["neighbour"]["cpus"] for sample in journal(tmp_path / "out", "sample") if "neighbour" in sample]
    assert len(used) == 2 and min(used) > 0


def test_a_compose_file_is_measured_there_under_its_load(lan, tmp_path):
    options = ["run", *write_shop(tmp_path), LOAD, "--platforms=nspawn", "--rounds=1", "--schedule=launches"]
    tare(*options, "--out", tmp_path / "fetched")
    lan.tare(*options, "--ssh=one", "--out", tmp_path / "out")
    assert platforms_with_page(tmp_path / "out") == ["native", "nspawn"]


def test_a_service_is_measured_there_under_its_load(lan, tmp_path):
    (tmp_path / "mine.toml").write_text("""
        [service]
        command = "set -- /nix/store/*-shell-*/bin/busybox; exec $1 nc -ll -p 8000 -e $1 echo hello"
        port = 8000
        [load]
        command = "read -r answer </dev/tcp/$TARE_HOST/$TARE_PORT; [ $answer = hello ]"
    """)
    options = ["run", tmp_path / "mine.toml", "--platforms=nspawn", "--rounds=1", "--schedule=launches"]
    tare(*options, "--out", tmp_path / "fetched")
    lan.tare(*options, "--ssh=one", "--out", tmp_path / "out")
    assert {sample["case"] for sample in journal(tmp_path / "out", "sample")} == {"native", "nspawn"}


def test_a_default_name_that_is_taken_gets_a_number(lan, tmp_path):
    for moment in range(int(time.time()), int(time.time()) + 600):
        (tmp_path / time.strftime(f"results/quick-{HOST}-%Y%m%d-%H%M%S", time.localtime(moment))).mkdir(parents=True)
    lan.tare("run", *WORK, "--platforms=native:control", "--rounds=1", "--ssh=one", cwd=tmp_path)
    (samples,) = tmp_path.glob("results/*/samples.csv")
    assert samples.parent.name.endswith("-2")
