"""The answer of `tare size` in words, and as the settings of Docker, Compose and Kubernetes."""

import math
from collections.abc import Iterator, Mapping

from tare_analysis.numerals import amount
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.sizing import list_answers, tabulate_sizing
from tare_analysis.tables import Table
from tare_analysis.wording import join_with_and, shorten
from tare_model.sizing import FAILS, HOLDS, RATE, Attempt, Goal, Sized

# The status of a process that was killed, which under a limit of memory is the kernel's doing.
KILLED = 137


def name_values(point: Mapping[str, str]) -> str:
    words = {"cpus": "{} CPU" + "s" * (point.get("cpus") != "1"), "memory": "{} MiB", RATE: "{} requests a second"}
    return join_with_and([words[key].format(value.removesuffix("m")) for key, value in point.items()])


def name_goal(results: Results, goal: Goal) -> str:
    unit = results.metric(results.request.benchmarks[0], goal.metric).unit
    return f"{goal.metric} {'under' if goal.is_ceiling else 'over'} {goal.limit:g} {unit}".rstrip()


def describe_attempt(results: Results, name: str, goals: list[Goal]) -> str:
    attempt, facts = Attempt.of(results.whole.entries, name), []
    if attempt.cause:
        was_killed = "memory" in results.whole.cases[name].point and f"status {KILLED}" in attempt.cause
        return "it is killed, as for want of memory" if was_killed else shorten(attempt.cause, 200).rstrip(".")
    for goal in goals:
        level, unit = attempt.level(goal), results.metric(results.request.benchmarks[0], goal.metric).unit
        span = "" if math.isnan(level.low) else f" ({amount(level.low)} to {amount(level.high)})"
        facts.append(f"{goal.metric} is {amount(level.relative)} {unit}".rstrip() + span)
    periods, throttled = (
        sum(sample.cgroup.get(name, 0) for sample in attempt.samples) for name in ("periods", "throttled_periods")
    )
    if percent := round(100 * throttled / max(1, periods)):
        facts.append(f"it is throttled in {percent}% of periods")
    if any(sample.saturated for sample in attempt.samples) and not attempt.holds(goals):
        facts.append("the load generator had no time to spare")
    return join_with_and(facts)


def write_settings(point: Mapping[str, str]) -> Iterator[str]:
    cpus, memory = point.get("cpus"), point.get("memory")
    flags = [cpus and f"--cpus={cpus}", memory and f"--memory={memory} --memory-swap={memory}"]
    keys = [cpus and f"cpus: {cpus}", memory and f"mem_limit: {memory}, memswap_limit: {memory}"]
    amounts = ", ".join(
        filter(None, [cpus and f"cpu: {float(cpus) * 1000:.0f}m", memory and f"memory: {memory[:-1]}Mi"])
    )
    yield f"docker run: {' '.join(filter(None, flags))}"
    yield f"Compose: {{{', '.join(filter(None, keys))}}}"
    yield f"Kubernetes: resources: {{requests: {{{amounts}}}, limits: {{{amounts}}}}}"


def describe_answer(results: Results, answer: Sized, goals: list[Goal]) -> Iterator[str]:
    cases, target = results.whole.cases, join_with_and([name_goal(results, goal) for goal in goals])
    point, where = cases[answer.case].point, answer.platform + " (emulated)" * results.is_emulated(answer.case)
    workload, found = results.request.workload, describe_attempt(results, answer.case, goals)
    load = f" with {workload.service.load}" if workload and workload.service and workload.service.is_http else ""
    if not answer.holds:
        tried = name_values(point) if point else "no limits"
        yield f"On {where}, no setting was shown to hold {target}. With {tried}, {found}."
        return
    if RATE in point:
        yield f"On {where}, {target} holds up to {name_values(point)}. There, {found}."
    else:
        yield f"On {where}{load}, {target} needs {name_values(point)}. With that, {found}."
    for key, name in answer.next_steps.items():
        attempt = Attempt.of(results.whole.entries, name)
        verb = "fails" if any(attempt.judge(goal) == FAILS for goal in goals) else "is not shown to hold"
        missed = [goal for goal in goals if attempt.judge(goal) != HOLDS]
        yield f"{name_values({key: cases[name].point[key]})} {verb}: {describe_attempt(results, name, missed)}."
    yield from [] if RATE in point else write_settings(point)


def describe_answers(results: Results) -> list[str]:
    goals, answers = results.request.sizing.goals if results.request.sizing else [], list_answers(results)
    sentences = [sentence for answer in answers for sentence in describe_answer(results, answer, goals)]
    return sentences or ["The search is unfinished."]


def build_section(results: Results) -> Section:
    rows = [
        [*map(str, row[:4]), *map(amount, row[4:7]), row.verdict]
        for row in tabulate_sizing(results).itertuples(index=False)
    ]
    headings = ["Platform", "Setting", "Value", "Metric", "Measured", "From", "To", "Verdict"]
    text = "A step of one round has no interval. The answer and its next steps are from fresh rounds."
    blocks = [Block("Each step", tables=[Table("sizing", headings, "llrlrrrl", rows)])] if rows else []
    return Section("sizing", "The search", text, blocks)
