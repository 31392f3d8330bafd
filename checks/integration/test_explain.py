"""`tare explain` against the real engines, on causes that were planted."""

import json
import math
import re

import pytest

from harness import facts_of, journal, needs_root, slow, table, tare
from image_builder import busybox_layer, docker_archive, tar

pytestmark = needs_root
DOCKER = ["--platforms=docker", "--timeout=120"]
COMPUTATION = "awk 'BEGIN { for (i = 0; i < 3000000; i++) sum += i }'"
# No load of the machine can hide these.
WAITS_ON_OVERLAY = "seq 50 | xargs touch; sleep 0.1; [ $(stat -f -c %T .) != overlayfs ] || sleep 1"
WAITS_IF_FILTERED = "! grep -q '^Seccomp:.2' /proc/self/status || sleep 1"


def explain(folder, *arguments):
    return tare("explain", *arguments, "--out", folder).stdout


def causes_in(folder, metric=None):
    rows = table(folder / "causes.csv")
    return {row["mechanism"] for row in rows if row["verdict"] == "cause" and metric in (None, row["metric"])}


def largest_gain(folder, metric):
    rows = [row for row in table(folder / "causes.csv") if row["metric"] == metric]
    return max(rows, key=lambda row: float(row["gain"]))["mechanism"]


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    options = ["--mechanisms=storage", "--schedule=launches", "--rounds=4"]
    return folder, explain(folder, *DOCKER, *options, f"--command={WAITS_ON_OVERLAY}")


def test_it_names_the_cause_gives_the_flag_measures_it_afresh_and_can_be_reported_again(explained, tmp_path):
    folder, said = explained
    assert causes_in(folder) == {"storage"}
    said = " ".join(said.split())
    assert re.search("The overlay layer (causes|costs)", said) and "`--volume" in said and "in 4 fresh rounds" in said
    fresh = [launch for launch in journal(folder, "launch") if launch["case"].endswith("/fresh")]
    on_volume = [launch["facts"]["scratch_filesystem"] for launch in fresh if "volume" in launch["case"]]
    assert len(on_volume) == 4 and "overlay" not in on_volume
    assert list(folder.glob("figures/waterfall*.svg"))

    counts = {line["case"]: line for line in journal(folder, "counts")}
    assert list(counts) == ["native", "docker", "docker:storage=volume"]
    for line in counts.values():
        assert line["counters"]["minor_faults"] > 100 and line["counters"]["packets_sent"] < 50
        assert {call["name"]: call["calls"] for call in line["system_calls"]}.get("utimensat", 50) == 50
        assert "clock_nanosleep" in [call["name"] for call in line["system_calls"]]
        assert ("cycles" in line["counters"]) != ("cycles" in line["uncounted"])

    tare("report", folder, "--out", tmp_path)
    assert (tmp_path / "causes.csv").read_text() == (folder / "causes.csv").read_text()


def test_a_mechanism_that_no_platform_has_is_refused():
    said = tare("explain", *DOCKER, "--mechanisms=storge", "--dry-run", status=2).stderr
    assert "'storage'?" in said


@slow
def test_each_planted_cause_is_found(tmp_path):
    explain(tmp_path, *DOCKER, "--benchmarks=bonnie++,ping,system-calls", "--rounds=12")
    for metric, cause in {"seq_create": "storage", "rtt_avg": "network", "rate": "seccomp"}.items():
        assert cause in causes_in(tmp_path, metric) and largest_gain(tmp_path, metric) == cause


@slow
def test_two_causes_are_found_and_remedied_together(tmp_path):
    options = ["--mechanisms=storage,seccomp", "--schedule=launches", "--rounds=4"]
    explain(tmp_path, *DOCKER, *options, f"--command={WAITS_ON_OVERLAY}; {WAITS_IF_FILTERED}")
    assert causes_in(tmp_path) == {"storage", "seccomp"}
    (remedy,) = journal(tmp_path, "remedies")[0]["remedies"]
    assert remedy["remedied"] == "docker:seccomp=off:storage=volume"


@slow
def test_plain_computation_has_no_cause(tmp_path):
    # By design, about one run in forty names a cause by chance. Two in a row are a fault.
    for folder in (tmp_path / "first", tmp_path / "second"):
        explain(folder, *DOCKER, f"--command={COMPUTATION}", "--rounds=5")
        assert all(math.isfinite(float(row["ci_low"])) for row in table(folder / "causes.csv"))
        if not causes_in(folder):
            return
    pytest.fail(f"both runs named a cause: {causes_in(folder)}")


@slow
def test_a_quota_is_found_in_an_emulated_guest(tmp_path):
    options = ["--platforms=tcg+podman:cpus=0.1", "--guest-memory=1024", "--guest-cpus=1", "--rounds=3"]
    said = explain(
        tmp_path, *options, "--mechanisms=cpus,hugepages,vhost", "--benchmarks=sysbench-cpu", "--timeout=300"
    )
    (row,) = table(tmp_path / "causes.csv")
    assert (row["mechanism"], row["verdict"]) == ("cpus", "cause") and row["remedy"].startswith("Emulated")
    assert "Layer by layer, tcg adds" in said and "vhost needs KVM" in said


