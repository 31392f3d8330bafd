"""`run --like`: takes the settings of a result folder's run, as each row of tare_model.settings says."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tare_cli.request.platforms import list_platforms
from tare_cli.request.resume import require_understood
from tare_cli.request.study import choose_host
from tare_cli.request.study_file import (
    DEFAULT_BASE,
    KEYS,
    STUDY_SETTINGS,
    ChosenStudy,
    find_base_folder,
    parse_workload,
)
from tare_cli.request.target import Target
from tare_cli.toml_file import parse_toml
from tare_cli.workload.command import has_workload_flags, restore_flags
from tare_cli.workload.toolchain import has_same_programs
from tare_model.benchmark import Parameters
from tare_model.catalog import Catalog
from tare_model.engine import Engine, Kind
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.flags import Flags
from tare_model.folders import machine_folders
from tare_model.journal import Journal
from tare_model.journal_file import read_journal
from tare_model.neighbour import NEIGHBOUR_SETTINGS
from tare_model.request import DEFAULT_ERA, SLICES, Request
from tare_model.requirement import Need
from tare_model.setting import Reuse, Setting
from tare_model.settings import SETTINGS
from tare_model.study import Study, merge_parameters
from tare_model.workload import PinnedWorkload
from tare_runner.private_files import has_files


@dataclass(frozen=True)
class PreviousRun:
    folder: Path
    journal: Journal
    # Its workloads as they were pinned, if those very bytes can run again.
    workloads: dict[str, PinnedWorkload] = field(default_factory=dict)
    neighbours: dict[str, PinnedWorkload] = field(default_factory=dict)

    @property
    def request(self) -> Request:
        return self.journal.header.request


def apply_previous_run(flags: Flags) -> tuple[Flags, PreviousRun | None]:
    """Return the run of --like, and the flags with its settings in place of those that were not given."""
    if not flags.like:
        # A study's neighbours can be left out too.
        if flags.without not in (None, ["neighbour"]):
            raise UsageError("--without leaves a setting out of --like, so it needs --like")
        return flags, None
    if flags.study:
        raise UsageError(f"--like takes the study from {flags.like}, so leave out '{flags.study}'")
    previous = read_previous_run(flags.like)
    flags = take_settings(flags, previous.request)
    header = previous.journal.header
    # An emulated host chose its scratch folder itself.
    can_reuse_scratch = header.scratch and not header.machine.emulated and (flags.ssh or Path(header.scratch).is_dir())
    if can_reuse_scratch and not flags.scratch:
        flags = replace(flags, scratch=Path(header.scratch))
    return take_workloads(flags, previous)


def read_previous_run(folder: Path) -> PreviousRun:
    if parts := machine_folders(folder):
        raise UsageError(f"{folder} holds the runs of several machines. Name one, such as {folder / parts[0]}.")
    journal = read_journal(folder)
    if journal.header.imported:
        raise UsageError(f"{folder} was imported from a table, so there is no run to repeat")
    require_understood(folder, journal.header.unknown_settings)
    return PreviousRun(folder, journal)


def dropped_settings(flags: Flags) -> list[str]:
    """Return the names of the settings that --without leaves out."""
    droppable = {setting.flag.removeprefix("--"): setting.name for setting in SETTINGS if setting.droppable}
    for name in flags.without or []:
        require_known("setting for --without", name, droppable)
    dropped = [droppable[name] for name in flags.without or []]
    return [*dropped, *NEIGHBOUR_SETTINGS] if "neighbour" in dropped else dropped


def take_settings(flags: Flags, old: Request) -> Flags:
    """Take what a study cannot set. `recall_study` takes the rest, and `fit_to_platforms` the guests' memory."""
    dropped = dropped_settings(flags)
    taken: dict[str, Any] = {}
    # A setting that qualifies another comes after it, and is taken only if this run has that one.
    for setting in sorted(SETTINGS, key=lambda setting: bool(setting.qualifies)):
        if setting.reuse != Reuse.TAKE or setting.in_study or setting.name in dropped or setting.qualifies in dropped:
            continue
        has_subject = not setting.qualifies or taken.get(setting.qualifies) or getattr(flags, setting.qualifies)
        current, value = getattr(flags, setting.name), setting.value_in(old)
        if has_subject and value is not None and (current is None or current is False or current == []):
            taken[setting.name] = value
    taken.pop("guest_memory", None)
    # A budget that went with a precision is left out with it. One that stood alone yields to a number of rounds.
    can_add_rounds = (flags.schedule or taken.get("schedule")) == SLICES or old.pursued_claims
    has_precision = flags.precision or taken.get("precision")
    if not has_precision and (old.stop.precision or flags.rounds or not can_add_rounds):
        taken.pop("budget", None)
    # As a flag, the number of rounds also outranks those of a paper's scale and of a pilot.
    return replace(flags, rounds=flags.rounds or old.stop.rounds, **taken)


def take_workloads(flags: Flags, previous: PreviousRun) -> tuple[Flags, PreviousRun]:
    """Take the flags that ask for them, and their very bytes if those are still here and still fit."""
    old, workload = previous.request, previous.request.workload
    own = (flags.neighbour_command, list(map(str, flags.neighbour_image)))
    # With no workload, those flags made the root of the neighbour's command.
    if not (flags.benchmarks in (None, [workload.name]) if workload else any(own)):
        return flags, previous
    has_same_lock = (flags.era or DEFAULT_ERA) == (old.era or DEFAULT_ERA) or not any(e.snapshot for e in old.pinned)
    fits = has_same_lock and flags.host == old.host and flags.sweep == old.variation.sweep
    fits = fits and not has_workload_flags(flags) and all(map(has_same_programs, old.pinned))
    # Another neighbour is made from the workload's flags.
    fits = fits and own in (([], []), (old.variation.neighbour_command, old.variation.neighbour_image))
    # A search for the rate has a load that no other run can use.
    fits = fits and not (old.sizing or flags.targets)
    if fits and all(map(has_files, old.pinned)):
        previous = replace(previous, workloads=old.workloads, neighbours=old.neighbours if any(own) else {})
    return restore_flags(flags, old.variation.workload_flags), previous


