"""The one sentence that answers a run. The findings after it give the particulars."""

from collections.abc import Iterator, Sequence

from tare_analysis.report.answer.comparisons import describe_comparison, describe_size
from tare_analysis.report.answer.costs import Cost, Standing, Subject
from tare_analysis.report.answer.names import MOST_NAMES, SUBJECTS, name_few
from tare_analysis.wording import join_with_and, shorten

# What is said of a subject with no sure difference, by the first of these that any of its figures has.
DOUBTS = {
    Standing.FAILED: "rounds failed in {}",
    Standing.EMULATED: "emulation leaves no verdict on {}",
    Standing.SATURATED: "a saturated load generator leaves no verdict on {}",
    Standing.NO_INTERVAL: "there are too few rounds to judge {}",
    Standing.OPEN: "more rounds are needed to judge {}",
    Standing.NOT_MEASURED: "some figures are missing for {}",
}
# The answer says "largest sure cost" if a less certain one in the table is larger by this logarithm, about 10%.
NOTICEABLE = 0.1


def name_subject(subject: Subject) -> str:
    return next((name for name in SUBJECTS if name.casefold() == subject.heading.casefold()), subject.heading)


def describe_largest(largest: Sequence[tuple[Subject, Cost]], noun: str) -> str:
    def name(subject: Subject, cost: Cost) -> str:
        who = cost.case if cost.case == cost.row.platform else cost.names.who
        where = "on" if subject.headline.compares_platforms else "for"
        return f"{name_subject(subject)} ({describe_size(cost)} {where} {shorten(who, 40)})"

    first, *rest = (name(*each) for each in largest[:MOST_NAMES])
    rivals = [each.size for subject, cost in largest for each in subject.costs if each.standing == cost.standing]
    sure = "sure " if max(rivals) > largest[0][1].size + NOTICEABLE else ""
    return f"the largest {sure}{noun} is in {first}" + (f", then in {join_with_and(rest)}" if rest else "")


def describe_rest(subjects: Sequence[Subject]) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for subject in subjects:
        standings = {cost.standing for cost in subject.costs}
        sameness = f"there is {subject.costs[0].sameness} in {{}}"
        words = next((words for standing, words in DOUBTS.items() if standing in standings), sameness)
        groups.setdefault(words, []).append(name_subject(subject))
    yield from (words.format(name_few(names)) for words, names in groups.items())


def list_largest(subjects: Sequence[Subject], standing: Standing) -> list[tuple[Subject, Cost]]:
    """Return the largest sure cost or gain of each subject that has one, with the largest of all first."""
    found = [(subject, pair[1]) for subject in subjects if (pair := subject.find_largest(standing))]
    return sorted(found, key=lambda pair: -pair[1].size)


def describe_start(subject: Subject) -> str:
    slowest = max(subject.headline.select(Standing.WORSE), key=lambda cost: cost.value)
    size = describe_size(slowest) if slowest.difference else slowest.amount
    return f"a start takes {size} on {shorten(slowest.case, 40)}"


def answer_subjects(subjects: Sequence[Subject]) -> str:
    starts = [each for each in subjects if each.is_start and each.headline.select(Standing.WORSE)][:1]
    if starts and (others := [each for each in subjects if each is not starts[0]]):
        return f"{answer_work(others).removesuffix('.')}; {describe_start(starts[0])}."
    return answer_work(subjects)


def answer_work(subjects: Sequence[Subject]) -> str:
    costs, gains = (list_largest(subjects, standing) for standing in (Standing.WORSE, Standing.BETTER))
    largest, first = costs or gains, subjects[0]
    if not (subjects[1:] or first.others):
        if largest or not first.costs[1:]:
            return describe_comparison(largest[0][1] if largest else first.costs[0])
    elif largest and not subjects[1:]:
        figure, cost = first.find_largest(largest[0][1].standing) or (first.headline, largest[0][1])
        return f"{figure.label}: {describe_comparison(cost)}"
    clauses = [describe_largest(largest, "cost" if costs else "gain")] if largest else []
    rest = list(describe_rest([each for each in subjects if not any(each is named for named, _ in largest)]))
    text = "; ".join([*clauses, *([", and ".join(rest)] if rest else [])])
    return f"{text[0].upper()}{text[1:]}."
