"""Kills runs at random moments, resumes them, and counts the samples lost and the things left behind."""

import contextlib
import glob
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Kind:
    name: str
    platforms: list[str]
    benchmarks: list[str]
    rounds: int

    @property
    def words(self) -> list[str]:
        chosen = [f"--platforms={','.join(self.platforms)}", f"--benchmarks={','.join(self.benchmarks)}"]
        return ["run", *chosen, f"--rounds={self.rounds}"]


# The runs are of these kinds in turn. All are at quick scale, and so in slices.
KINDS = [
    Kind("containers", ["native", "podman", "docker", "nspawn"], ["sysbench-cpu", "sysbench-fsync", "ping"], 2),
    Kind("service", ["native", "podman:rootless", "docker"], ["redis"], 1),
    Kind("guest", ["native", "tcg:memory=1024m"], ["sysbench-cpu", "sysbench-fsync"], 1),
]
# Those of a process that is ending are no leftovers.
GRACE = 10


def samples(folder: Path) -> list[str]:
    path = folder / "journal.jsonl"
    return [line for line in (path.read_text().split("\n")[:-1] if path.exists() else []) if '"type": "sample"' in line]


def family(pid: int) -> list[int]:
    found = [pid]
    # Path.glob would raise if the process ends meanwhile.
    for listing in map(Path, glob.glob(f"/proc/{pid}/task/*/children")):
        with contextlib.suppress(OSError):
            found += [one for child in listing.read_text().split() for one in family(int(child))]
    return found


def alive(pids: list[int]) -> list[str]:
    found = []
    for pid in pids:
        with contextlib.suppress(OSError):
            found.append(Path(f"/proc/{pid}/cmdline").read_text()[:80])
    return [line for line in found if line]


def surroundings(home: Path) -> set[str]:
    files = [*home.glob("scratch/*"), *home.glob("tmp/*"), *home.glob("state/tare/workspaces/*")]
    files += [*Path("/sys/class/net").iterdir(), *Path("/sys/fs/cgroup").rglob("tare-*")]
    return {*map(str, files), *Path("/proc/self/mounts").read_text().splitlines()}


def main(home: Path, kills: int) -> int:
    chance, counts = random.Random(1), Counter[str]()
    for name in ("scratch", "tmp"):
        (home / name).mkdir()
    os.environ |= {"TMPDIR": str(home / "tmp"), "XDG_STATE_HOME": str(home / "state")}

    def start(kind: Kind, out: Path) -> "subprocess.Popen[bytes]":
        begun = (out / "journal.jsonl").exists() and "\n" in (out / "journal.jsonl").read_text()
        words = ["resume", str(out)] if begun else [*kind.words, f"--scratch={home}/scratch", f"--out={out}"]
        return subprocess.Popen(["./tare", *words], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def time_one_run(kind: Kind) -> float:
        """The first run also builds, so the second is timed."""
        start(kind, home / f"{kind.name}-warm").wait()
        began = time.monotonic()
        start(kind, home / f"{kind.name}-timed").wait()
        return time.monotonic() - began

    lengths = {kind.name: time_one_run(kind) for kind in KINDS}
    known, number = surroundings(home), 0
    while counts["kills"] < kills or (home / str(number)).exists():
        kind = KINDS[number % len(KINDS)]
        tare = start(kind, out := home / str(number))
        try:
            status = tare.wait(chance.uniform(0, lengths[kind.name]) if counts["kills"] < kills else None)
        except subprocess.TimeoutExpired:
            kept, pids = samples(out), family(tare.pid)
            tare.send_signal(signal.SIGKILL)
            tare.wait()
            deadline = time.monotonic() + GRACE
            while (left := alive(pids)) and time.monotonic() < deadline:
                time.sleep(0.05)
            # Any command clears up after the last.
            subprocess.run(["./tare", "list"], stdout=subprocess.DEVNULL, check=True)
            left += surroundings(home) - known
            known |= set(left)
            counts.update({"kills": 1, "samples lost": len(set(kept) - set(samples(out))), "left behind": len(left)})
            counts[f"kills of {kind.name} runs"] += 1
            print(f"kill {counts['kills']}, after {len(kept)} samples:", *left or ["clean"], flush=True)
        else:
            rows = [json.loads(line) for line in samples(out)]
            distinct = {
                (row["round"], row["platform"], row["benchmark"]) for row in rows if (out / row["raw"]).stat().st_size
            }
            missing = len(kind.platforms) * len(kind.benchmarks) * kind.rounds - len(distinct)
            counts.update({"runs finished": 1, "runs failed": bool(status), "samples lost": missing})
            counts.update({"samples twice": len(rows) - len(distinct), "left behind": len(list(out.rglob(".*")))})
            number += 1
    print(dict(counts))
    return int(any(counts[name] for name in ("runs failed", "samples lost", "samples twice", "left behind")))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        sys.exit(main(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 50))
