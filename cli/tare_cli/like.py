"""`run --like`: repeats a result folder's run."""

import argparse

from tare_runner.manifest import Manifest
from tare_runner.plan import Request


def applied(given: argparse.Namespace) -> argparse.Namespace:
    return given


def show_differences(given: argparse.Namespace, request: Request, manifest: Manifest) -> None:
    pass
