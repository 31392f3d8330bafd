"""Stands in for `tare` behind the queue. It locks a journal, as a run does, until its folder has a file `end`."""

import fcntl
import sys
import time
from pathlib import Path

if "--dry-run" in sys.argv:
    if "--budget=1s" in sys.argv:
        sys.exit("tare: --budget needs a platform to compare with native")
    print("Duration: about 1 s.\nbenchmarks: work\nbox will be skipped: it needs root.")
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
