"""Turns the flags for a quiet machine into a request."""

import argparse
from dataclasses import replace

from tare_cli.catalog import Catalog
from tare_model.errors import UsageError, require_known
from tare_runner.knobs import KNOBS
from tare_runner.plan import Request


def knobs_of(given: argparse.Namespace) -> list[str] | None:
    if given.tune_except is None:
        return list(KNOBS) if given.tune else None
    if not given.tune:
        raise UsageError("--tune-except limits what --tune changes, so it needs --tune")
    spared = [name.strip().lower() for name in given.tune_except.split(",") if name.strip()]
    for name in spared:
        require_known("setting", name, KNOBS)
    if not spared:
        raise UsageError("--tune-except names nothing")
    if not (chosen := [name for name in KNOBS if name not in spared]):
        raise UsageError("--tune-except leaves nothing for --tune to do")
    return chosen


def settled(catalog: Catalog, request: Request, given: argparse.Namespace) -> Request:
    """The machine may be another, so the runner is the one to look at it."""
    tune = knobs_of(given)
    if given.cool_limit and not given.cool_down:
        raise UsageError("--cool-limit limits the wait of --cool-down, so it needs --cool-down")
    asked = {"--tune": tune, "--cool-down": given.cool_down, "--neighbour": given.neighbour}
    for flag, value in asked.items():
        if value and not catalog.fits(request.host):
            raise UsageError(f"this machine is not {request.host}, and {flag} does not apply to its stand-in in QEMU")
    if tune and not catalog.machine.root and not given.dry_run:
        raise UsageError(f"--tune needs root on {catalog.machine.destination or 'this machine. Run Tare with sudo'}.")
    return replace(
        request, tune=tune, cool_down=given.cool_down, cool_limit=given.cool_limit, neighbour=given.neighbour
    )
