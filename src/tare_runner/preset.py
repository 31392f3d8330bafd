"""Runs a request that Nix has fixed, with no command line and no report."""

import json
import os
import sys
from pathlib import Path

from tare_model.manifest import Manifest
from tare_model.request import Request, group_options
from tare_model.serialization import decode
from tare_runner.run import execute


def main() -> int:
    request = decode(Request, group_options(json.loads(os.environ["TARE_REQUEST"])))
    execute(request, Manifest.read(os.environ["TARE_MANIFEST"]), Path(sys.argv[1]), Path(sys.argv[2]))
    return 0
