"""Checks that the request of a run that has begun can still be followed."""

from collections.abc import Sequence
from pathlib import Path

from tare_cli.backend.catalog import read_catalog
from tare_cli.request.era import require_in_era
from tare_cli.workload.toolchain import has_same_programs
from tare_model.catalog import Catalog
from tare_model.errors import TareError, UsageError
from tare_model.flags import Flags
from tare_model.request import Request
from tare_runner.private_files import has_files


def require_understood(folder: Path, unknown_settings: Sequence[str]) -> None:
    if unknown_settings:
        raise TareError(f"{folder} was run with {unknown_settings[0]}, which this Tare does not know. Update Tare.")


def change_limits(request: Request, flags: Flags) -> Request:
    """Apply the flags of `resume`. They change how long the run may take, and never what it measures."""
    if flags.budget and not request.stop.pilot.rounds:
        raise UsageError("this run has a fixed number of rounds, so --budget would do nothing")
    return request.with_options(
        timeout=flags.timeout or request.method.timeout, budget=flags.budget or request.stop.budget
    )


def read_catalog_for(request: Request, way_back: str = "") -> Catalog:
    """Return the catalog of the request's era with its workload, or raise an error if something of it is gone."""
    catalog = read_catalog(request.era).with_named_platforms(request.variation.named_platforms)
    require_in_era(request, catalog)
    if workload := request.workload:
        catalog = catalog.with_benchmark(workload.name, workload.definition)
    for workload in request.pinned:
        if not has_files(workload):
            raise TareError(
                "the copy of the workload's files is gone. Begin a new run, or repeat this one with --like."
            )
        if not has_same_programs(workload):
            raise TareError("the programs of --from-machine have changed since this run began. Repeat it with --like.")
    known = {*catalog.benchmarks.get(request.host, request.benchmarks), *catalog.engines}
    if gone := {*request.benchmarks, *request.engine_names} - known:
        raise TareError(f"the manifest has changed: this Tare has no {', '.join(sorted(gone))}. {way_back}".strip())
    return catalog