@slow
def test_the_profiles_of_two_versions_name_the_new_work_and_the_new_wait(tmp_path):
    work = "head -c 2000000 /dev/zero | md5sum"
    versions = [f"--command={work}", f"--command={work}; sleep 0.5; head -c 150000000 /dev/zero | sha512sum"]
    said = " ".join(explain(tmp_path, *versions, "--rounds=4").split())
    assert re.search(r"sleep waiting in \w*nanosleep", said), said
    (leads,) = tmp_path.glob("tables/leads*.md")
    assert "sha512sum running" in leads.read_text() and list(tmp_path.glob("figures/flame*.svg"))


@slow
def test_the_folder_that_a_server_of_a_docker_run_line_writes_to_is_put_on_a_volume(tmp_path):
    page = b"#!/bin/sh\ntouch /srv/data/$$\n[ $(stat -f -c %T /srv/data) != overlayfs ] || sleep 1\necho; echo ok\n"
    image, files = tmp_path / "shop.tar", {"srv/www/cgi-bin/save": page, "srv/data/0": b""}
    image.write_bytes(docker_archive([busybox_layer(), tar(files)], {"Env": ["PATH=/bin"]}))
    load = ["--http=/cgi-bin/save", "--connections=1", "--duration=1", "--rounds=3", "--mechanisms=storage,log,shm"]
    line = ["docker", "run", "-p", "8080:80", "--log-opt=max-size=1m", "app:1", "httpd", "-f", "-h", "/srv/www"]
    tare("explain", *DOCKER, f"--image={image}", *load, "--out", out := tmp_path / "out", "--", *line)
    assert not table(out / "problems.csv") and largest_gain(out, "p50") == "storage"
    how = {switch["name"]: switch.get("how", "") for switch in journal(out, "survey")[0]["switches"]}
    assert how.keys() == {"storage", "log", "shm"} and "`--volume VOLUME:/srv/data`" in how["storage"]


@slow
def test_a_line_with_a_terminal_and_a_port_on_localhost_gets_both_under_docker(tmp_path):
    image = tmp_path / "shop.tar"
    files = {"srv/cgi-bin/who": b'#!/bin/sh\necho; echo "saw $SHOWN $REMOTE_ADDR"\n'}
    image.write_bytes(docker_archive([busybox_layer(), tar(files)], {"Env": ["PATH=/bin"]}))
    server = "if [ -t 1 ]; then SHOWN=terminal; else SHOWN=pipe; fi; export SHOWN; exec httpd -f -p 0.0.0.0:80 -h /srv"
    line = ["docker", "run", "-t", "-p", "127.0.0.1:8080:80", "app:1", "sh", "-c", server]
    load = 'exec 3<>/dev/tcp/$TARE_HOST/$TARE_PORT; printf "GET /cgi-bin/who HTTP/1.0\\r\\n\\r\\n" >&3'
    load += "; cat <&3; sleep 1"
    options = ["--platforms=docker,docker:proxy=off:tty=off", f"--image={image}", f"--load={load}", "--rounds=1"]
    tare("run", *options, "--out", out := tmp_path / "out", "--", *line)
    seen = {
        sample["case"]: re.search(r"saw (.*)", (out / sample["raw"]).read_text())[1]
        for sample in journal(out, "sample")
    }
    # The proxy connects from the bridge's own address.
    direct = "pipe 198.18.0.2"
    assert seen == {"native": direct, "docker": "terminal 172.17.0.1", "docker:proxy=off:tty=off": direct}


@slow
def test_a_mechanism_of_gvisor_is_either_turned_off_or_left_with_a_cause(tmp_path):
    options = ["--platforms=gvisor", "--mechanisms=platform,netstack", "--command=true", "--rounds=2"]
    said = " ".join(explain(tmp_path, *options).split())
    (survey,) = journal(tmp_path, "survey")
    stuck, switches = survey.get("stuck", {}), {switch["name"]: switch["variant"] for switch in survey["switches"]}
    assert sorted([*stuck, *switches]) == ["netstack", "platform"]
    assert all(f"The mechanism {name} of gvisor was left as it is" in said for name in stuck)
    facts = facts_of(tmp_path)
    assert ("netstack" in stuck) == (facts["gvisor"]["gvisor_network"] == "host")
    assert "platform" in stuck or facts[switches["platform"]]["gvisor_platform"] == "kvm"


def test_the_proxy_is_no_parameter_of_the_users_own_docker_whose_firewall_is_the_machines():
    engines = json.loads(tare("list", "--json").stdout)["engines"]
    assert "proxy" in engines["docker"]["parameters"] and "proxy" not in engines["docker:installed"]["parameters"]
