"""causes.csv, and the report's section with every mechanism's gain."""

import math
from collections.abc import Iterator

import pandas as pd

from tare_analysis.factors import Factor
from tare_analysis.numerals import rough_percent
from tare_analysis.report.answer.names import full_title
from tare_analysis.report.explanation import evidence, flame
from tare_analysis.report.explanation.accounts import Account, Explanation
from tare_analysis.report.explanation.points import Points
from tare_analysis.report.explanation.sentences import describe_account, describe_remedy, format_range
from tare_analysis.report.explanation.waterfall import draw_waterfall
from tare_analysis.report.sections.section import Block, Section
from tare_analysis.results import Results
from tare_analysis.tables import Table
from tare_analysis.wording import counted, join_with_and
from tare_model.explain_entries import Counts, Survey
from tare_model.gains import Blame, count_comparisons
from tare_model.intervals import Interval
from tare_model.switches import mechanism_of

COLUMNS = ["platform", "benchmark", "metric", "mechanism", "gain", "ci_low", "ci_high", "verdict", "remedy"]
EMULATED = "Emulated, and so not hardware performance. "


def tabulate_causes(explanation: Explanation) -> pd.DataFrame:
    results, rows = explanation.results, []
    for gain in explanation.gains:
        remedy = describe_remedy(mechanism_of(gain.switch, gain.case.platform, results.header.manifest.engines))
        outcome = explanation.find_outcome(gain.case.name, gain.benchmark, gain.metric)
        if outcome and gain.switch.name in outcome.remedy.mechanisms and not outcome.has_worked:
            remedy = "None is advised, since fresh rounds have shown no gain."
        # The columns are fixed, so the label goes where there is text.
        label = EMULATED if results.is_emulated(gain.case.name) else ""
        key = gain.case.name, gain.benchmark, gain.metric, gain.switch.name
        rows.append((*key, gain.percent, gain.low, gain.high, gain.verdict.value, label + remedy))
    return pd.DataFrame(rows, columns=COLUMNS)


def format_points(points: Points) -> str:
    return rough_percent(points.size) + format_range(points.low, points.high) if points.is_known else "not measured"


def list_rows(results: Results, account: Account) -> Iterator[list[str]]:
    metric = results.metric(account.benchmark, account.metric)
    for share in account.shares:
        gain = share.gain
        factor = Factor.of(Interval(100 + gain.percent, 100 + gain.low, 100 + gain.high), metric)
        figures = factor.short, factor.span
        yield [gain.switch.name, gain.switch.variant, *figures, format_points(share.points), gain.verdict.value]
    if account.has_interaction:
        yield [account.interaction_title, "", "", "", format_points(account.interaction), ""]
    yield ["unexplained", account.survey.all_off, "", "", format_points(account.remainder), ""]
    yield ["the whole cost", account.case, "", "", format_points(account.cost), ""]
    for name, points in account.layers:
        yield [f"of which the layer {name}", "", "", "", format_points(points), ""]
    if (outcome := account.outcome) and not math.isnan(outcome.cost.size):
        yield ["left by the remedy", outcome.remedy.remedied, "", "", format_points(outcome.cost), ""]


def build_block(results: Results, account: Account) -> Block:
    headings = ["Mechanism", "Measured as", "Change", "Interval", "Points of cost", "Verdict"]
    name = f"causes {account.case} {account.benchmark} {account.metric}"
    return Block(
        f"{full_title(results, account.benchmark, account.metric)}, on {results.case_title(account.case)}",
        describe_account(results, account),
        [draw_waterfall(results, account, full_title(results, account.benchmark, account.metric))],
        [Table(name, headings, "llrrrl", list(list_rows(results, account)))],
        folded=not account.causes,
    )


def build_differences(results: Results, survey: Survey) -> Block:
    headings = ["What", results.cases[survey.case].reference, survey.case]
    table = Table(
        f"differences {survey.case}", headings, "lll", [[name, *pair] for name, pair in survey.differences.items()]
    )
    return Block(f"What the workload finds otherwise on {survey.case}", tables=[table], folded=True)


def list_stuck(explanation: Explanation) -> Iterator[str]:
    for survey in explanation.surveys:
        for name, cause in survey.stuck.items():
            yield f"The mechanism {name} of {survey.case} was left as it is: {cause.rstrip('.')}."


def describe_open_gains(explanation: Explanation) -> str:
    measured = [gain for gain in explanation.gains if not math.isnan(gain.percent)]
    if not (count := sum(gain.verdict == Blame.INCONCLUSIVE for gain in measured)):
        return ""
    more = "A larger --budget" if explanation.results.request.stop.budget else "More --rounds"
    return f"Not settled: {count} of {counted(len(measured), 'gain')}. {more} or fewer --mechanisms would help."


def build_section(explanation: Explanation) -> Section:
    results = explanation.results
    sentences = [
        "The change is from turning that mechanism alone off: at -30%, the same work takes 30% less time, or a value "
        "that is neither a time nor a rate is 30% lower. Points are the mechanism's share of the cost, "
        f"in percent of {results.reference}. The intervals of the "
        f"{counted(count_comparisons(results.journal), 'mechanism')} of a metric hold together, 95 times in 100.",
        *(f"Not in use on {each.case}: {join_with_and(each.unused)}." for each in explanation.surveys if each.unused),
        *(
            f"On {each.case}, nothing pointed to {join_with_and([switch.name for switch in each.others])}, so those "
            "others were turned off only together with the rest."
            for each in explanation.surveys
            if each.others
        ),
        *sorted({share.mechanism.compares for account in explanation.accounts for share in account.shares} - {""}),
    ]
    blocks = []
    for benchmark in results.request.benchmarks:
        blocks += [build_block(results, account) for account in explanation.accounts if account.benchmark == benchmark]
        if columns := [counts for counts in results.journal.select(Counts) if counts.benchmark == benchmark]:
            blocks.append(evidence.build_block(results, columns))
    blocks += [flame.build_block(results, pair) for pair in explanation.profiles.values() if pair.rounds]
    blocks += [build_differences(results, survey) for survey in explanation.surveys if survey.differences]
    return Section("causes", "Causes and evidence", " ".join(sentences), blocks)
