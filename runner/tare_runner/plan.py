"""What was asked for, and the order in which it runs: a pure function of the request and its seed."""

import itertools
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tare_runner.manifest import with_parameters

BASELINE = "native"
CONTROL = "native:control"


def layers(platform: str) -> list[str]:
    """A platform's engines, outermost first."""
    return [] if platform in (BASELINE, CONTROL) else platform.partition("@")[0].split("+")


def split_of(platform: str) -> str:
    """Into how many containers it puts an application."""
    return platform.partition("@")[2] or "1"


def has_split(application: Mapping[str, Any] | None, platform: str) -> bool:
    return split_of(platform) in (application["splits"] if application else ["1"])


@dataclass(frozen=True)
class Request:
    study: str
    host: str
    platforms: list[str]
    benchmarks: list[str]
    scale: str
    rounds: int
    seed: int
    margin: float
    timeout: float | None = None
    guest_cpus: int | None = None
    guest_memory: int | None = None
    partition: str | None = None
    # By benchmark: what the study sets in place of the scale's own parameters.
    parameters: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The text of the user's own study, and the published figures of a paper's.
    study_file: str | None = None
    paper: dict[str, Any] | None = None
    # In percent. With it, `rounds` is only the pilot, and more follow within the budget of seconds.
    precision: float | None = None
    budget: float | None = None
    # The cluster, for an engine that needs one.
    kubeconfig: str | None = None
    context: str | None = None
    # The user's own, as it was pinned.
    workload: dict[str, Any] | None = None
    # The lock that tools and engines come from. None is the default one.
    era: str | None = None
    dom0_cpus: int | None = None
    neighbour: str | None = None
    # The knobs that --tune holds.
    tune: list[str] | None = None
    # Each measurement waits for this many degrees Celsius, for at most that many seconds.
    cool_down: float | None = None
    cool_limit: float | None = None
    # What the user calls the measured machine, if the run was sent there over SSH.
    ssh: str | None = None
    # The second machine of the network tests: its `destination`, its `address` on the link, and the run's `subnet`.
    peer: dict[str, Any] | None = None
    # A managed VM: its `destination`. Unless it is this machine, also its `machine`, and the `command` for a lab.
    vm: dict[str, Any] | None = None
    # Native as an earlier run measured it, for platforms that cannot take turns with it. See docs/results.md.
    baseline: dict[str, Any] | None = None

    @property
    def launched(self) -> list[str]:
        """The platforms that this run starts itself."""
        return [platform for platform in self.platforms if layers(platform) or not self.baseline]

    @property
    def engines(self) -> list[str]:
        return sorted({engine for platform in self.platforms for engine in layers(platform)})


@dataclass(frozen=True)
class Launch:
    round: int
    platform: str


def endless_rounds(request: Request) -> Iterator[list[Launch]]:
    shuffler = random.Random(request.seed)
    for number in itertools.count(1):
        yield [Launch(number, platform) for platform in shuffler.sample(request.launched, len(request.launched))]


def plan(request: Request) -> list[Launch]:
    return [launch for launches in itertools.islice(endless_rounds(request), request.rounds) for launch in launches]


def starting_seconds(platform: str, engines: Mapping[str, Any]) -> float:
    return float(sum(engines[name]["seconds"] for name in layers(platform) if name in engines))


def expected_seconds(
    request: Request, platform: str, benchmarks: Mapping[str, Any], engines: Mapping[str, Any]
) -> float:
    """How long one launch should take, by the definitions' own estimates."""
    tuned = with_parameters(benchmarks, request.scale, request.parameters)
    running = [tuned[name] for name in request.benchmarks if has_split(tuned[name].get("application"), platform)]
    return starting_seconds(platform, engines) + float(sum(one["scales"][request.scale]["seconds"] for one in running))
