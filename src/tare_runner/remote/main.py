"""The program that runs on a machine reached over SSH. cli/tare_cli/remote starts it."""

import json
import os
import sys
from pathlib import Path

from tare_remote import ends, service
from tare_runner.channel import Broken, gist
from tare_model.errors import TareError
from tare_runner.manifest import Manifest
from tare_runner.workspace import sweep


def main() -> int:
    verb, argument, *more = sys.argv[1:]
    manifest = Manifest.read(os.environ["TARE_MANIFEST"])
    try:
        if verb == "run":
            return service.run(manifest, Path(argument))
        sweep()
        if verb != "sweep":
            {"check": ends.check, "lab": ends.lend, "peer": ends.answer}[verb](manifest, json.loads(argument), more)
    except Broken as error:
        print(f"{error.cause}: {gist(error.output)}".rstrip(": "), file=sys.stderr)
        return 1
    except (TareError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        pass
    return 0