def recall_study(previous: PreviousRun, flags: Flags, target: Target) -> ChosenStudy:
    """Return the study as the journal has it, whatever has become of its definition."""
    old, dropped = previous.request, dropped_settings(flags)
    kept = [setting.name for setting in STUDY_SETTINGS if setting.name not in dropped]
    settings = {name: old.option(name) for name in kept}
    study = Study(margin=old.stop.margin, paper=old.paper, named_platforms=old.variation.named_platforms, **settings)
    if flags.scale not in (None, old.scale):
        # The journal's parameters are those of another scale, so they come from the definitions again.
        table = parse_toml(old.study_file or "", KEYS)
        study = replace(study, parameters=table.get("parameters", {}))
        if base := target.catalog.studies.get(table.get("based_on", DEFAULT_BASE) if old.study_file else old.study):
            parameters = merge_parameters(base.parameters, study.parameters)
            study = replace(study, parameters=parameters, at_paper_scale=base.at_paper_scale)
    workload = None
    # A service or an application whose copy is gone is pinned again, from the files that its study names.
    if old.workload and not previous.workloads and flags.benchmarks in (None, [old.workload.name]):
        with errors_in(previous.folder / "repeat.toml"):
            table = parse_toml(old.study_file or "", KEYS)
            workload = parse_workload(table, find_base_folder(table, Path("repeat.toml")))
    return ChosenStudy(old.study, choose_host(flags, target), study, old.study_file, workload, names_platforms=True)


def fit_to_platforms(flags: Flags, previous: PreviousRun, study: Study, target: Target, labels: list[str]) -> Flags:
    """Take, or ask for, the settings that only some platforms and benchmarks use."""
    engines = target.engines_of(list_platforms(flags, study, target, labels))
    unused = unused_settings(target.catalog, engines)
    if not target.network_benchmarks(choose_host(flags, target), flags.benchmarks or study.benchmarks):
        unused.add("peer")
    require_given_again(flags, previous, unused)
    # An emulated host chose its guests' memory itself.
    if any(engine.kind == Kind.GUEST for engine in engines) and not previous.journal.header.machine.emulated:
        return replace(flags, guest_memory=flags.guest_memory or previous.request.engine_options.guest_memory)
    return flags


def unused_settings(catalog: Catalog, engines: list[Engine]) -> set[str]:
    """Return the settings that exist for some engine's sake, and that none of these engines needs."""
    unused = {
        setting.name
        for setting in SETTINGS
        if any(engine.needs(Need.SETTING, setting.name) for engine in catalog.engines.values())
        and not any(engine.needs(Need.SETTING, setting.name) for engine in engines)
    }
    return unused if any(engine.can_borrow_native for engine in engines) else unused | {"baseline"}


def require_given_again(flags: Flags, previous: PreviousRun, unused: set[str]) -> None:
    excused = unused | set(dropped_settings(flags))
    choices = [
        f"\n  {describe_choice(setting, previous.request)}"
        for setting in SETTINGS
        if setting.reuse == Reuse.ASK and not setting.qualifies and setting.name not in excused
        if setting.value_in(previous.request) and not getattr(flags, setting.name)
    ]
    if choices:
        raise UsageError(
            f"{previous.folder} was run with settings that are never reused unasked. Give:{''.join(choices)}"
        )


def describe_choice(setting: Setting, old: Request) -> str:
    qualifiers = [other for other in SETTINGS if other.qualifies == setting.name and other.reuse == Reuse.ASK]
    values = {each.flag: each.value_in(old) for each in (setting, *qualifiers)}
    arguments = " ".join(flag if value is True else f"{flag} {value}" for flag, value in values.items() if value)
    if setting.droppable:
        return f"{arguments}, or else --without {setting.flag.removeprefix('--')}"
    return f"{arguments}, or else --platforms that do not need it"


def apply_previous_parameters(request: Request, previous: PreviousRun, catalog: Catalog) -> Request:
    """Give the request that run's parameters, so that both do the same work."""
    old = previous.request
    if request.scale != old.scale or old.workload:
        return request
    shared = [name for name in request.benchmarks if name in old.benchmarks]
    parameters = {name: recall_parameters(name, request, previous, catalog) for name in shared}
    return replace(request, parameters={name: values for name, values in parameters.items() if values})


def recall_parameters(benchmark: str, request: Request, previous: PreviousRun, catalog: Catalog) -> Parameters:
    """Return the parameters that the study set, the one that was calibrated, and the defaults that have since moved."""
    old, defaults = previous.request, catalog.benchmarks[request.host][benchmark].scales[request.scale]
    used = previous.journal.parameters_of(benchmark)
    kept = set(old.parameters.get(benchmark, {}))
    if previous.journal.calibrated_parameters(benchmark) and "grow" in defaults:
        kept.add(defaults["grow"])
    # Another host has its own numbers of jobs, and another era's tools their own options.
    if (request.host, request.era) == (old.host, old.era):
        kept |= {name for name, value in used.items() if value != defaults.get(name)}
    return {name: value for name, value in used.items() if name in defaults and name in kept - {"grow", "metrics"}}
