"""A small catalog and a made-up machine, so that a request can be built without Nix."""

import json

import pytest

from tare_cli.arguments import read_flags
from tare_cli.main import parse_arguments
from tare_cli.request.build import build_plan
from tare_cli.request.repeat import apply_previous_run
from tare_cli.request.target import Target
from tare_model.catalog import Catalog
from tare_model.machine import Capabilities, Machine
from tare_model.serialization import encode

ERAS = ["debian-12", "debian-13"]
ROOT = {"need": "root"}
CPUS = {"description": "A number of CPUs", "pattern": "[1-9]", "example": "2"}
ENGINES = {
    "podman": {"kind": "container", "seconds": 1},
    "docker": {"kind": "container", "seconds": 1, "requires": [ROOT]},
    "kvm": {"kind": "guest", "seconds": 10, "parameters": {"cpus": CPUS}},
    "kvm:partition": {"kind": "guest", "requires": [{"need": "setting", "name": "partition"}]},
    "kubernetes": {"kind": "cluster", "requires": [{"need": "setting", "name": "kubeconfig"}]},
    "vm": {"kind": "managed", "requires": [{"need": "setting", "name": "vm"}]},
}
WORK = {
    "metrics": {"rate": {"unit": "1/s", "better": "higher"}},
    "parameters": ["files"],
    "scales": {scale: {"seconds": 5, "files": 8, "grow": "files"} for scale in ("smoke", "quick", "paper")},
    "eras": ERAS,
}
BENCHMARKS = {"cpu": WORK, "disk": WORK | {"disk": True}, "ping": WORK | {"peer": {}, "eras": ERAS[:1]}}
QUICK = {"benchmarks": ["cpu", "disk"], "platforms": ["native", "podman", "docker"], "scale": "quick", "rounds": 4}
CATALOG = {
    "hosts": {"x86": {"arch": "amd64", "machine": "x86_64"}, "arm": {"arch": "arm64", "machine": "aarch64"}},
    "engines": {name: engine | {"eras": ERAS} for name, engine in ENGINES.items()},
    "benchmarks": {"x86": BENCHMARKS, "arm": BENCHMARKS},
    "studies": {
        "quick": QUICK,
        "smoke": QUICK | {"scale": "smoke", "rounds": 1},
        "guests": QUICK | {"platforms": ["kvm", "kvm:partition"], "guest_cpus": 2, "atPaperScale": {"rounds": 20}},
    },
    "eras": ERAS,
}


@pytest.fixture
def catalog():
    return CATALOG


@pytest.fixture
def study(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return write


@pytest.fixture
def plan():
    """Return a function from the arguments of `tare run` to its plan. Its keywords describe the machine."""

    def build(*arguments, filesystem="ext4", **capabilities):
        machine = Machine(
            architecture="x86_64",
            cpus=2,
            scratch_filesystem=filesystem,
            capabilities=Capabilities(**{"memory_mib": 8192} | capabilities),
        )
        flags, previous = apply_previous_run(read_flags(parse_arguments(["run", *map(str, arguments)])))
        return build_plan(flags, Target(Catalog.from_json(CATALOG), machine), previous)

    return build


@pytest.fixture
def record(tmp_path):
    """Return a function that writes a request's result folder. Its keywords replace fields of the request."""

    def write(request, *entries, **changes):
        own = {request.workload.name: encode(request.workload.definition)} if request.workload else {}
        header = {
            "type": "run",
            "format": 2,
            "manifest": {"benchmarks": BENCHMARKS | own},
            "machine": {},
            "scratch": str(tmp_path),
            "request": encode(request) | changes,
        }
        (folder := tmp_path / "old").mkdir()
        (folder / "journal.jsonl").write_text("".join(json.dumps(line) + "\n" for line in [header, *entries]))
        return folder

    return write
