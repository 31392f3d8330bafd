"""`--era`: which lock the tools and engines come from."""

import argparse
import functools
import os
from dataclasses import replace

from tare_cli import nix
from tare_cli.catalog import Catalog
from tare_model.errors import UsageError, require_known
from tare_runner.plan import Request

DEFAULT = "debian-12"


def catalog(given: argparse.Namespace) -> Catalog:
    return of_era(given.era)


def catalog_of(request: Request) -> Catalog:
    require_in_era(request)
    return of_era(request.era)


@functools.cache
def of_era(era: str | None) -> Catalog:
    """It still names what the era lacks, so that a refusal can say so."""
    found = Catalog.read()
    if era in (None, DEFAULT):
        return found
    require_known("era", era or "", known(found))
    if "TARE_MANIFEST" in os.environ:
        raise UsageError(f"a host image holds only {DEFAULT}. For {era}, run Tare from a checkout, here or with --ssh.")
    own = nix.evaluate("lab.catalogOf given", era)["benchmarks"]
    return replace(found, benchmarks={host: some | own[host] for host, some in found.benchmarks.items()})


def known(found: Catalog) -> list[str]:
    return sorted({era for engine in found.engines.values() for era in engine["eras"]})


def require_in_era(request: Request) -> None:
    if not (era := request.era):
        return
    found = of_era(era)
    groups = (
        ("benchmark", request.benchmarks, found.benchmarks.get(request.host, {}), "--benchmarks"),
        ("engine", request.engines, found.engines, "--platforms"),
    )
    problems = []
    for kind, wanted, defined, flag in groups:
        present = [name for name, one in defined.items() if era in one["eras"]]
        # The user's own workload is not among the defined, and runs in every era.
        if lacking := [name for name in wanted if name in defined and name not in present]:
            problems.append(f"{era} has no {kind} {', '.join(lacking)}. Choose {flag} from: {', '.join(present)}.")
    if problems:
        raise UsageError("\n".join(problems))


def settled(request: Request, given: argparse.Namespace) -> Request:
    request = replace(request, era=None if given.era == DEFAULT else given.era)
    require_in_era(request)
    return request
