"""An image is taken by its name: from the user's own engine, or from a registry."""

import json
import shlex

import pytest

from harness import CHECKOUT, HOST, LAB, call, journal, needs_root, realise, slow, tare
from image_builder import busybox_layer, docker_archive
from own_docker import beside_own_docker
from probe_image import outputs
from registry import Registry, without_engines

pytestmark = needs_root
ONCE = ["--rounds=1", "--schedule=launches", "--platforms=native"]


def image_that_says(text, **more):
    return docker_archive([busybox_layer()], {"Cmd": ["echo", text]}, **more)


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    with Registry(tmp_path_factory.mktemp("registry")).serving() as serving:
        yield serving


def test_an_image_comes_from_its_registry_and_is_recorded_by_digest(registry, tmp_path):
    digest = registry.push(image_that_says("first"), "app:1", "--format=oci", "--dest-compress-format=zstd")
    name, out = f"{registry.host}/app", tmp_path / "out"
    done = tare("run", f"--image={name}:1", *ONCE, "--out", out, env=without_engines(tmp_path))
    assert f"fetching {name}:1 from {registry.host}" in done.stderr
    assert outputs(out) == {"native": ["first"]}
    (workload,) = journal(out, "run")[0]["request"]["workloads"].values()
    assert workload["versions"]["fetched as"] == f"{name}@{digest}"


@slow
def test_a_digest_and_like_give_the_same_image_after_its_tag_has_moved(registry, tmp_path):
    digest = registry.push(image_that_says("old"), "moving:1")
    name, env = f"{registry.host}/moving", without_engines(tmp_path)
    tare("run", f"--image={name}:1", *ONCE, "--out", tmp_path / "first", env=env)
    registry.push(image_that_says("new"), "moving:1")
    tare("run", "--like", tmp_path / "first", "--out", tmp_path / "like", env=env)
    tare("run", f"--image={name}@{digest}", *ONCE, "--out", tmp_path / "digest", env=env)
    assert outputs(tmp_path / "like") == outputs(tmp_path / "digest") == {"native": ["old"]}


@slow
def test_an_image_that_the_registry_lacks_is_named(registry, tmp_path):
    options = [f"--image={registry.host}/absent:1", *ONCE, "--out", tmp_path / "out"]
    message = tare("run", *options, env=without_engines(tmp_path), status=2).stderr.splitlines()[-1]
    assert f"absent:1: it could not be had from {registry.host}" in message and "manifest unknown" in message


@slow
def test_an_image_comes_from_the_users_own_docker(scratch):
    given = '{ benchmarks = [ "sysbench-cpu" ]; platforms = [ "docker" ]; }'
    with open(realise(f"{LAB}.hosts.{HOST}.manifest {given}").stdout.strip()) as file:
        manifest = json.load(file)
    for tag in ("latest", "other"):
        (scratch / f"{tag}.tar").write_bytes(image_that_says(tag, tag=f"mine:{tag}"))
    run = shlex.join([str(CHECKOUT / "tare"), "run", "--image=mine", *ONCE, f"--out={scratch}/out"])
    script = f"docker load <{scratch}/latest.tar; docker load <{scratch}/other.tar; {run}"
    # Where Docker is, there is no network to fetch these by.
    tare("run", "--image", scratch / "other.tar", *ONCE, "--out", scratch / "built")
    assert "taking mine from your docker" in call(*beside_own_docker(manifest, scratch, script)).stderr
    assert outputs(scratch / "out") == {"native": ["latest"]}
