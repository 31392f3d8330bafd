"""Measures what each neighbour costs, and then tries limits on it in fresh rounds."""

import os
from dataclasses import replace

from tare_model.case import Case
from tare_model.entries import AddedCases
from tare_model.explain_entries import Trial, Trials
from tare_model.measured import Key
from tare_model.neighbour import Neighbour
from tare_model.neighbour_remedies import find_costs, last_trials, list_limits, with_limit
from tare_model.obstacles import case_obstacle
from tare_model.stop_rule import StopRule
from tare_runner.schedule.conductor import Conductor


def list_remedies(conductor: Conductor, case: Case) -> tuple[dict[str, Case], dict[str, str]]:
    """By limit, return the cases that have it, and why the others cannot be tried."""
    stack, given = case.platform.stack(conductor.engines), Neighbour.parse(case.neighbour).limits
    limits = list_limits(os.sched_getaffinity(0), stack[0].settings.get("cpuset", "") if stack else "")
    remedies, untried = {}, {}
    for key, value in limits.items():
        remedied = with_limit(case, key, value)
        if given.get(key) == value or (key == "cpus" and key in given and float(given[key]) < float(value)):
            untried[key] = "the neighbour has that limit already"
        elif not value:
            untried[key] = "the machine has no CPU to spare"
        elif (
            obstacle := case_obstacle(remedied, conductor.engines, conductor.machine, conductor.request)
        ) and obstacle.skips:
            untried[key] = obstacle.cause
        else:
            remedies[key] = remedied
    return remedies, untried


def plan_trials(conductor: Conductor, costs: list[Key], series: int) -> tuple[Trials, list[Case]]:
    """Also return the cases of that series. Each runs only the benchmarks that it is needed for."""
    known, suffix = conductor.ledger.journal.cases, f"/fresh{series if series > 1 else ''}"
    trials, fresh = [], dict[str, Case]()
    for name, benchmark, metric in costs:
        case = known[name]
        remedies, untried = list_remedies(conductor, case)
        names = {key: remedied.name + suffix for key, remedied in remedies.items()}
        alone, beside = case.reference + suffix, name + suffix
        trials.append(
            Trial(
                case=name,
                benchmark=benchmark,
                metric=metric,
                alone=alone,
                beside=beside,
                remedies=names,
                untried=untried,
            )
        )
        for each in [known[case.reference], case, *remedies.values()] if remedies else []:
            renamed = fresh.setdefault(
                each.name, replace(each, name=each.name + suffix, reference=alone, benchmarks=[])
            )
            if benchmark not in renamed.benchmarks:
                renamed.benchmarks.append(benchmark)
    return Trials(trials=trials), list(fresh.values())


def measure_trials(conductor: Conductor) -> None:
    """The first rounds chose the metric, and luck had a part in that. So the case beside its neighbour runs again."""
    ledger, journal, stop = conductor.ledger, conductor.ledger.journal, conductor.request.stop
    costs = list(find_costs(journal))
    if last_trials(journal) != plan_trials(conductor, costs, len(journal.series) - 1)[0]:
        trials, cases = plan_trials(conductor, costs, len(journal.series))
        ledger.writer.append(AddedCases(cases=cases, stop=StopRule(rounds=stop.rounds, margin=stop.margin)), trials)
    if journal.series[-1].cases:
        ledger.say("trying limits on the neighbour, in fresh rounds")
        conductor.measure(len(journal.series) - 1)


def try_remedies(conductor: Conductor) -> None:
    """Do whatever the journal lacks."""
    # If the fresh rounds show the slices to be wrong, the first rounds lose their values too.
    withdrawals = -1
    while withdrawals != conductor.ledger.withdrawals:
        conductor.measure()
        withdrawals = conductor.ledger.withdrawals
        measure_trials(conductor)
