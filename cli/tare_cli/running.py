"""The commands that measure: `run` and `resume`."""

import argparse
import contextlib
import itertools
import os
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from tare_cli import baseline, elsewhere, era, like, nix, preflight, quiet, workload
from tare_cli.catalog import Catalog
from tare_cli.reading import conclude
from tare_runner.errors import TareError, UsageError
from tare_runner.journal import read_journal, require_unused
from tare_runner.manifest import Manifest
from tare_runner.partition import require_block_device
from tare_runner.plan import Request, expected_seconds, layers, plan
from tare_runner.progress import duration
from tare_runner.run import execute
from tare_runner.workspace import require_writable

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


def runnable_platforms(catalog: Catalog, request: Request) -> list[str]:
    unnamed = [
        need for need, given in (("needsPartition", request.partition), ("cluster", request.kubeconfig)) if not given
    ]
    return [
        platform
        for platform in usable_platforms(catalog, request)
        if not any(catalog.engines[name][need] for name in layers(platform) for need in unnamed)
    ]


def manifest_for(catalog: Catalog, request: Request) -> Manifest:
    return nix.manifest(request, usable_platforms(catalog, request))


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
    )


def print_plan(catalog: Catalog, request: Request) -> None:
    print(describe(catalog, request))
    print(f"benchmarks: {', '.join(request.benchmarks)}")
    print(preflight.describe_needs(catalog, request))
    for number, launches in itertools.groupby(plan(request), lambda launch: launch.round):
        print(f"round {number}: {', '.join(launch.platform for launch in launches)}")
    if unusable := sorted(set(request.platforms) - set(runnable_platforms(catalog, request))):
        print(f"to be skipped, for want of root, --partition, --kubeconfig or the NixOS module: {', '.join(unusable)}")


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
    return ""


def run(given: argparse.Namespace) -> int:
    given = like.applied(given)
    catalog = era.catalog(given)
    study = catalog.study(given)
    if own := workload.chosen(given, study):
        if "TARE_MANIFEST" in os.environ or not catalog.fits(study["host"]):
            raise UsageError("a workload of your own runs only on this machine, and needs Nix. Use ./tare on it.")
        catalog, study = (
            catalog.including(own.name, own.definition),
            study | {"benchmarks": [own.name], "parameters": {}},
        )
    request = with_precision(catalog, catalog.request(given, study), given)
    request = quiet.settled(catalog, era.settled(request, given), given)
    request = baseline.borrowed(catalog, request, given.baseline)
    folder = given.out or Path("results", f"{request.study}-{request.host}-{time.strftime('%Y%m%d-%H%M%S')}")
    require_unused(folder)
    require_writable(given.scratch)
    if request.partition:
        require_block_device(request.partition)
    foreign = not catalog.fits(request.host)
    if foreign:
        elsewhere.require_possible(request)
        print(elsewhere.notice(request, catalog.this_host()), file=sys.stderr)
    if given.dry_run:
        print_plan(catalog, request)
    if not foreign:
        preflight.require_installed(request)
        preflight.require_room(catalog, request, given.scratch)
    if given.dry_run:
        return 0
    if foreign:
        elsewhere.emulate(request, folder)
        return conclude(folder)
    if own:
        from tare_cli.pinning import pin

        request = replace(request, workload=pin(own, catalog.hosts[request.host]["arch"], given.scratch, request.era))
    manifest = manifest_for(catalog, request)
    baseline.require_same_work(request, manifest)
    like.show_differences(given, request, manifest)
    print(f"{describe(catalog, request)} Results go to {folder}", file=sys.stderr, flush=True)
    execute(request, manifest, folder, given.scratch, revision=revision())
    baseline.copy_raw(request, folder)
    return conclude(folder)


def resume(given: argparse.Namespace) -> int:
    header = read_journal(given.folder)[0]
    if "imported" in header:
        raise UsageError(f"{given.folder} was imported from a table, so there is no run to resume")
    request = Request(**header["request"])
    catalog = era.catalog_of(request)
    if given.budget and not request.precision:
        raise UsageError("this run has a fixed number of rounds, so --budget would do nothing")
    request = replace(request, timeout=given.timeout or request.timeout, budget=given.budget or request.budget)
    if request.host not in catalog.hosts or not catalog.fits(request.host):
        raise TareError(f"the machine has changed: this run began on {request.host}, and this is {catalog.this_host()}")
    if own := request.workload:
        catalog = catalog.including(own["name"], own["definition"])
        if lost := [
            path for path in (own["mounts"], (own["image"] or {}).get("tree")) if path and not Path(path).exists()
        ]:
            raise TareError(f"the workload's files have left the store ({lost[0]}). Begin a new run.")
    if gone := {*request.benchmarks, *request.engines} - {*catalog.benchmarks[request.host], *catalog.engines}:
        raise TareError(f"the manifest has changed: this Tare has no {', '.join(sorted(gone))}")
    execute(
        request, manifest_for(catalog, request), given.folder, given.scratch or Path(header["scratch"]), resume=True
    )
    return conclude(given.folder)
