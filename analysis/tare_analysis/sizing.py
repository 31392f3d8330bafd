"""What a search of `tare size` has found on each platform, and sizing.csv."""

from collections.abc import Iterator

import pandas as pd

from tare_analysis.results import Results, list_answers
from tare_model.case import Case
from tare_model.sizing import Attempt, Sized

COLUMNS = ["platform", "setting", "value", "metric", "measured", "ci_low", "ci_high", "verdict", "case", "unit"]


def find_unit(results: Results, metric: str) -> str:
    return results.metric(results.request.benchmarks[0], metric).unit


def list_steps(results: Results, answer: Sized) -> Iterator[tuple[str, list[Case]]]:
    """Yield each value of a setting that was tried, with the cases that tell of it. Fresh rounds tell alone."""
    cases = results.whole.cases
    own = [case for case in cases.values() if case.name.startswith(f"{answer.platform}/") and case.point]
    decided = {(key, value): [cases[answer.case]] for key, value in cases[answer.case].point.items()}
    decided |= {(key, cases[name].point[key]): [cases[name]] for key, name in answer.next_steps.items()}
    # The search varies the last setting of a point.
    for case in own:
        alike = [each for each in own if each.point == case.point]
        decided.setdefault(list(case.point.items())[-1], alike)
    for key, value in sorted(decided, key=lambda step: (step[0], float(step[1].removesuffix("m")))):
        yield key, decided[key, value]


def tabulate_sizing(results: Results) -> pd.DataFrame:
    rows = []
    for answer in list_answers(results.whole):
        for key, cases in list_steps(results, answer):
            attempt = Attempt.of(results.whole.entries, *(case.name for case in cases))
            for goal in results.request.sizing.goals if results.request.sizing else []:
                level = attempt.level(goal)
                measured = (level.relative, level.low, level.high)
                step = (answer.platform, key, cases[0].point[key], goal.metric)
                rows.append((*step, *measured, attempt.judge(goal), cases[0].name, find_unit(results, goal.metric)))
    return pd.DataFrame(rows, columns=COLUMNS)
