"""Every container engine and every first benchmark, for real."""

import json

import pytest

from harness import journal, machine_state, needs_root, table, tare

pytestmark = needs_root
MAIN = ["podman", "podman:rootless", "docker", "nspawn"]
VARIANTS = ["podman:volume", "podman:unconfined", "docker:volume", "docker:unconfined"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    before, folder = machine_state(), tmp_path_factory.mktemp("engines")
    tare("run", "--scale=smoke", "--rounds=1", "--platforms", ",".join(MAIN), "--out", folder / "main")
    benchmarks = "--benchmarks=sysbench-fsync,ping,startup"
    tare(
        "run",
        "--scale=smoke",
        "--rounds=2",
        benchmarks,
        "--platforms",
        ",".join(VARIANTS),
        "--out",
        folder / "variants",
    )
    assert machine_state() == before
    return folder


@pytest.fixture(scope="module")
def facts(runs):
    return {entry["case"]: entry["facts"] for run in runs.iterdir() for entry in journal(run, "launch")}


def test_every_benchmark_scores_on_every_engine(runs):
    benchmarks = json.loads(tare("list", "--json").stdout)["studies"]["quick"]["benchmarks"]
    samples = table(runs / "main/samples.csv")
    assert {(row["platform"], row["benchmark"]) for row in samples} == {
        (p, b) for p in ["native", *MAIN] for b in benchmarks
    }
    assert all(float(row["value"]) > 0 for row in samples)
    assert table(runs / "main/problems.csv") == table(runs / "variants/problems.csv") == []


def test_the_tables_have_the_documented_columns(runs):
    samples = table(runs / "variants/samples.csv")
    assert ",".join(samples[0]) == "host,platform,benchmark,metric,unit,better,round,value,case"
    summary = table(runs / "variants/summary.csv")
    columns = "host,platform,benchmark,metric,unit,n,mean,relative,ci_low,ci_high,verdict,reference,without,case"
    assert ",".join(summary[0]) == columns
    assert all(float(row["ci_low"]) <= float(row["relative"]) for row in summary if row["platform"] != "native")


def test_raw_output_parses_to_the_journalled_value(runs):
    sample = next(one for one in journal(runs / "main", "sample") if one["benchmark"] == "fio")
    assert sample["values"].items() <= json.loads(tare("parse", "fio", runs / "main" / sample["raw"]).stdout).items()


def test_the_pinned_ping_runs_and_not_busyboxes(runs):
    outputs = [path.read_text() for path in (runs / "main/raw").glob("*.ping.*")]
    assert len(outputs) == 1 + len(MAIN) and all("mdev" in output for output in outputs)


@pytest.mark.parametrize(("run", "platforms"), [("main", MAIN), ("variants", VARIANTS)])
def test_all_else_is_held_equal(runs, run, platforms):
    facts = {entry["case"]: entry["facts"] for entry in journal(runs / run, "launch")}
    assert set(facts) == {"native", *platforms}
    for name in ("user", "environment", "working_path", "cpus", "memory", "kernel"):
        assert len({one[name] for one in facts.values()}) == 1, name


def test_a_layer_is_an_overlay_that_honours_fsync_and_a_volume_is_the_disk(facts):
    for platform, one in facts.items():
        direct = platform in ("native", "nspawn") or platform.endswith(":volume")
        assert one["scratch_filesystem"] == (facts["native"]["scratch_filesystem"] if direct else "overlay"), platform


def test_only_the_unconfined_variants_go_without_seccomp(facts):
    assert {name for name, one in facts.items() if one["seccomp"] == "off"} == {
        "native",
        "podman:unconfined",
        "docker:unconfined",
    }


def test_each_engine_has_its_default_network(facts):
    assert [facts[name]["network"] for name in MAIN] == ["eth0", "tap0", "eth0", "wire"]
    assert [name for name, one in facts.items() if one["user_namespace"] == "yes"] == ["podman:rootless"]
