"""What a run executes and records. It has a few parts, so that code can take the one part that it needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from tare_model.benchmark import Benchmark, Parameters, ScaledBenchmark, estimate_seconds, override_parameters
from tare_model.case import Case
from tare_model.engine import Engine
from tare_model.explain_entries import Explain
from tare_model.gpus import ALL, GPUS
from tare_model.other_machines import OtherMachines
from tare_model.platform import NATIVE, NamedPlatform, Platform
from tare_model.serialization import OMIT_IF_EMPTY
from tare_model.sizing import Sizing
from tare_model.stop_rule import StopRule
from tare_model.study import Agenda, Claim, Paper
from tare_model.workload import PinnedWorkload

# A request with no era means this one, in every release.
DEFAULT_ERA = "debian-12"
# The schedules. Under the first, a round's cases are up together and take turns. Under the second, one is up.
SLICES, LAUNCHES = "slices", "launches"


@dataclass(frozen=True, kw_only=True)
class Variation:
    """What the user asked to vary. The cases follow from it, and it is kept to repeat the run."""

    platforms: list[Platform]
    named_platforms: dict[str, NamedPlatform] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # What ratios are taken against, if the user has chosen that.
    reference: str | None = None
    # Each is KEY=VALUE,VALUE...
    sweep: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    neighbour: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    neighbour_command: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    neighbour_image: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    neighbour_limits: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # Any neighbours that the study names were left out.
    without_neighbour: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # The flags that ask for the user's own workloads again.
    workload_flags: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Method:
    """How each value is measured."""

    schedule: str = LAUNCHES
    # A user's command is repeated in one container, after a first run that is not scored.
    warm: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # Each measurement that takes longer than this many seconds counts as hung.
    timeout: float | None = None
    # The percentage of a load's requests that may fail in a round. None allows none.
    max_errors: float | None = None
    # The knobs that --tune holds.
    tune: list[str] | None = None
    # Each measurement waits for this many degrees Celsius, for at most that many seconds.
    cool_down: float | None = None
    cool_limit: float | None = None


@dataclass(frozen=True, kw_only=True)
class EngineOptions:
    """What the user has given to guests and clusters."""

    guest_cpus: int | None = None
    guest_memory: int | None = None
    dom0_cpus: int | None = None
    partition: str | None = None
    kubeconfig: str | None = None
    context: str | None = None


PARTS: dict[str, Any] = {
    "variation": Variation,
    "stop": StopRule,
    "method": Method,
    "engine_options": EngineOptions,
    "machines": OtherMachines,
}
PART_OF_OPTION = {option.name: part for part, kind in PARTS.items() for option in fields(kind)}


def group_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return a flat table of options in the shape of a request's JSON, with each in the part that has it."""
    grouped: dict[str, Any] = {part: {} for part in PARTS}
    for name, value in options.items():
        (grouped[PART_OF_OPTION[name]] if name in PART_OF_OPTION else grouped)[name] = value
    return grouped


