"""Compares native with itself 200 times on this machine, under slices, and counts the false alarms."""

import sys
from collections import Counter

from runs import describe, run_tare
from tare_analysis.stats.intervals import Estimate
from tare_model.platform import CONTROL

BENCHMARKS = "sysbench-cpu,sysbench-fileio,sysbench-fsync,sysbench-memory,iperf3-receive"
ROUNDS = 4

if __name__ == "__main__":
    each = int(sys.argv[1]) if sys.argv[1:] else 40
    results = run_tare(f"--benchmarks={BENCHMARKS}", f"--platforms={CONTROL}", f"--rounds={each * ROUNDS}").results
    counts = Counter[bool]()
    for benchmark, metric, _ in results.metrics():
        # Rounds share nothing, so one long run is cut into many.
        logs = list(results.logs(CONTROL, benchmark, metric).items())
        intervals = [
            Estimate.of(dict(logs[start : start + ROUNDS])).interval() for start in range(0, len(logs), ROUNDS)
        ]
        alarms = Counter(not interval.low <= 100 <= interval.high for interval in intervals)
        whole = results.estimate(CONTROL, benchmark, metric).interval()
        print(f"{benchmark}: {alarms[True]} false alarms in {alarms.total()}; over all rounds {describe(whole)}")
        counts += alarms
    print(f"{counts[True]} false alarms in {counts.total()} comparisons of {ROUNDS} rounds")
