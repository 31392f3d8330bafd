"""Fetching, the seed, relocation, and the images by themselves."""

import csv
import dataclasses
import hashlib
import json
import secrets
import shutil

import pytest

from harness import (
    CHECKOUT,
    FETCH,
    HOST,
    LAB,
    build,
    call,
    copy_checkout,
    edit_files,
    fetch,
    instantiate,
    needs_debian_mirror,
    needs_root,
    realise,
    slow,
    tare,
)
from tare_model.manifest import Manifest
from tare_runner.sandbox.instance import Instance
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace


@pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")
@pytest.mark.parametrize(
    ("served", "said"), [("right", None), ("wrong", "does not have the SHA-256"), (None, "is on no mirror")]
)
def test_a_pin_is_fetched_or_the_package_and_remedy_are_named(tmp_path, served, said):
    name = f"widget_{secrets.token_hex(4)}+b1_all.deb"
    (tmp_path / "pool").mkdir()
    if served:
        (tmp_path / "pool" / name).write_text(served)
    digest = hashlib.sha256(b"right").hexdigest()
    pin = instantiate(f'import <nix/fetchurl.nix> {{ url = "file:///nonexistent/pool/{name}"; sha256 = "{digest}"; }}')
    done = call("sh", FETCH, pin, env={"TARE_MIRROR": f"copy:{tmp_path}"}, status=1 if said else 0)
    if said:
        assert "the package widget" in done.stderr and said in done.stderr and "TARE_MIRROR" in done.stderr
    else:
        assert call("cat", call("nix-store", "--query", "--outputs", pin).stdout.strip()).stdout == "right"


@slow
def test_the_seed_unpacks_with_the_sandboxs_shell_alone():
    seed = realise(f"{LAB}.pkgs.seed").stdout.strip()
    derivation = instantiate(f"{LAB}.pkgs.seed.unaided")
    fetch(derivation)
    built = call("nix-store", "--realise", "--option", "sandbox-paths", f"/bin/sh={seed}/bin/busybox", derivation)
    assert call("diff", "-r", seed, built.stdout.strip()).stdout == ""


def test_an_unresolved_library_fails_the_build():
    spec = '{ packages = [ "iperf3" ]; without = [ "libiperf0" ]; programs.iperf3 = "usr/bin/iperf3"; }'
    done = realise(f'{LAB}.pkgs.tools "incomplete" {spec}', status=None)
    assert done.returncode and "needs libiperf.so.0" in done.stderr


def test_a_program_is_found_where_its_package_puts_it():
    tools = realise(
        f'{LAB}.pkgs.tools "echo" {{ packages = [ "coreutils" ]; programs.echo = "bin/echo"; }}'
    ).stdout.strip()
    assert call(f"{tools}/bin/echo", "hello").stdout == "hello\n"


def test_a_run_depends_only_on_what_it_uses():
    manifest = instantiate(f'{LAB}.hosts.{HOST}.manifest {{ benchmarks = [ "ping" ]; platforms = [ "nspawn" ]; }}')
    needed = call("nix-store", "--query", "--requisites", manifest).stdout
    assert "-iputils-ping_" in needed and "-systemd-container_" in needed
    assert not any(f"-{name}_" in needed for name in ("fio", "sysbench", "podman", "docker.io"))


def test_editing_a_parser_docs_or_tests_leaves_the_measured_bytes_alone(tmp_path):
    copy = copy_checkout(tmp_path / "tare")
    edit_files(copy, "benchmarks/ping/parse_ping.py", "README.md", "checks/integration/*.py", "analysis/**/*.py")
    manifest = f'{LAB}.hosts.{HOST}.manifest {{ benchmarks = [ "ping" ]; platforms = [ "podman" ]; }}'
    assert instantiate(manifest) == instantiate(manifest.replace(str(CHECKOUT), str(copy)))


@slow
def test_current_nix_builds_the_same_store_paths(tmp_path):
    nix = realise(f'{LAB}.newer.set "nix"').stdout.strip() + "/bin/nix"
    # A store of its own, which a newer Nix may migrate as it likes.
    newer = [nix, "--store", tmp_path, "--offline"]
    call(*newer, "flake", "check", "--no-build", CHECKOUT)
    for package in ("oci-rpi4", "nspawn-x86"):
        question = ["eval", "--raw", f"{CHECKOUT}#{package}"]
        assert call(*newer, *question).stdout == tare("nix", *question).stdout


@pytest.mark.parametrize("image", ["oci-rpi4", f"nspawn-{HOST}"])
@slow
def test_an_image_rebuilds_to_the_same_bytes(image):
    assert build(image) == build(image, "--rebuild")


@needs_root
@pytest.mark.parametrize("engine", ["podman", "docker", "nspawn"])
def test_an_image_runs_benchmarks_by_itself(scratch, engine):
    path = realise(
        f'{LAB}.hosts.{HOST}.manifest {{ benchmarks = [ "ping" ]; platforms = [ "{engine}" ]; }}'
    ).stdout.strip()
    manifest = Manifest.read(path)
    chosen = manifest.engines[engine]
    # The pinned engine stands in for the user's own.
    images = {"oci": str(build(f"oci-{HOST}")), "rootfs": str(build(f"nspawn-{HOST}")), "tag": f"localhost/tare-{HOST}"}
    manifest = dataclasses.replace(manifest, paths=images)
    with new_workspace(scratch) as workspace:
        sandbox = Sandbox.best(manifest, workspace)
        with sandbox.open() as channel:
            instance = Instance(sandbox, channel, [chosen])
            instance.prepare(chosen)
            command = [*instance.run_command(chosen), "run-benchmarks", "--scale=smoke"]
            done = channel.job([*command, "--benchmarks=sysbench-cpu,fio,ping"], 300)
    assert done.status == 0, done.output
    assert "skipped ping: it needs a peer" in done.output
    rows = list(csv.DictReader(line for line in done.output.splitlines() if not line.startswith("skipped")))
    assert [row["metric"] for row in rows if float(row["value"]) > 0] == ["events", "read_iops", "write_iops"]


@needs_debian_mirror
@slow
def test_lock_pins_a_package_that_a_new_benchmark_names(tmp_path):
    copy = copy_checkout(tmp_path / "tare")
    definition = copy / "benchmarks/ping/default.nix"
    definition.write_text(definition.read_text().replace('"iputils-ping"', '"iputils-ping" "hello"'))
    said = tare("run", "--benchmarks=ping", "--rounds=1", "--out", tmp_path / "out", checkout=copy, status=1).stderr
    assert "'hello' is not in the debian-12 lock" in said
    assert "arm64 hello: absent ->" in tare("lock", "debian-12", checkout=copy).stdout
    assert json.loads((copy / "nix/pkgs/locks/debian-12/amd64.json").read_text())["hello"]["depends"] == ["libc6"]
