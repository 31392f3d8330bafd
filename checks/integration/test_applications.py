"""Applications of several processes, in no, one and many containers."""

import os

import pytest

from harness import copy_checkout, journal, machine_state, needs_root, slow, table, tare

pytestmark = needs_root
SMOKE = ["--scale=smoke", "--rounds=1"]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    out, before = tmp_path_factory.mktemp("stack"), machine_state()
    platforms = "--platforms=nspawn@5,nspawn@10,nspawn@17,podman@26,podman@3,native@10"
    tare("run", "--benchmarks=driving-stack", platforms, *SMOKE, "--out", out)
    assert machine_state() == before and journal(out, "sample")
    return out


@slow
def test_each_split_has_its_number_of_containers_and_the_papers_ten_modules(stack):
    timelines = {one["case"]: one["timeline"]["rerun"] for one in journal(stack, "sample")}
    counts = {platform: one["containers"] for platform, one in timelines.items()}
    assert counts == {"native": 1, "native@10": 10, "nspawn@5": 5, "nspawn@10": 10, "nspawn@17": 17, "podman@26": 26}
    assert {len(one["spans"]) for one in timelines.values()} == {11}
    assert {(row["platform"], row["remedy"]) for row in table(stack / "problems.csv")} == {
        ("podman@3", "It has 1, 10, 17, 26, 5, many.")
    }


@slow
def test_the_parts_of_a_latency_and_of_a_start_add_up(stack):
    for values in (one["values"] for one in journal(stack, "sample")):
        assert values["idle"] + values["communication"] + values["computation"] == pytest.approx(values["latency"])
        assert values["launch_first"] + values["start_first"] == pytest.approx(values["total_first"])
        assert values["recovery"] > 0


@slow
def test_a_first_run_reads_its_programs_from_the_disk(stack):
    assert all(one["timeline"]["first"]["major_faults"] > 0 for one in journal(stack, "sample"))


@slow
def test_the_report_names_the_stand_in_and_the_best_split(stack):
    page = (stack / "report.html").read_text()
    assert "The best split of driving-stack (stand-in for Autoware) under nspawn" in page
    assert len(list((stack / "figures").glob("timeline*.svg"))) == 6


@slow
def test_the_loaded_stack_gives_its_tail_and_what_it_delivered(tmp_path):
    tare("run", "--benchmarks=driving-stack-loaded", "--platforms=docker:network=host@many", *SMOKE, "--out", tmp_path)
    samples = journal(tmp_path, "sample")
    assert len(samples) == 2 and (tmp_path / "report.html").exists()
    for values in (sample["values"] for sample in samples):
        assert 0 < values["latency"] <= values["latency_p99"] <= values["latency_max"] and values["delivered"] > 0


@slow
def test_dds_crosses_between_two_containers_with_nothing_lost(tmp_path):
    tare("run", "--benchmarks=dds,apriltag,ping", "--platforms=docker@2", *SMOKE, "--out", tmp_path)
    samples = {(one["case"], one["benchmark"]): one for one in journal(tmp_path, "sample")}
    assert samples["docker@2", "dds"]["details"]["8MB"] == "3 delivered, 0 lost"
    assert samples["docker@2", "apriltag"]["values"]["delivered_10"] > 0
    log = (tmp_path / samples["docker@2", "dds"]["raw"]).read_text()
    assert len({line.split()[2] for line in log.splitlines() if line.split()[1] == "up"}) == 2
    assert [row["cause"] for row in table(tmp_path / "problems.csv")] == ["only an application can be split"]


@slow
def test_dds_shares_memory_between_containers_and_none_with_the_machine(tmp_path):
    before, platforms = set(os.listdir("/dev/shm")), {"native", "docker", "docker@2", "podman@2", "nspawn@2"}
    tare("run", "--benchmarks=dds-shared-memory", "--platforms", ",".join(platforms), *SMOKE, "--out", tmp_path)
    delivered = {one["case"]: one["details"]["8MB"] for one in journal(tmp_path, "sample")}
    assert delivered == dict.fromkeys(platforms, "3 delivered, 0 lost")
    assert not [name for name in set(os.listdir("/dev/shm")) - before if name == "root" or "iceoryx" in name]


@slow
def test_dds_that_falls_back_to_udp_is_no_figure_of_shared_memory(tmp_path):
    checkout = copy_checkout(tmp_path / "tare")
    source = checkout / "benchmarks/dds/echo.c"
    source.write_text(source.read_text().replace("<Enable>true", "<Enable>false"))
    options = ["--benchmarks=dds-shared-memory", "--platforms=native", "--out", tmp_path / "out"]
    tare("run", *SMOKE, *options, checkout=checkout, status=1)
    assert "not through shared memory" in table(tmp_path / "out/problems.csv")[0]["cause"]


@slow
def test_an_application_runs_in_a_guest_alone_and_in_containers_there(tmp_path):
    tare("run", "--benchmarks=dds", "--platforms=tcg@2,tcg+nspawn@2", *SMOKE, "--guest-memory=1024", "--out", tmp_path)
    measured = {row["platform"] for row in table(tmp_path / "samples.csv") if row["metric"] == "rtt_1kB"}
    assert measured == {"native", "tcg@2", "tcg+nspawn@2"}


@pytest.mark.parametrize(
    ("platform", "said"),
    [
        ("native:control@2", "cannot be split"),
        ("docker@0", "needs a number"),
        ("podman:rootless@2", "cannot reach each other"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(platform, said):
    assert said in tare("run", "--benchmarks=dds", "--platforms", platform, "--dry-run", status=2).stderr
