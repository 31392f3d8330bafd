"""`--era`: which lock the tools and engines come from."""

import argparse

from tare_cli.catalog import Catalog
from tare_runner.plan import Request


def catalog(given: argparse.Namespace) -> Catalog:
    return Catalog.read()


def catalog_of(request: Request) -> Catalog:
    return Catalog.read()


def settled(request: Request, given: argparse.Namespace) -> Request:
    return request
