"""The `tare explain` command for each figure that an ordinary run found to be slower."""

from collections.abc import Sequence

from tare_analysis.provenance import format_command, study_argument
from tare_analysis.results import Results
from tare_analysis.summary import Row
from tare_model.engine import Kind
from tare_model.intervals import Verdict
from tare_model.neighbour import NEIGHBOUR_SETTINGS
from tare_model.platform import Platform
from tare_model.requirement import Need
from tare_model.settings import DEFAULT_SCRATCH, SETTINGS


def list_unused_settings(results: Results, platforms: Sequence[Platform], benchmark: str) -> set[str]:
    """Return the settings that the command would refuse, since neither its platforms nor its benchmark use them."""
    engines = [engine for each in platforms for engine in each.stack(results.header.manifest.engines)]
    unused = {
        name for name in ("partition", "kubeconfig", "vm") if not any(e.needs(Need.SETTING, name) for e in engines)
    }
    if not any(engine.kind == Kind.GUEST for engine in engines):
        unused |= {"guest_cpus", "guest_memory"}
    return unused if results.definition(benchmark).peer else unused | {"peer"}


def command_to_explain(results: Results, platform: Platform, reference: Platform, benchmark: str) -> str:
    """It keeps what can move the figure, and leaves the number of rounds to `explain`."""
    header, request = results.header, results.request
    unused = list_unused_settings(results, [platform, reference], benchmark) | {*NEIGHBOUR_SETTINGS}
    words = ["explain", study_argument(request)]
    words.append(f"--platforms={platform}")
    words += request.variation.workload_flags if request.workload else [f"--benchmarks={benchmark}"]
    for setting in SETTINGS:
        is_kept = setting.provenance and unused.isdisjoint([setting.name, setting.qualifies])
        if is_kept and (value := setting.value_in(request)) is not None:
            words += setting.as_arguments(value)
    if not reference.is_native:
        words.append(f"--reference={reference}")
    if header.scratch not in ("", str(DEFAULT_SCRATCH)):
        words.append(f"--scratch={header.scratch}")
    return format_command(header, words)


def list_commands(results: Results, rows: Sequence[Row]) -> dict[tuple[str, str], str]:
    """Return a command by platform and benchmark. One covers all the benchmark's metrics."""
    request, known = results.request, results.header.manifest.engines
    if request.explain or request.machines.baseline or results.header.imported:
        return {}
    commands = {}
    for row in (row for row in rows if row.verdict == Verdict.SLOWER):
        case, reference = results.cases[row.case], results.cases[row.reference]
        # The mechanisms of a platform do not explain a difference that the case has for another reason.
        is_plain = case.name == case.platform and reference.name == reference.platform and not case.platform.is_native
        if is_plain and case.platform.is_known(known) and reference.platform.is_known(known):
            commands[row.case, row.benchmark] = command_to_explain(
                results, case.platform, reference.platform, row.benchmark
            )
    return commands
