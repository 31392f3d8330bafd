"""Turns the flags for a quiet machine into a request."""

import argparse

from tare_cli.catalog import Catalog
from tare_runner.plan import Request


def settled(catalog: Catalog, request: Request, given: argparse.Namespace) -> Request:
    return request
