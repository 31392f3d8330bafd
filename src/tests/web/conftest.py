"""A served folder with a small catalog, and Flask's client for it. No socket is opened."""

import os
import sys
from pathlib import Path

import pytest

from tare_cli.request.target import Target
from tare_cli.web.jobs import JobStore
from tare_cli.web.queue import Queue
from tare_cli.web.server import create_app
from tare_cli.web.site import Site
from tare_model.catalog import Catalog
from tare_model.machine import Machine

PARAMETERS = {
    "cpus": {"description": "A number of CPUs", "pattern": "[1-9]", "example": "2"},
    "options": {"description": "Options", "pattern": "-.*", "format": "words", "example": "-x"},
}
WORK = {
    "metrics": {"rate": {"unit": "1/s", "better": "higher"}},
    "parameters": ["files", "size"],
    "scales": {"quick": {"seconds": 5, "files": 8, "size": 1}},
}
CATALOG = {
    "hosts": {"x86": {"arch": "amd64", "machine": "x86_64"}},
    "engines": {"box": {"kind": "container", "parameters": PARAMETERS}},
    "benchmarks": {"x86": {"work": WORK}},
    "studies": {"quick": {"benchmarks": ["work"], "platforms": ["box"], "scale": "quick", "rounds": 4}},
}


@pytest.fixture
def root(tmp_path):
    (tmp_path / "results").mkdir()
    return (tmp_path / "results").resolve()


@pytest.fixture
def queue(root, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
    site = Site(
        root=root,
        token="secret",
        program=[sys.executable, str(Path(__file__).with_name("stand_in.py"))],
        target=Target(Catalog.from_json(CATALOG), Machine(architecture="x86_64")),
        workloads={"command old": "--command=old", "command new": "--command=new"},
        destinations=["pi"],
    )
    queue = Queue(site, JobStore.for_root(root))
    yield queue
    for child in queue.children:
        child.kill()
        child.wait()


@pytest.fixture
def stranger(queue):
    """It has no token. Its Host is localhost, on port 80."""
    return create_app(queue).test_client()


@pytest.fixture
def client(stranger):
    stranger.set_cookie("localhost", "tare-80", "secret")
    stranger.environ_base["HTTP_ORIGIN"] = "http://localhost"
    return stranger
