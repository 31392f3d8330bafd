"""A run under systemd, which starts it again after a crash or a power cut until it has left a status."""

import contextlib
import json
import subprocess
import sys
import traceback
from pathlib import Path

from tare_runner import machine, needs
from tare_model.errors import TareError
from tare_runner.journal import NAME, write_whole
from tare_runner.manifest import Manifest
from tare_runner.plan import Request
from tare_runner.run import execute

MOST_FRUITLESS_STARTS = 5
BOOT_WAIT = 180


def count_start(folder: Path, journal: bytes) -> None:
    """A benchmark that crashes the machine would otherwise do so at every boot."""
    note, samples = folder / "starts", journal.count(b'{"type": "sample"')
    before, starts = json.loads(note.read_text()) if note.exists() else (samples, 0)
    starts = starts + 1 if samples == before else 1
    write_whole(note, json.dumps([samples, starts]))
    if starts > MOST_FRUITLESS_STARTS:
        raise TareError(
            f"the run was cut short {MOST_FRUITLESS_STARTS} times with no sample between, so it was not started again. "
            "The next benchmark may be crashing the machine."
        )


def measure(manifest: Manifest, folder: Path) -> None:
    job, results = json.loads((folder / "job.json").read_text()), folder / "results"
    request = Request(**job["request"])
    journal = (results / NAME).read_bytes() if (results / NAME).exists() else b""
    count_start(folder, journal)
    if not (begun := b"\n" in journal):
        (results / NAME).unlink(missing_ok=True)
    # The rest of a boot would be counted in the first benchmarks.
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(["systemctl", "is-system-running", "--wait"], capture_output=True, timeout=BOOT_WAIT)
    sized = manifest.with_parameters(request.scale, request.parameters)
    benchmarks = [sized.benchmark(name, request.scale) for name in request.benchmarks]
    needs.require_memory(benchmarks, request.scale, job["guests"], here=not (request.baseline and machine.is_dom0()))
    if begun:
        print("going on from the last finished sample", file=sys.stderr, flush=True)
    try:
        execute(request, manifest, results, Path(job["scratch"]), resume=begun, revision=job["revision"])
    except TareError as error:
        if isinstance(error.__context__, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise TareError(str(error).replace(str(results), job["shown"])) from None


def run(manifest: Manifest, folder: Path) -> int:
    status = 1
    try:
        measure(manifest, folder)
        status = 0
    except (TareError, OSError) as error:
        print(f"tare: {error}", file=sys.stderr, flush=True)
    except Exception:
        traceback.print_exc()
    write_whole(folder / "status", f"{status}\n")
    return 0
