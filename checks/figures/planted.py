"""Plants known losses in a user's command, under Docker alone, and looks for them with the default flags."""

import sys

from runs import describe, run_tare
from tare_analysis.summary import list_rows
from tare_model.intervals import Interval

IN_DOCKER = "[ -e /.dockerenv ]"
COUNT = "awk -v n=$n 'BEGIN { for (i = 0; i < n; i++) sum += i }'"
# By name: the command, and Docker's speed in percent of native's if nothing but the planted loss counted.
PLANTED = {
    "work": (f"n=950000; ! {IN_DOCKER} || n=1000000; {COUNT}", 95),
    # Each tenth run takes eleven times as long.
    "stall": (
        f"echo >>/tmp/runs; if {IN_DOCKER} && (($(wc -l </tmp/runs) % 10 == 0)); then sleep 1.1; else sleep 0.1; fi",
        50,
    ),
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PLANTED:
        command, truth = PLANTED[name]
        # The stall counts the runs in a file, which a fresh container would lack.
        run = run_tare(f"--command={command}", *(["--warm"] if name == "stall" else []))
        print(f"{name}: {describe(Interval(truth))} was planted, and the run took {run.seconds:.0f} s")
        for row in list_rows(run.results)[1:]:
            print(f"  {row.platform}: {describe(row.interval)}, {row.verdict}, in {row.n} rounds", flush=True)
