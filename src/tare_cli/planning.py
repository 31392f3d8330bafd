"""Turns a command line into a request for one machine, and says what that will take."""

import argparse
import contextlib
import itertools
import os
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

from tare_cli import baseline, era, like, preflight, quiet, workload
from tare_cli.catalog import Catalog
from tare_runner.cooling import hottest
from tare_model.errors import TareError, UsageError
from tare_runner.plan import Request, expected_seconds, layers, plan
from tare_runner.progress import duration
from tare_runner.workspace import DEFAULT_PARENT

# With fewer, the pilot's own uncertainty costs more rounds than it saves.
PILOT_ROUNDS = 10
DEFAULT_BUDGET = 3600.0


def usable_platforms(catalog: Catalog, request: Request) -> list[str]:
    """Those worth fetching."""
    rootful = {name for name, engine in catalog.engines.items() if engine["needsRoot"] and not catalog.machine.root}
    return [
        platform
        for platform in request.platforms
        if rootful.isdisjoint(layers(platform)[:1])
        and all(catalog.engines[name]["available"] for name in layers(platform))
    ]


def lack(catalog: Catalog, request: Request, platform: str) -> str:
    """Why the platform will be skipped, as far as the catalog can tell; or nothing."""
    engines = [catalog.engines[name] for name in layers(platform)]
    if not all(engine["available"] for engine in engines):
        return "it comes with the NixOS module"
    if platform not in usable_platforms(catalog, request):
        return "it needs root"
    if request.baseline and not any(engine["apart"] or engine["managed"] for engine in engines):
        return "it can take turns with native, which this run borrows"
    needs = {
        "needsPartition": (request.partition, "--partition"),
        "cluster": (request.kubeconfig, "--kubeconfig"),
        "managed": (request.vm, "--vm"),
        "apart": (request.baseline and catalog.machine.under_xen, "a boot under Xen, and --baseline"),
    }
    unmet = (what for need, (given, what) in needs.items() if not given and any(engine[need] for engine in engines))
    return next((f"it needs {what}" for what in unmet), "")


def runnable_platforms(catalog: Catalog, request: Request) -> list[str]:
    return [platform for platform in request.launched if not lack(catalog, request, platform)]


def describe(catalog: Catalog, request: Request) -> str:
    platforms = runnable_platforms(catalog, request)
    seconds = sum(
        expected_seconds(request, one, catalog.benchmarks[request.host], catalog.engines) for one in platforms
    )
    length = f"about {duration(seconds * request.rounds)}" if catalog.fits(request.host) else "some minutes a round"
    if request.benchmarks == ["command"]:
        length = f"the command's, times {len(platforms) * request.rounds}"
    rounds = str(request.rounds)
    if request.precision and request.budget:
        rounds += f", and more until each interval is within ±{request.precision:g}%"
        length += f" for the first {request.rounds}, within a budget of {duration(request.budget)}"
    return (
        f"{request.study} on {request.host} at {request.scale} scale, seed {request.seed}. "
        f"Benchmarks: {len(request.benchmarks)}, platforms: {len(platforms)}, rounds: {rounds}. "
        f"Duration: {length}."
    ) + f" A {request.neighbour} neighbour competes with each measurement." * bool(request.neighbour)


def print_plan(catalog: Catalog, request: Request) -> None:
    print(describe(catalog, request))
    print(f"benchmarks: {', '.join(request.benchmarks)}")
    print(preflight.describe_needs(catalog, request))
    for number, launches in itertools.groupby(plan(request), lambda launch: launch.round):
        print(f"round {number}: {', '.join(launch.platform for launch in launches)}")
    for platform in request.launched:
        if cause := lack(catalog, request, platform):
            print(f"{platform} will be skipped: {cause}")
    if request.cool_down and not catalog.machine.destination and not hottest(Path("/")):
        print("--cool-down will be refused: this machine shows no thermometer for its CPUs")


