"""Says in a few sentences why one figure is what it is, and what to change."""

import math
from collections.abc import Iterator

from tare_analysis.numerals import rough_percent
from tare_analysis.report.answer.names import label_of
from tare_analysis.report.explanation.accounts import Account, Share
from tare_analysis.report.explanation.leads import describe_leads
from tare_analysis.report.explanation.points import Points
from tare_analysis.results import Results
from tare_analysis.units import is_speed
from tare_analysis.wording import counted, join_with_and
from tare_model.gains import WORTH_ROUNDS, Blame
from tare_model.intervals import Verdict
from tare_model.mechanism import Mechanism, price_of
from tare_model.switches import is_other_version


def begin_sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def format_range(low: float, high: float) -> str:
    return "" if math.isnan(low) else f" ({rough_percent(low)} to {rough_percent(high)})"


def format_points(account: Account, points: Points, after: str = "") -> str:
    if account.is_in_units:
        ends = "" if math.isnan(points.low) else f" ({account.in_units(points.low)} to {account.in_units(points.high)})"
        measure = f" {account.reference}'s time" if account.is_rate else ""
        return f"{account.in_units(points.size)}{measure}{after}{ends}"
    return f"{rough_percent(points.size)} points{after}{format_range(points.low, points.high)}"


def describe_cost(results: Results, account: Account, cost: Points, where: str = "") -> str:
    """Return words such as "35% longer on docker than on native (33 to 37)"."""
    factor = cost.as_factor(results.metric(account.benchmark, account.metric))
    against = f"{where} {factor.link} on {account.reference}"
    return factor.words + against + (f" ({factor.ends})" if factor.ends else "")


def head_account(results: Results, account: Account) -> str:
    """A label such as "Requests" needs its benchmark's name, once the run has several."""
    label = label_of(results, account.benchmark, account.metric)
    return (
        f"{label} ({account.benchmark})" if results.request.benchmarks[1:] and account.benchmark not in label else label
    )


def describe_total(results: Results, account: Account) -> str:
    platform, margin = results.case_title(account.case), results.request.stop.margin
    if account.verdict == Verdict.EQUIVALENT:
        return f"No difference between {platform} and {account.reference}, within {margin:g}%."
    words = describe_cost(results, account, account.cost, f" on {platform}")
    return f"Perhaps {words}." if account.verdict == Verdict.INCONCLUSIVE else f"{words}."


def describe_layers(account: Account) -> Iterator[str]:
    if account.layers and all(points.is_known for _, points in account.layers):
        clauses = [f"{name} adds {format_points(account, points)}" for name, points in account.layers]
        yield f"Layer by layer, {join_with_and(clauses)}."


def describe_causes(account: Account, is_version: bool) -> Iterator[str]:
    for share in account.causes:
        size, points = "time" if is_speed(account.unit) else "value", share.points
        words = f"{rough_percent(points.size)}% of {account.reference}'s {size}{format_range(points.low, points.high)}"
        amount = format_points(account, points) if account.is_in_units else words
        if share.gain.is_covered:
            amount += ", which overlaps with that"
        elif evidence := share.gain.switch.evidence:
            amount += f": {evidence}"
        yield f"{begin_sentence(share.title)} costs {amount}."
    if not (account.shares or account.survey.others):
        yield from [] if is_version else ["It has no mechanism that could be turned off."]
    elif not account.causes:
        is_ruled_out = all(share.gain.verdict == Blame.NO_CAUSE for share in account.shares)
        yield "No cause was found." if is_ruled_out else "No cause is sure yet."


def describe_others(account: Account) -> Iterator[str]:
    measured = [share for share in account.shares if not (math.isnan(share.gain.percent) or share.is_worse_when_off)]
    groups = {
        "Ruled out": [share for share in measured if share.gain.verdict == Blame.NO_CAUSE],
        "Worse when turned off": [share for share in account.shares if share.is_worse_when_off],
        "Not settled": [share for share in measured if share.gain.verdict == Blame.INCONCLUSIVE],
        "Not measured": [share for share in account.shares if math.isnan(share.gain.percent)],
    }
    for words, shares in groups.items():
        if shares:
            yield f"{words}: {', '.join(share.gain.switch.name for share in shares)}."


def describe_rest(results: Results, account: Account) -> Iterator[str]:
    margin, interaction = results.request.stop.margin, account.interaction
    is_large = interaction.size > max(0, WORTH_ROUNDS * account.cost.size)
    if (others := account.survey.others) and interaction.stands_out(margin) and is_large:
        names = join_with_and([switch.name for switch in others])
        yield f"Turning off {names} as well wins {format_points(account, interaction, ' more')}."
    elif (
        interaction.stands_out(margin)
        and not any(share.gain.is_covered for share in account.shares)
        and account.shares[1:]
    ):
        is_more = interaction.size > 0
        gap = interaction if is_more else Points(-interaction.size, -interaction.high, -interaction.low)
        yield (
            "The gains do not add up: turning all off wins "
            f"{format_points(account, gap, ' more' if is_more else ' less')} than their sum."
        )
    if not (account.remainder.size > 0 and account.remainder.stands_out(margin)):
        return
    if not (account.shares or others):
        yield from [describe_leads(account.profiles)] if account.profiles else []
    else:
        rest = describe_cost(results, account, account.remainder)
        yield f"With every mechanism turned off, it is still {rest}. {describe_leads(account.profiles)}"
        if results.definition(account.benchmark).is_users_own and not account.profiles:
            yield from (share.mechanism.misses for share in account.shares if share.mechanism.misses)


def list_remedied(account: Account) -> list[Share]:
    """Return what the benchmark's remedy turns off, the cheapest first. Another metric may have added to the causes."""
    names = account.outcome.remedy.mechanisms if account.outcome else []
    shares = (share for share in account.shares if share.gain.switch.name in names)
    return sorted(shares, key=lambda share: price_of(share.gain.switch.parameter))


def describe_outcome(results: Results, account: Account) -> str:
    advice = begin_sentence(join_with_and([share.mechanism.advice for share in list_remedied(account)]))
    outcome = account.outcome
    if outcome and not outcome.remedy.fresh:
        return f"{advice}, which makes it {account.reference}."
    if not outcome or not outcome.rounds:
        what = "failed in the fresh rounds" if outcome and outcome.has_failed else "has not been measured"
        return f"The remedy {what}, so it is not advised."
    if not outcome.has_worked:
        return f"The remedy showed no sure gain in {counted(outcome.rounds, 'fresh round')}, so it is not advised."
    figure = describe_cost(results, account, outcome.cost)
    failures = ", and it failed in others" if outcome.has_failed else ""
    return f"{advice}: measured at {figure} in {counted(outcome.rounds, 'fresh round')}{failures}."


def describe_account(results: Results, account: Account) -> str:
    sentences = [
        describe_total(results, account),
        *describe_layers(account),
        *describe_causes(account, is_other_version(results.cases[account.case], results.cases.values())),
        *describe_others(account),
        *describe_rest(results, account),
    ]
    return " ".join([*sentences, describe_outcome(results, account)] if account.causes else sentences)


def describe_remedy(mechanism: Mechanism) -> str:
    return f"To {mechanism.advice}: {mechanism.how}. The price: {mechanism.gives_up}."


def list_remedies(account: Account) -> list[str]:
    has_worked = account.causes and account.outcome and account.outcome.has_worked
    return [describe_remedy(share.mechanism) for share in list_remedied(account)] if has_worked else []
