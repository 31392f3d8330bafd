"""The program that runs on a machine reached over SSH."""

import json
import os
import sys
from pathlib import Path

from tare_model.errors import TareError
from tare_model.manifest import Manifest
from tare_model.serialization import decode
from tare_runner.remote import ends, service
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.sandbox.workspace import sweep


def main() -> int:
    verb, argument, *more = sys.argv[1:]
    manifest = Manifest.read(os.environ["TARE_MANIFEST"])
    try:
        if verb == "run":
            return service.run(manifest, Path(argument))
        sweep()
        if verb != "sweep":
            verbs = {"check": ends.check_machine, "lab": ends.lend_sandbox, "peer": ends.serve_as_peer}
            verbs[verb](manifest, decode(ends.SandboxOrder, json.loads(argument)), more)
    except PlatformBroken as error:
        print(f"{error.cause}: {last_lines(error.output)}".rstrip(": "), file=sys.stderr)
        return 1
    except (TareError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        pass
    return 0