def with_precision(catalog: Catalog, request: Request, given: argparse.Namespace) -> Request:
    if not given.precision:
        if given.budget:
            raise UsageError("--budget limits the rounds that --precision adds, so it needs --precision")
        return request
    if not catalog.fits(request.host):
        raise UsageError(f"this machine is not {request.host}, and emulated figures have no noise for --precision")
    if given.rounds == 1:
        raise UsageError("--precision needs at least 2 rounds to begin with, to see the noise")
    if len(request.platforms) < 2:
        raise UsageError("--precision needs a platform to compare with native")
    rounds = given.rounds or PILOT_ROUNDS
    return replace(request, rounds=rounds, precision=given.precision, budget=given.budget or DEFAULT_BUDGET)


def revision() -> str:
    """Of the checkout that ./tare was started from, if it is Git's."""
    checkout = os.environ.get("TARE_CHECKOUT")
    with contextlib.suppress(OSError):
        if checkout and Path(checkout, ".git").exists():
            # Under sudo, Git must not leave the user's index owned by root, as `describe --dirty` would.
            git = ["git", "--no-optional-locks", "-C", checkout]
            commit, changes = (
                subprocess.run([*git, *words], capture_output=True, text=True, check=False).stdout.strip()
                for words in (["rev-parse", "-q", "--verify", "--short=12", "HEAD"], ["status", "--porcelain", "-uno"])
            )
            return commit and commit + ", with changes" * bool(changes)
    # An archive, or a flake that Nix fetched from Git, says what it was made from.
    return os.environ.get("TARE_REVISION", "")


@dataclass(frozen=True)
class Plan:
    catalog: Catalog
    request: Request
    # The user's own workload, which is pinned only once the run is sure to begin.
    own: workload.Workload | None

    def pinned(self, scratch: Path = DEFAULT_PARENT) -> Request:
        if not self.own:
            return self.request
        from tare_cli.pinning import pin

        arch = self.catalog.hosts[self.request.host]["arch"]
        return replace(self.request, workload=pin(self.own, arch, scratch, self.request.era))


def planned(catalog: Catalog, given: argparse.Namespace) -> Plan:
    catalog, study = like.study(catalog, given)
    if (name := catalog.machine.destination) and not catalog.fits(study["host"]):
        what = catalog.machine.model or catalog.machine.architecture
        raise UsageError(f"{name} is not {study['host']}: it is {what}. Use --host {catalog.this_host()}.")
    if own := workload.chosen(given, study):
        if "TARE_MANIFEST" in os.environ or not catalog.fits(study["host"]):
            raise UsageError("a workload of your own needs Nix and the real machine. Use ./tare on it, or --ssh.")
        catalog = catalog.including(own.name, own.definition)
        study |= {"benchmarks": [own.name], "parameters": {}}
    request = with_precision(catalog, like.settled(catalog, catalog.request(given, study), given), given)
    request = quiet.settled(catalog, era.settled(request, given), given)
    if given.peer or given.peer_address or given.vm or given.ssh_config or "vm" in request.engines:
        from tare_cli.remote.companions import named

        request = named(catalog, request, given)
    return Plan(catalog, baseline.borrowed(catalog, request, given.baseline), own)


def resumed(request: Request, given: argparse.Namespace) -> Request:
    if given.budget and not request.precision:
        raise UsageError("this run has a fixed number of rounds, so --budget would do nothing")
    return replace(request, timeout=given.timeout or request.timeout, budget=given.budget or request.budget)


def catalog_of(request: Request) -> Catalog:
    """For a run that has begun."""
    catalog = era.catalog_of(request)
    if own := request.workload:
        catalog = catalog.including(own["name"], own["definition"])
        for path in (own["mounts"], (own["image"] or {}).get("tree")):
            if path and not Path(path).exists():
                raise TareError(f"the workload's files have left the store ({path}). Begin a new run.")
    known = {*catalog.benchmarks.get(request.host, request.benchmarks), *catalog.engines}
    if gone := {*request.benchmarks, *request.engines} - known:
        raise TareError(f"the manifest has changed: this Tare has no {', '.join(sorted(gone))}")
    return catalog
