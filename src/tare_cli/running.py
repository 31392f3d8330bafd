"""The commands that measure: `run` and `resume`."""

import argparse
import contextlib
import sys
import time
from pathlib import Path

from tare_analysis.folders import HOSTS
from tare_cli import baseline, elsewhere, era, like, nix, planning, preflight
from tare_cli.catalog import Catalog
from tare_cli.reading import conclude
from tare_model.errors import TareError, UsageError
from tare_runner.journal import read_journal, require_unused
from tare_runner.manifest import Manifest
from tare_runner.partition import require_block_device
from tare_runner.plan import Request
from tare_runner.run import execute
from tare_runner.workspace import require_writable


def manifest_for(catalog: Catalog, request: Request) -> Manifest:
    return nix.manifest(request, planning.usable_platforms(catalog, request))


def attended(catalog: Catalog, request: Request, scratch: Path) -> contextlib.AbstractContextManager[Request]:
    if not (request.peer or request.vm):
        return contextlib.nullcontext(request)
    from tare_cli.remote.companions import attending

    return attending(catalog, request, scratch)


def run(given: argparse.Namespace) -> int:
    given = like.applied(given)
    # With a borrowed native, this machine has no part in measuring a VM.
    if given.ssh or (given.vm and given.baseline):
        from tare_cli.remote.campaign import begin

        return begin(given)
    plan = planning.planned(era.catalog(given), given)
    catalog, request = plan.catalog, plan.request
    folder = given.out or Path("results", f"{request.study}-{request.host}-{time.strftime('%Y%m%d-%H%M%S')}")
    require_unused(folder)
    require_writable(given.scratch)
    if request.partition:
        require_block_device(request.partition)
    foreign = not catalog.fits(request.host)
    if foreign:
        if request.peer or request.vm or request.baseline:
            raise UsageError(f"this machine is not {request.host}. Name one that is with --ssh.")
        elsewhere.require_possible(request)
        print(elsewhere.notice(request, catalog.this_host()), file=sys.stderr)
    if given.dry_run or foreign:
        like.show_differences(given, request)
    if given.dry_run:
        planning.print_plan(catalog, request)
    if not foreign:
        preflight.require_installed(request)
        preflight.require_room(catalog, request, given.scratch)
    if given.dry_run:
        return 0
    if foreign:
        elsewhere.emulate(request, folder)
        return conclude(folder)
    request = plan.pinned(given.scratch)
    manifest = manifest_for(catalog, request)
    baseline.require_same_work(request, manifest)
    like.show_differences(given, request, manifest)
    print(f"{planning.describe(catalog, request)} Results go to {folder}", file=sys.stderr, flush=True)
    with attended(catalog, request, given.scratch) as request:
        execute(request, manifest, folder, given.scratch, revision=planning.revision())
    baseline.copy_raw(request, folder)
    return conclude(folder)


def resume(given: argparse.Namespace) -> int:
    if (given.folder / HOSTS).is_file():
        from tare_cli.remote import campaign

        return campaign.resume(given)
    header = read_journal(given.folder)[0]
    if "imported" in header:
        raise UsageError(f"{given.folder} was imported from a table, so there is no run to resume")
    request = planning.resumed(Request(**header["request"]), given)
    if request.ssh and (given.folder.resolve().parent / HOSTS).is_file():
        raise UsageError(f"{given.folder} is one machine of a run on several. Resume the folder that holds it.")
    catalog = planning.catalog_of(request)
    if request.host not in catalog.hosts or not catalog.fits(request.host):
        raise TareError(f"the machine has changed: this run began on {request.host}, and this is {catalog.this_host()}")
    scratch, manifest = given.scratch or Path(header["scratch"]), manifest_for(catalog, request)
    with attended(catalog, request, scratch) as request:
        execute(request, manifest, given.folder, scratch, resume=True)
    baseline.copy_raw(request, given.folder)
    return conclude(given.folder)
