"""The answer of `tare size` in words, and as the settings of Docker, Compose and Kubernetes."""

import math
from collections.abc import Iterator, Mapping

from tare_analysis.numerals import round_to
from tare_analysis.report.figures.drawing import Drawing
from tare_analysis.report.sections.search_chart import draw_search
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results, list_answers
from tare_analysis.sizing import find_unit, tabulate_sizing
from tare_analysis.tables import Table
from tare_analysis.units import quantity, quantity_range
from tare_analysis.wording import join_with_and, shorten
from tare_model.intervals import Interval
from tare_model.sizing import FAILS, HOLDS, RATE, Attempt, Goal, Sized

# The status of a process that was killed, which under a limit of memory is the kernel's doing.
KILLED = 137


def name_values(point: Mapping[str, str]) -> str:
    words = {"cpus": "{} CPU" + "s" * (point.get("cpus") != "1"), "memory": "{} MiB", RATE: "{} requests a second"}
    return join_with_and([words[key].format(value.removesuffix("m")) for key, value in point.items()])


def name_goal(results: Results, goal: Goal) -> str:
    """A limit is the user's own, and so is never rounded."""
    unit, is_short = find_unit(results, goal.metric), math.isclose(round_to(goal.limit, 4), goal.limit)
    limit = quantity(goal.limit, unit, 4) if is_short else f"{goal.limit:.12g} {unit}".rstrip()
    return f"{goal.metric} {'under' if goal.is_ceiling else 'over'} {limit}"


def format_level(level: Interval, unit: str) -> tuple[str, str]:
    """Return the value and its interval. Either is empty if the rounds do not give it."""
    value = "" if math.isnan(level.relative) else quantity(level.relative, unit)
    return value, "" if math.isnan(level.low) else quantity_range([level.low, level.high], unit)


def describe_attempt(results: Results, name: str, goals: list[Goal]) -> str:
    attempt, facts = Attempt.of(results.whole.entries, name), []
    if attempt.cause:
        was_killed = "memory" in results.whole.cases[name].point and f"status {KILLED}" in attempt.cause
        return "it is killed, as for want of memory" if was_killed else shorten(attempt.cause, 200).rstrip(".")
    for goal in goals:
        value, ends = format_level(attempt.level(goal), find_unit(results, goal.metric))
        facts.append(f"{goal.metric} is {value or 'not measured'}" + (f" ({ends})" if ends else ""))
    if attempt.is_overloaded:
        facts.append("the server's queue keeps growing")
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
    goals, answers = results.request.sizing.goals if results.request.sizing else [], list_answers(results.whole)
    sentences = [sentence for answer in answers for sentence in describe_answer(results, answer, goals)]
    return sentences or ["The search is unfinished."]


def tabulate_steps(results: Results) -> Table:
    rows = [
        [*map(str, row[:4]), *format_level(Interval(*row[4:7]), row.unit), row.verdict]
        for row in tabulate_sizing(results).itertuples(index=False)
    ]
    headings = ["Platform", "Setting", "Value", "Metric", "Measured", "95% interval", "Verdict"]
    return Table("sizing", headings, "llrlrrl", rows)


def draw_steps(results: Results) -> list[Drawing]:
    steps = tabulate_sizing(results)
    return [
        draw_search(own, goal, find_unit(results, goal.metric))
        for goal in (results.request.sizing.goals if results.request.sizing else [])
        for _, own in steps[steps["metric"] == goal.metric].groupby(["platform", "setting"], sort=False)
    ]


def build_section(results: Results) -> Section:
    steps = tabulate_steps(results)
    text = "A step of one round only steers the search. It has no interval, and so is unsure unless it plainly fails."
    text += " The answer and its next steps are from fresh rounds, whose cases end in /fresh."
    blocks = [Block("Each step", drawings=draw_steps(results), tables=[steps])] if steps.rows else []
    return Section("sizing", "The search", text, blocks)
