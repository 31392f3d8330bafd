"""Runs ./tare as a user does, and reads what it leaves."""

import csv
import glob
import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tare_runner.machine.knobs import describe_knobs
from tare_runner.schedule.frequency import is_scaling

CHECKOUT = Path(__file__).parents[2]
SYSTEM = f"{os.uname().machine}-linux"
HOST = "x86" if SYSTEM == "x86_64-linux" else "aarch64"
LAB = f'((import {CHECKOUT}/nix/lib).mkLab {{ system = "{SYSTEM}"; }})'
FETCH = CHECKOUT / "nix/pkgs/fetch.sh"
LOCKS = CHECKOUT / "nix/pkgs/locks"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
needs_steady_governor = pytest.mark.skipif(
    is_scaling(describe_knobs(Path("/"))), reason="under a scaling governor, some benchmarks take no short turns"
)
# `./tare check` leaves these out, and `./tare check full` runs them.
slow = pytest.mark.slow


def call(*command, status=0, env=None, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | (env or {}), **options
    )
    assert status is None or done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def needs_debian_mirror(test):
    """Mark a test that asks apt about packages beyond the lock."""
    mirrors = call("sh", CHECKOUT / "nix/pkgs/mirrors.sh").stdout
    reason = "needs apt, and a Debian mirror in its sources or in TARE_MIRROR"
    return pytest.mark.skipif(not (mirrors and shutil.which("apt-get")), reason=reason)(test)


def tare(*arguments, checkout=CHECKOUT, **options):
    return call(checkout / "tare", *arguments, cwd=checkout, **options)


def commit(repository, files):
    """Commit these texts, by their names, to a Git repository that is made if there is none."""
    call("git", "init", "--quiet", repository)
    for name, text in files.items():
        (repository / name).write_text(text)
    call("git", "add", "--all", cwd=repository)
    author = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgSign=false"]
    call("git", *author, "commit", "--quiet", "--allow-empty", "--message=Change", cwd=repository)


def build(attribute, *options, checkout=CHECKOUT):
    done = tare("nix", "build", "--no-link", "--json", *options, f".#{attribute}", checkout=checkout)
    return Path(json.loads(done.stdout)[0]["outputs"]["out"])


def instantiate(expression):
    return call("nix-instantiate", "--expr", expression).stdout.strip()


def evaluate(attribute, *options, checkout=CHECKOUT):
    return json.loads(tare("nix", "eval", "--json", f".#{attribute}", *options, checkout=checkout).stdout)


def locked_files(era):
    """Return the names that the era's files have in the store."""
    locks = [json.loads((LOCKS / era / f"{arch}.json").read_text()) for arch in ("amd64", "arm64")]
    return {Path(pin["file"]).name.replace("~", "-") for lock in locks for pin in lock.values()}


def fetch(derivation, **options):
    """Fetch the pins of a derivation, and fail the test if that fails.

    Debian 13's files leave the mirror at each point release. Only a mirror's answer that such a file is gone skips.
    """
    done = call("sh", FETCH, derivation, status=None, **options)
    gone = re.search(r"\((\S+)\) is on no mirror.*^ *tried: [^\n]* 404 ", done.stderr, re.DOTALL | re.MULTILINE)
    if gone and gone[1] in locked_files("debian-13") - locked_files("debian-12"):
        pytest.skip(f"Debian 13's {gone[1]} has left the mirror; `./tare lock debian-13` renews it")
    assert done.returncode == 0, done.stderr[-3000:]


def realise(expression, **options):
    derivation = instantiate(expression)
    fetch(derivation)
    return call("nix-store", "--realise", derivation, **options)


def copy_checkout(folder):
    unwanted = shutil.ignore_patterns(".git", "result", "result-*", "results", "__pycache__", ".*_cache", ".hypothesis")
    return shutil.copytree(CHECKOUT, folder, ignore=unwanted)


def edit_files(checkout, *patterns):
    """Add a comment to each file that matches. A pattern that matches none fails, since it would prove nothing."""
    for pattern in patterns:
        paths = list(checkout.glob(pattern))
        assert paths, pattern
        for path in paths:
            with path.open("a") as file:
                file.write("# edited\n")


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


def facts_of(folder):
    return {launch["case"]: launch["facts"] for launch in journal(folder, "launch")}


def wait_for(condition, limit=300, pause=0.05):
    deadline = time.monotonic() + limit
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(pause)


def descendants(pid):
    found = []
    # Path.glob would raise if the process ends meanwhile.
    for listing in map(Path, glob.glob(f"/proc/{pid}/task/*/children")):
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
