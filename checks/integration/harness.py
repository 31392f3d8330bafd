"""Runs ./tare as a user does, and reads what it leaves."""

import csv
import json
import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
SYSTEM = f"{os.uname().machine}-linux"
HOST = "x86" if SYSTEM == "x86_64-linux" else "aarch64"
LAB = f'(import {CHECKOUT}/lib/lab.nix {{ system = "{SYSTEM}"; }})'
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def call(*command, status=0, env=None, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | (env or {}), **options
    )
    assert status is None or done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def tare(*arguments, checkout=CHECKOUT, **options):
    return call(checkout / "tare", *arguments, cwd=checkout, **options)


def build(attribute, *options, checkout=CHECKOUT):
    done = tare("nix", "build", "--no-link", "--json", *options, f".#{attribute}", checkout=checkout)
    return Path(json.loads(done.stdout)[0]["outputs"]["out"])


def instantiate(expression):
    return call("nix-instantiate", "--expr", expression).stdout.strip()


def realise(expression, optional=False, **options):
    derivation = instantiate(expression)
    if call("sh", CHECKOUT / "pkgs/fetch.sh", derivation, status=None if optional else 0).returncode:
        pytest.skip("Debian 13's file has left the mirror")
    return call("nix-store", "--realise", derivation, **options)


def copy_checkout(folder):
    unwanted = shutil.ignore_patterns(".git", "result", "result-*", "results", "__pycache__", ".*_cache", ".hypothesis")
    return shutil.copytree(CHECKOUT, folder, ignore=unwanted)


def add_mock_benchmarks(checkout, scripts):
    """Each is a line of shell that should print its score."""
    folder = checkout / "benchmarks/mock"
    folder.mkdir()
    (folder / "scripts.json").write_text(json.dumps(scripts))
    (folder / "parse_mock.py").write_text("def parse(text):\n    return {'score': float(text)}\n")
    (folder / "default.nix").write_text("""
        { pkgs, ... }:
        builtins.mapAttrs (_: script: {
          description = "A test";
          tools = pkgs.set "shell";
          command = [ "sh" "-c" script ];
          metrics.score = { unit = "1/s"; better = "higher"; };
          scales = { smoke.seconds = 1; quick.seconds = 1; paper.seconds = 1; };
        }) (builtins.fromJSON (builtins.readFile ./scripts.json))
    """)


def table(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def journal(folder, kind):
    path = folder / "journal.jsonl"
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [entry for entry in map(json.loads, lines) if entry["type"] == kind]


def wait_for(condition, limit=300, pause=0.05):
    deadline = time.monotonic() + limit
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        try:
            children = listing.read_text().split()
        except OSError:
            continue
        for child in children:
            found += [int(child), *descendants(child)]
    return found


def proc(pid, name):
    try:
        return Path(f"/proc/{pid}/{name}").read_text()
    except OSError:
        return ""


def machine_state():
    """What a run must leave as it found it."""
    return (
        Path("/proc/self/mountinfo").read_text(),
        sorted(os.listdir("/sys/class/net")),
        Path("/proc/net/route").read_text(),
        sorted(
            str(path)
            for name in ("docker", "libpod*", "payload", "tare-*")
            for path in Path("/sys/fs/cgroup").rglob(name)
        ),
    )