@dataclass(frozen=True, kw_only=True)
class Request:
    study: str
    # The text of the user's own study, and the published figures of a paper's.
    study_file: str | None = None
    paper: Paper | None = None
    agenda: Agenda | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # The title of the report.
    name: str | None = None
    host: str
    # The lock that tools and engines come from.
    era: str | None = None
    scale: str
    benchmarks: list[str]
    # By benchmark, what the study sets in place of the scale's own parameters.
    parameters: dict[str, Parameters] = field(default_factory=dict)
    # The user's own, by the key that cases have for them. They are all of one kind, and have the same metrics.
    workloads: dict[str, PinnedWorkload] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # The user's own neighbours, by kind.
    neighbours: dict[str, PinnedWorkload] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # Left empty, it gets one case for each platform.
    cases: list[Case] = field(default_factory=list)
    # An imported table has no seed.
    seed: int = 0
    explain: Explain | None = field(default=None, metadata=OMIT_IF_EMPTY)
    sizing: Sizing | None = field(default=None, metadata=OMIT_IF_EMPTY)
    # It is what `explain` makes of a run with neighbours.
    tries_remedies: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    variation: Variation
    stop: StopRule
    method: Method = field(default_factory=Method)
    engine_options: EngineOptions = field(default_factory=EngineOptions)
    machines: OtherMachines = field(default_factory=OtherMachines)

    def __post_init__(self) -> None:
        platforms, reference = self.variation.platforms, self.variation.reference or NATIVE
        object.__setattr__(self, "cases", self.cases or [Case.of_platform(each, reference) for each in platforms])

    @classmethod
    def from_options(cls, **options: Any) -> "Request":
        grouped = group_options(options)
        return cls(**grouped | {part: kind(**grouped[part]) for part, kind in PARTS.items()})

    def with_options(self, **options: Any) -> "Request":
        grouped = group_options(options)
        return replace(self, **grouped | {part: replace(getattr(self, part), **grouped[part]) for part in PARTS})

    def option(self, name: str) -> Any:
        return getattr(getattr(self, PART_OF_OPTION[name]) if name in PART_OF_OPTION else self, name)

    @property
    def workload(self) -> PinnedWorkload | None:
        """The first of the user's own workloads, for what all of them share."""
        return next(iter(self.workloads.values()), None)

    @property
    def pinned(self) -> list[PinnedWorkload]:
        """All that has private files: the user's workloads and neighbours."""
        return [*self.workloads.values(), *self.neighbours.values()]

    @property
    def pursued_claims(self) -> list[Claim]:
        """Those that the run's rounds are spent on."""
        claims = self.paper.claims if self.paper else []
        return [each for each in claims if self.agenda and each.text in self.agenda.claims]

    @property
    def platforms(self) -> list[Platform]:
        return list(dict.fromkeys(case.platform for case in self.cases))

    @property
    def engine_names(self) -> list[str]:
        return sorted({name for platform in self.platforms for name in platform.engine_names})

    @property
    def is_sliced(self) -> bool:
        return self.method.schedule == SLICES

    @property
    def gives_gpus(self) -> bool:
        """Whether some platform is to get the machine's GPUs. Native then has them too."""
        named = self.variation.named_platforms
        layers = (layer for case in self.cases for layer in case.platform.layers)
        settings = (
            (named[each.engine].settings if each.engine in named else {}) | dict(each.settings) for each in layers
        )
        return any(each.get(GPUS) == ALL for each in settings)

    @property
    def takes_turns(self) -> bool:
        """Whether cases are up together. A user's servers may work at any time, so each is up alone.

        Stopping them between turns would not do: their timers would run on, and their caches and disks would drain.
        """
        return self.is_sliced and self.benchmarks not in (["service"], ["application"])

    def is_borrowed(self, case: Case) -> bool:
        """Return whether its values come from the run of --baseline."""
        return bool(self.machines.baseline) and case.platform.is_native

    def select_launched(self, cases: Iterable[Case]) -> list[Case]:
        return [case for case in cases if not self.is_borrowed(case)]

    def can_slice(self, benchmark: ScaledBenchmark, engines: Mapping[str, Engine]) -> bool:
        """Return whether it runs in its short form. Parameters that the user sets are those of a whole run."""
        # A quota shows only in sustained work, which for a user's command means running it again and again.
        must_repeat = benchmark.definition.is_users_own and any(case.has_quota(engines) for case in self.cases)
        has_short_form = self.scale == "quick" and bool(benchmark.definition.slices) and not benchmark.is_adjusted
        starts_cold = benchmark.definition.is_users_command and self.find_cold_kernel(engines)
        return has_short_form and (must_repeat or (self.is_sliced and not starts_cold))

    def find_cold_kernel(self, engines: Mapping[str, Engine]) -> Case | None:
        """Return a case on which only the first run of a user's command is fresh, since it fills a kernel's caches."""
        if self.method.warm or any(case.has_quota(engines) for case in self.cases):
            return None
        return next((case for case in self.cases if case.boots_kernel(engines)), None)

    def scale_benchmark(self, name: str, definition: Benchmark, case: Case) -> ScaledBenchmark:
        """Return the benchmark as the case runs it: at this run's scale, with the study's parameters and its own."""
        of_study = self.parameters.get(name, {})
        parameters = override_parameters(definition.scales[self.scale], of_study)
        if case.parameters:
            seconds = estimate_seconds(parameters, case.parameters)
            parameters = override_parameters(parameters, {"seconds": seconds} | case.parameters)
        # An explanation has more cases, and so each of them runs a user's command for less of a round.
        if self.stop.in_step and definition.is_users_own and (slices := definition.slices):
            definition = replace(definition, slices=replace(slices, seconds=slices.seconds / 4))
        return ScaledBenchmark(
            name,
            definition,
            parameters,
            work=case.work,
            is_adjusted=bool(of_study or case.parameters),
            is_warm=self.method.warm and definition.is_users_command,
            is_prepared_each_time=bool((workload := self.workloads.get(case.workload)) and workload.prepare),
        )

    def scale_benchmarks(self, definitions: Mapping[str, Benchmark]) -> list[ScaledBenchmark]:
        """Return each benchmark once for each different work that the cases do."""
        cases = {case.work: case for case in self.cases}.values()
        return [self.scale_benchmark(name, definitions[name], case) for name in self.benchmarks for case in cases]


def list_unknown_options(request: Mapping[str, Any]) -> list[str]:
    """Return the options in a request's JSON that a later release has added."""
    known = {*PART_OF_OPTION, *(each.name for each in fields(Request))}
    tables = [request, *(request.get(part, {}) for part in PARTS)]
    return [name for table in tables for name, value in table.items() if value and name not in known]
