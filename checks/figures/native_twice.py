"""Compares native with itself 200 times or more on this machine, under slices, and counts the false alarms.

Each comparison is one cell of the default study in a run of its own, so whatever lasts for a whole run counts too.
"""

from collections import Counter

from runs import run_tare
from tare_analysis.summary import list_rows
from tare_model.platform import CONTROL

COMPARISONS, ROUNDS = 200, 6

if __name__ == "__main__":
    comparisons, alarms = Counter[str](), Counter[str]()
    while comparisons.total() < COMPARISONS:
        for row in list_rows(run_tare(f"--platforms={CONTROL}", f"--rounds={ROUNDS}").results):
            if row.platform == CONTROL:
                cell = f"{row.benchmark} {row.metric}"
                comparisons[cell] += 1
                alarms[cell] += not row.ci_low <= 100 <= row.ci_high
        print(f"{alarms.total()} false alarms in {comparisons.total()} comparisons of {ROUNDS} rounds", flush=True)
    for cell, count in comparisons.items():
        print(f"  {cell}: {alarms[cell]} in {count}")
