"""Every benchmark, really running."""

import json

import pytest

from harness import HOST, LAB, call, instantiate, journal, needs_root, realise, slow, table, tare

CATALOG = json.loads(tare("list", "--json").stdout)["benchmarks"]
# Each large one alone, so that a missing library cannot come from another's closure.
GROUPS = {"light": [name for name, one in CATALOG.items() if not one["large"]]}
for name, one in CATALOG.items():
    # test_gpus.py runs those that need a GPU.
    if one["large"] and one["gpu"] != "cuda":
        GROUPS.setdefault(one["tool"], []).append(name)


def program(name):
    return realise(f"{LAB}.hosts.{HOST}.benchmarks.{name}.tools").stdout.strip() + f"/bin/{name}"


@needs_root
@pytest.mark.parametrize("group", [pytest.param(group, marks=[] if group == "light" else slow) for group in GROUPS])
def test_a_benchmark_does_the_same_work_natively_and_in_a_container(tmp_path, group):
    names = GROUPS[group]
    tare("run", "--benchmarks", ",".join(names), "--platforms=podman", "--scale=smoke", "--rounds=1", "--out", tmp_path)
    measured = {(row["platform"], row["benchmark"], row["metric"]) for row in table(tmp_path / "samples.csv")}
    assert measured == {
        (platform, name, metric)
        for platform in ("native", "podman")
        for name in names
        for metric in CATALOG[name]["scales"]["smoke"].get("metrics", CATALOG[name]["metrics"])
    }
    details = {(one["benchmark"], one["case"]): one.get("details") for one in journal(tmp_path, "sample")}
    assert [details[name, "native"] for name in names] == [details[name, "podman"] for name in names]


@pytest.mark.parametrize("loops", ["0", "-5", "1e3", "99999999999999999999", ""])
def test_an_own_program_refuses_a_count_that_it_cannot_honour(loops):
    assert "usage: dhrystone LOOPS" in call(program("dhrystone"), loops, status=2).stderr


def test_too_little_memory_is_said_before_anything_is_fetched(tmp_path):
    (tmp_path / "big.toml").write_text('benchmarks = ["hpcc"]\n[parameters.hpcc]\nn = 1000000\n')
    said = tare("run", tmp_path / "big.toml", "--rounds=1", "--out", tmp_path / "out", status=1).stderr
    assert "hpcc needs 16000000 MiB of memory at quick scale" in said
    assert "fetching" not in said and not (tmp_path / "out").exists()

    said = tare("run", "--benchmarks=blender", "--platforms=tcg", "--guest-memory=512", "--dry-run", status=1).stderr
    assert "tcg has 384 MiB free. Raise --guest-memory" in said


def test_the_default_run_fetches_nothing_large():
    request = "{ inherit (" + LAB + ".studies.quick) benchmarks platforms; }"
    manifest = instantiate(f"{LAB}.hosts.{HOST}.manifest {request}")
    needed = call("nix-store", "--query", "--requisites", manifest).stdout
    assert "-sysbench_" in needed
    # The C compiler is not listed, because it builds the clock that slices need.
    large = ("libstdc++-12-dev", "blender", "python3-torch", "linux-source-6.1", "xvfb", "qemu-system-x86")
    assert [name for name in large if f"-{name}_" in needed] == []
