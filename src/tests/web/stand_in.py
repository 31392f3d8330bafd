"""Stands in for `tare` behind the queue. It locks a journal, as a run does, until its folder has a file `end`."""

import fcntl
import sys
import time
from pathlib import Path

from tare_runner.status import DryRun, post

# Each message names a flag that is not at fault, since the page must not read it.
REFUSALS = {"--budget=1s": ["precision", "budget"], "--platforms=box:cpus=9": ["platform.box:cpus=9"], "--seed=13": []}

if "--dry-run" in sys.argv:
    for about in (REFUSALS[argument] for argument in sys.argv if argument in REFUSALS):
        post(has_ended=True, error="it needs a platform, and not --rounds", about=about)
        sys.exit(2)
    post(plan=DryRun(summary="Duration: about 1 s.", details=["benchmarks: work"], warnings=["box will be skipped."]))
    sys.exit()

folder = Path(sys.argv[-1].removeprefix("--out="))
folder.mkdir(exist_ok=True)
with (folder / "journal.jsonl").open("a") as journal:
    fcntl.flock(journal, fcntl.LOCK_EX)
    print("[ 40%] round 2/5 box work (3 min left)", flush=True)
    (folder / "begun").touch()
    deadline = time.monotonic() + 120
    while not (folder / "end").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
post(has_ended=True, error=(folder / "end").read_text())
