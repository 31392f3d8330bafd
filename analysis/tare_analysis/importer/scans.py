"""Names the results of hyperfine. In a scan of parameters, commands are compared at the same values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tare_analysis.importer.table import text_of
from tare_analysis.wording import fold_name, listed, shorten
from tare_model.errors import TareError

BENCHMARK = "command"
Parameters = dict[str, str]


@dataclass(frozen=True)
class TimedCommand:
    """One command at one set of parameters."""

    command: str
    parameters: Parameters
    seconds: list[float]
    exit_codes: list[int | None]


@dataclass(frozen=True)
class Named:
    platform: str
    benchmark: str
    timed: TimedCommand


def format_parameters(parameters: Parameters, names: Sequence[str]) -> list[str]:
    return [f"{name}={parameters[name]}" for name in names if name in parameters]


def find_template(forms: Sequence[TimedCommand], varied: Sequence[str]) -> str:
    """Return the command as it was typed, with {NAME} for each parameter that varied.

    A value such as 1 may also stand in a command by chance, so this takes the form with the fewest of them.
    """
    if len({form.command for form in forms}) == 1:
        return forms[0].command

    def generalize(form: TimedCommand) -> str:
        names = {form.parameters[name]: name for name in varied if form.parameters.get(name)}
        values = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(values, lambda found: f"{{{names[found[0]]}}}", form.command) if names else form.command

    template = min(map(generalize, forms), key=lambda text: (text.count("{") or len(text), text))
    # A name such as `native-{size}` means native.
    bare = re.sub(r"[ _=:(,-]*(\w+=)?\{\w+\}\)?", "", template).strip(" _-")
    return bare if re.fullmatch(r"\w[\w+:-]*", bare) else template


def name_by_command(results: Sequence[TimedCommand]) -> list[Named]:
    """A parameter that only a --prepare or a --setup used tells equal commands apart."""
    counts = Counter(each.command for each in results)
    return [
        Named(" ".join([each.command, *format_parameters(each.parameters, list(each.parameters))]), BENCHMARK, each)
        if counts[each.command] > 1
        else Named(each.command, BENCHMARK, each)
        for each in results
    ]


def name_scan(results: Sequence[TimedCommand], reference: str) -> list[Named]:
    # The command of hyperfine's --reference has no parameters, and stands beside every set of them.
    fixed, sets = [each for each in results if not each.parameters], dict[tuple[object, ...], list[TimedCommand]]()
    for each in results:
        if each.parameters:
            sets.setdefault(tuple(sorted(each.parameters.items())), []).append(each)
    values: dict[str, set[str]] = {}
    for name, value in (pair for each in results for pair in each.parameters.items()):
        values.setdefault(name, set()).add(fold_name(value))
    varied, width = [name for name in values if len(values[name]) > 1], max(map(len, sets.values()), default=0)
    if not varied or (width == 1 and len(varied) == 1):
        return name_by_command(results)
    forms = [[group[place] for group in sets.values() if place < len(group)] for place in range(width)]
    commands = [find_template(each, varied) for each in forms]
    is_named = fold_name(reference) in map(fold_name, [*commands, *(each.command for each in fixed)])
    platform = None if is_named else next((name for name in varied if fold_name(reference) in values[name]), None)
    if width == 1 and not platform:
        if fixed or any(fold_name(each.command) == fold_name(reference) for each in results):
            return name_by_command(results)
        raise TareError(
            f"it scans {listed(varied)}, and does not say which of them is the platform. "
            "Give that parameter's value for the reference with --baseline."
        )
    named = []
    for group in sets.values():
        parameters = format_parameters(group[0].parameters, [name for name in varied if name != platform])
        benchmark = " ".join([BENCHMARK, *parameters])
        named += [Named(each.command, benchmark, each) for each in fixed if not platform]
        for command, each in zip(commands, group, strict=False):
            if platform:
                own = " ".join([command, *parameters]) if width > 1 else benchmark
                named.append(Named(each.parameters.get(platform, ""), own, each))
            else:
                named.append(Named(command, benchmark, each))
    return named


def name_results(results: Sequence[TimedCommand], reference: str) -> list[Named]:
    named = name_scan(results, reference)
    counts = Counter((fold_name(text_of(each.platform)), each.benchmark) for each in named)
    if twice := [name for (name, _), count in counts.items() if count > 1]:
        raise TareError(
            f"two commands are called '{shorten(twice[0], 60)}'. Name them with hyperfine's --command-name."
        )
    return named
