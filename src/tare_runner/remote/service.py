"""A run under systemd, which starts it again after a crash or a power cut until it has left a status."""

import contextlib
import json
import subprocess
import sys
import traceback
from pathlib import Path

from tare_model.errors import TareError
from tare_model.journal import JOURNAL_FILE
from tare_model.manifest import Manifest
from tare_model.request import Request
from tare_model.serialization import decode
from tare_runner.durable import write_whole
from tare_runner.machine.describe import is_dom0
from tare_runner.machine.resources import require_memory
from tare_runner.run import execute

MAX_FRUITLESS_STARTS = 5
BOOT_WAIT = 180


def count_start(folder: Path, journal: bytes) -> None:
    """Give up after several starts with no sample, since a benchmark may crash the machine at every boot."""
    note, samples = folder / "starts", journal.count(b'{"type": "sample"')
    before, starts = json.loads(note.read_text()) if note.exists() else (samples, 0)
    starts = starts + 1 if samples == before else 1
    write_whole(note, json.dumps([samples, starts]))
    if starts > MAX_FRUITLESS_STARTS:
        raise TareError(
            f"the run was cut short {MAX_FRUITLESS_STARTS} times with no sample between, so it was not started again. "
            "The next benchmark may be crashing the machine."
        )


def measure(manifest: Manifest, folder: Path) -> None:
    job, results = json.loads((folder / "job.json").read_text()), folder / "results"
    request = decode(Request, job["request"])
    journal = (results / JOURNAL_FILE).read_bytes() if (results / JOURNAL_FILE).exists() else b""
    count_start(folder, journal)
    if not (begun := b"\n" in journal):
        (results / JOURNAL_FILE).unlink(missing_ok=True)
    # The rest of a boot would be counted in the first benchmarks.
    with contextlib.suppress(subprocess.TimeoutExpired):
        subprocess.run(["systemctl", "is-system-running", "--wait"], capture_output=True, timeout=BOOT_WAIT)
    benchmarks = request.scale_benchmarks(manifest.for_request(request).benchmarks)
    require_memory(benchmarks, request.scale, job["guests"], here=not (request.machines.baseline and is_dom0()))
    if begun:
        print("going on from the last finished sample", file=sys.stderr, flush=True)
    try:
        execute(request, manifest, results, Path(job["scratch"]), begun, job["revision"], is_followed=True)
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
