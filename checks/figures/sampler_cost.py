"""The CPU time that watching takes, in a real run. The sampler records its own, by the clock of its threads."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tare_analysis.results import load

# Short benchmarks are the dearest, since each has a reading at both ends. Docker has the most processes.
DEFAULT = ["--benchmarks=sysbench-cpu,iperf3-send,ping,startup", "--platforms=podman,docker,nspawn", "--rounds=2"]

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        subprocess.run(
            ["./tare", "run", *(sys.argv[1:] or DEFAULT), "--out", temporary], check=True, capture_output=True
        )
        entries = load(Path(temporary)).measurements
    for platform in dict.fromkeys(entry["platform"] for entry in entries):
        usages = [entry["usage"] for entry in entries if entry["platform"] == platform]
        cost, seconds = (sum(one[name] for one in usages) for name in ("cost", "seconds"))
        print(f"{platform}: {cost * 1000:.0f} ms in {seconds:.1f} s, {cost / seconds:.2%} of a core")
