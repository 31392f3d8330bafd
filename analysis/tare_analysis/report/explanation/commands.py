"""The `tare explain` command for each figure that an ordinary run found to be slower."""

from collections.abc import Sequence

from tare_analysis.provenance import format_command, study_argument
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_model.engine import Kind
from tare_model.intervals import Verdict
from tare_model.neighbour import KINDS, NEIGHBOUR_SETTINGS
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.requirement import Need
from tare_model.settings import DEFAULT_SCRATCH, SETTINGS, SETTINGS_BY_NAME


def list_unused_settings(results: Results, platforms: Sequence[Platform], benchmark: str) -> set[str]:
    """Return the settings that the command would refuse, since neither its platforms nor its benchmark use them."""
    engines = [engine for each in platforms for engine in each.stack(results.header.manifest.engines)]
    unused = {
        name for name in ("partition", "kubeconfig", "vm") if not any(e.needs(Need.SETTING, name) for e in engines)
    }
    if not any(engine.kind == Kind.GUEST for engine in engines):
        unused |= {"guest_cpus", "guest_memory"}
    return unused if results.definition(benchmark).peer else unused | {"peer"}


def list_neighbour_flags(request: Request, neighbour: str) -> list[str]:
    """Return those that ask for this neighbour, or for none. The user's own come all together."""
    # A flag takes the place of a built-in study's neighbours, and joins those of a study file.
    may_have_others = any(case.neighbour for case in request.cases) and (request.study_file or not neighbour)
    words = ["--without=neighbour"] if may_have_others or request.variation.without_neighbour else []
    kind, _, limits = neighbour.partition(":")
    if kind in KINDS:
        words.append(f"--neighbour={kind}")
    elif kind:
        own = [SETTINGS_BY_NAME[name] for name in ("neighbour_command", "neighbour_image")]
        words += [word for setting in own for word in setting.as_arguments(setting.value_in(request) or [])]
        words += [] if request.workload else request.variation.workload_flags
    return words + ([f"--neighbour-limits={limits}"] if limits else [])


def arguments_to_explain(
    results: Results, platform: Platform, reference: Platform, benchmark: str, neighbour: str = ""
) -> list[str]:
    """They keep what can move the figure, and leave the number of rounds to `explain`."""
    header, request = results.header, results.request
    unused = list_unused_settings(results, [platform, reference], benchmark) | {*NEIGHBOUR_SETTINGS}
    words = ["explain", study_argument(request)]
    words.append(f"--platforms={platform}")
    words += request.variation.workload_flags if request.workload else [f"--benchmarks={benchmark}"]
    for setting in SETTINGS:
        is_kept = setting.provenance and unused.isdisjoint([setting.name, setting.qualifies])
        if is_kept and (value := setting.value_in(request)) is not None:
            words += setting.as_arguments(value)
    words += list_neighbour_flags(request, neighbour)
    if not (reference.is_native or neighbour):
        words.append(f"--reference={reference}")
    if header.scratch not in ("", str(DEFAULT_SCRATCH)):
        words.append(f"--scratch={header.scratch}")
    return words


def list_arguments(results: Results, rows: Sequence[Row]) -> dict[tuple[str, str], list[str]]:
    """Return the arguments of `tare explain` by platform and benchmark. They cover all the benchmark's metrics."""
    request, known = results.request, results.header.manifest.engines
    if request.explain or request.tries_remedies or request.machines.baseline or results.header.imported:
        return {}
    commands = {}
    for row in (row for row in rows if row.verdict == Verdict.SLOWER):
        case, reference = results.cases[row.case], results.cases[row.reference]
        # The mechanisms of a platform do not explain a difference that the case has for another reason.
        is_plain = case.name == case.platform and reference.name == reference.platform and not case.platform.is_native
        is_plain = is_plain or bool(case.neighbour and reference.name == case.platform)
        if is_plain and case.platform.is_known(known) and reference.platform.is_known(known):
            commands[row.case, row.benchmark] = arguments_to_explain(
                results, case.platform, reference.platform, row.benchmark, case.neighbour
            )
    return commands


def list_commands(results: Results, rows: Sequence[Row]) -> dict[tuple[str, str], str]:
    return {place: format_command(results.header, words) for place, words in list_arguments(results, rows).items()}
