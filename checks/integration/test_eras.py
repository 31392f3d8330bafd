"""--era, and engines of another era. Only the slow tests need a file of Debian 13."""

import json
import re

import pytest

from harness import HOST, LAB, LOCKS, call, copy_checkout, instantiate, journal, needs_root, realise, slow, table, tare


def manifest(benchmarks, platforms, host=HOST):
    choice = json.dumps(json.dumps({"benchmarks": benchmarks, "platforms": platforms, "era": "debian-13"}))
    return f"{LAB}.hosts.{host}.manifest (builtins.fromJSON {choice})"


@pytest.mark.parametrize(("host", "arch"), [("x86", "amd64"), ("rpi4", "arm64")])
def test_an_eras_tools_engines_and_guest_are_all_its_own(host, arch):
    derivation = instantiate(manifest(["fio", "whetstone"], ["podman", "docker", "nspawn", "kvm"], host))
    needed = call("nix-store", "--query", "--requisites", derivation).stdout
    pins = json.loads((LOCKS / f"debian-13/{arch}.json").read_text())
    qemu = "qemu-system-x86" if arch == "amd64" else "qemu-system-arm"
    for name in ("fio", "podman", "docker.io", "systemd-container", "libgcc-14-dev", qemu, f"linux-image-{arch}"):
        found = re.findall(rf"/\w+-({re.escape(name)}_\S+_{arch}[.]deb)[.]drv", needed)
        assert found == [pins[name]["file"].rpartition("/")[2].replace("~", "-")]


def test_only_a_platform_that_names_the_newer_era_needs_its_files():
    def dockers(platforms):
        choice = f'{{ benchmarks = [ "ping" ]; platforms = [ {platforms} ]; }}'
        needed = call("nix-store", "--query", "--requisites", instantiate(f"{LAB}.hosts.x86.manifest {choice}")).stdout
        return sorted(re.findall(r"-docker[.]io_(\d+)", needed)), re.findall(r"-iputils-ping_\S+", needed)

    (old, old_tools), (both, tools) = dockers('"docker"'), dockers('"docker" "docker:debian-13"')
    assert (old, both) == (["20"], ["20", "26"]) and len(tools) == 1 and tools == old_tools


def test_what_an_era_lacks_is_refused():
    said = tare("run", "--era=debian-13", "--benchmarks=ping,gan", "--platforms=microvm", "--dry-run", status=2).stderr
    assert "debian-13 has no benchmark gan." in said and "debian-13 has no engine microvm." in said
    assert "debian-12, debian-13" in tare("run", "--era=bullseye", status=2).stderr
    refusal = call("nix-instantiate", "--expr", manifest(["rest"], []), status=1).stderr
    assert "'rest' is not in the era debian-13" in refusal


def test_a_run_records_its_era_and_is_compared_across_eras(tmp_path):
    """Debian 12's lock stands in for the second one."""
    copy = copy_checkout(tmp_path / "tare")
    locks = copy / "nix/pkgs/locks"
    for arch in ("amd64", "arm64"):
        older, newer = (json.loads((locks / f"debian-{number}/{arch}.json").read_text()) for number in (12, 13))
        (locks / f"debian-13/{arch}.json").write_text(json.dumps(newer | older))
    release = json.loads((locks / "debian-12/release.json").read_text())
    (locks / "debian-13/release.json").write_text(json.dumps(release | {"version": "13.0"}))
    old, new = tmp_path / "old", tmp_path / "new"
    tare("run", "--benchmarks=ping", "--platforms=native", "--scale=smoke", "--rounds=2", "--out", old, checkout=copy)
    said = tare("run", "--like", old, "--era=debian-13", "--out", new, checkout=copy).stderr
    assert "era: debian-12 -> debian-13" in said
    header = journal(new, "run")[0]
    assert (header["request"]["era"], header["manifest"]["lock"]) == ("debian-13", "13.0")
    assert "--era=debian-13" in (new / "report.html").read_text()
    tare("resume", new, checkout=copy)
    assert "debian-13" in tare("compare", old, new, "--absolute", "--max-loss=99.9", checkout=copy).stdout


@needs_root
@slow
def test_debian_13s_engines_run_its_tools(tmp_path, scratch):
    benchmarks, platforms = ["fio", "iperf3-send"], ["podman", "podman:rootless", "docker", "nspawn"]
    realise(manifest(benchmarks, platforms))
    choice = [f"--benchmarks={','.join(benchmarks)}", f"--platforms={','.join(platforms)}"]
    tare("run", "smoke", "--era=debian-13", *choice, "--rounds=2", "--scratch", scratch, "--out", tmp_path / "out")
    measured = {(row["platform"], row["benchmark"]) for row in table(tmp_path / "out/samples.csv")}
    assert measured == {(platform, name) for platform in ["native", *platforms] for name in benchmarks}
    assert journal(tmp_path / "out", "run")[0]["manifest"]["engines"]["podman"]["versions"]["podman"].startswith("5.")


@needs_root
@slow
def test_one_run_has_two_eras_of_an_engine_and_names_their_versions(tmp_path):
    platforms = ["docker", "docker:debian-13", "gvisor:debian-13"]
    choice = json.dumps(json.dumps({"benchmarks": ["sysbench-cpu"], "platforms": platforms}))
    realise(f"{LAB}.hosts.{HOST}.manifest (builtins.fromJSON {choice})")
    options = ["--benchmarks=sysbench-cpu", f"--platforms={','.join(platforms)}", "--out", tmp_path / "out"]
    printed = tare("run", "smoke", "--rounds=1", *options).stdout
    assert {row["platform"] for row in table(tmp_path / "out/samples.csv")} == {"native", *platforms}
    assert re.search(r"Engines: Docker 20[.\d]+, Docker 26[.\d]+, gVisor 2024", printed)
