"""What was asked for. `Flags` is what the user typed, and `Request` is what a run executes and records.

Each field that a user can set has a row in settings.py.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_model.benchmark import Benchmark, Parameters, ScaledBenchmark, override_parameters
from tare_model.commands import Command
from tare_model.entries import Entry, SlicePlan
from tare_model.explain_entries import Explain
from tare_model.machine import Machine
from tare_model.platform import NATIVE, NamedPlatform, Platform
from tare_model.serialization import OMIT_IF_EMPTY
from tare_model.statistics import NO_PILOT, Pilot
from tare_model.study import Paper
from tare_model.workload import PinnedWorkload

# A request with no era means this one, in every release.
DEFAULT_ERA = "debian-12"
# The schedules. Under the first, a round's platforms are up together and take turns. Under the second, one is up.
SLICES, LAUNCHES = "slices", "launches"


@dataclass(frozen=True, kw_only=True)
class Options:
    """The settings that pass unchanged from a flag to the run. None means that a setting was not given."""

    # A request with no schedule is from the first release, which had only launches.
    schedule: str | None = None
    # A user's command is repeated in one container, after a first run that is not scored.
    warm: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # Each measurement that takes longer than this many seconds counts as hung.
    timeout: float | None = None
    # The percentage of a load's requests that may fail in a round. None allows none.
    max_errors: float | None = None
    # With a budget of seconds, `rounds` is only the pilot. More follow, until the precision in percent is reached.
    precision: float | None = None
    budget: float | None = None
    # The platform that ratios are taken against, if it is not native.
    reference: str | None = None
    # The title of the report.
    name: str | None = None
    guest_cpus: int | None = None
    guest_memory: int | None = None
    dom0_cpus: int | None = None
    partition: str | None = None
    kubeconfig: str | None = None
    context: str | None = None
    # The lock that tools and engines come from.
    era: str | None = None
    neighbour: str | None = None
    # Each measurement waits for this many degrees Celsius, for at most that many seconds.
    cool_down: float | None = None
    cool_limit: float | None = None


@dataclass(frozen=True, kw_only=True)
class Flags(Options):
    """The command line of `run`, with each value parsed and nothing looked up yet."""

    study: str | None = None
    host: str | None = None
    platforms: list[str] | None = None
    benchmarks: list[str] | None = None
    scale: str | None = None
    rounds: int | None = None
    seed: int | None = None
    out: Path | None = None
    scratch: Path | None = None
    dry_run: bool = False
    table: bool = False

    command: str | None = None
    image: list[Path] = field(default_factory=list)
    compose: Path | None = None
    load: str | None = None
    failures: str | None = None
    requests: str | None = None
    packages: list[str] = field(default_factory=list)
    with_nix: list[str] = field(default_factory=list)
    mount: list[Path] = field(default_factory=list)
    workdir: Path | None = None
    metric: list[str] = field(default_factory=list)
    better: list[str] = field(default_factory=list)
    unit: list[str] = field(default_factory=list)
    combine: list[str] = field(default_factory=list)

    ssh: list[str] = field(default_factory=list)
    peer: str | None = None
    peer_address: str | None = None
    vm: str | None = None
    baseline: Path | None = None
    ssh_config: Path | None = None

    tune: bool = False
    tune_except: list[str] | None = None
    like: Path | None = None
    without: list[str] | None = None

    # The command `explain` sets it. It is no flag of `run`.
    explain: Explain | None = None


@dataclass(frozen=True, kw_only=True)
class Peer:
    """The second machine of the network tests."""

    destination: str
    # The SSH configuration file, if it is not the user's own.
    config: str | None = None
    # Its own address on the link that is measured.
    address: str = ""
    # Runs that share a network keep apart by this.
    subnet: int = 0


@dataclass(frozen=True, kw_only=True)
class ManagedVm:
    destination: str
    config: str | None = None
    # Unless the run takes place in the VM itself: what it is, and the command that opens a sandbox in it.
    machine: Machine | None = field(default=None, metadata=OMIT_IF_EMPTY)
    command: Command = field(default_factory=list, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """Native as an earlier run measured it, for platforms that cannot take turns with it."""

    machine: Machine
    folder: str = ""
    tuning: dict[str, str] | None = None
    started: str | None = None
    payload: str = ""
    root: str | None = None
    # The address of that run's peer.
    peer: str | None = None
    # By benchmark: what must be equal for two values to be of the same work, and the sizes that native had.
    work: dict[str, list[Any]] = field(default_factory=dict)
    parameters: dict[str, Parameters] = field(default_factory=dict)
    slice_plans: list[SlicePlan] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # Its launches and samples.
    entries: list[Entry] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Request(Options):
    study: str
    host: str
    platforms: list[Platform]
    benchmarks: list[str]
    scale: str
    rounds: int
    # These rounds run even if they exceed the budget. An interval needs two.
    least_rounds: int = 2
    # An imported table has no seed.
    seed: int = 0
    margin: float = 3
    # By benchmark, what the study sets in place of the scale's own parameters.
    parameters: dict[str, Parameters] = field(default_factory=dict)
    named_platforms: dict[str, NamedPlatform] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # Whether a platform's settings give it a quota of CPU time.
    has_quota: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    # The text of the user's own study, and the published figures of a paper's.
    study_file: str | None = None
    paper: Paper | None = None
    workload: PinnedWorkload | None = None
    # The knobs that --tune holds.
    tune: list[str] | None = None
    # What the user calls the measured machine, if the run was sent there over SSH.
    ssh: str | None = None
    peer: Peer | None = None
    vm: ManagedVm | None = None
    baseline: Baseline | None = None
    explain: Explain | None = field(default=None, metadata=OMIT_IF_EMPTY)

    def __post_init__(self) -> None:
        object.__setattr__(self, "platforms", list(map(Platform, self.platforms)))

    @property
    def launched_platforms(self) -> list[Platform]:
        """The platforms that this run starts itself. A borrowed native is not among them."""
        return [platform for platform in self.platforms if not (platform.is_native and self.baseline)]

    @property
    def is_sliced(self) -> bool:
        return self.schedule == SLICES

    @property
    def takes_turns(self) -> bool:
        """Whether platforms are up together. A user's servers may work at any time, so each is up alone.

        Stopping them between turns would not do: their timers would run on, and their caches and disks would drain.
        """
        return self.is_sliced and self.benchmarks not in (["service"], ["application"])

    @property
    def command_share(self) -> float:
        """How much of its usual time in a round a user's command gets. An explanation spends it on more rounds."""
        return 0.5 if self.explain else 1

    @property
    def reference_platform(self) -> Platform:
        return Platform(self.reference or NATIVE)

    @property
    def engine_names(self) -> list[str]:
        return sorted({name for platform in self.platforms for name in platform.engine_names})

    @property
    def pilot(self) -> Pilot:
        # An explanation's further rounds follow the rule of --precision.
        bounds_spread = bool(self.precision or self.explain)
        return Pilot(self.rounds, bounds_spread) if self.precision or self.budget else NO_PILOT

    def can_slice(self, benchmark: ScaledBenchmark) -> bool:
        """Return whether it runs in its short form. The parameters that a study sets are those of a whole run."""
        is_as_defined = not self.parameters.get(benchmark.name)
        # A quota shows only in sustained work: a whole run of a tool, or a user's command that runs again and again.
        wants_slices = benchmark.definition.is_users_own if self.has_quota else self.is_sliced
        return wants_slices and self.scale == "quick" and is_as_defined and bool(benchmark.definition.slices)

    def scale_benchmarks(self, definitions: Mapping[str, Benchmark]) -> list[ScaledBenchmark]:
        """Return this run's benchmarks at its scale, with the study's parameters."""
        scaled = []
        for name in self.benchmarks:
            parameters = override_parameters(definitions[name].scales[self.scale], self.parameters.get(name, {}))
            benchmark = ScaledBenchmark(name, definitions[name], parameters)
            scaled.append(benchmark.warmed() if self.warm and benchmark.definition.is_users_command else benchmark)
        return scaled
