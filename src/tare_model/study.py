"""A study: what to measure, and the figures that a paper published for it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tare_model.benchmark import Parameters
from tare_model.platform import NamedPlatform, Platform
from tare_model.serialization import OMIT_IF_EMPTY, stored_as


@dataclass(frozen=True, kw_only=True)
class PaperHardware:
    description: str
    # The kind of host that it is, or None if its figures hold for all of the paper's machines.
    host: str | None = None


@dataclass(frozen=True, kw_only=True)
class PublishedFigure:
    """A percentage of native, or a range of them."""

    source: str
    hardware: str
    platform: Platform
    benchmark: str
    metric: str
    low: float
    high: float
    # What the paper calls the platform.
    theirs: str = ""


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One finding of a paper: that a ratio of performances lies in a range."""

    text: str
    source: str
    # The paper's own figure, in words.
    published: str
    benchmark: str
    # With several, the claim is of their geometric mean.
    metrics: list[str]
    # The ratio is the product of the first platforms' performances over that of the second's, in percent.
    of: list[Platform]
    against: list[Platform]
    low: float = 0
    high: float | None = None
    # How Tare's set-up always differs in what the claim is about, or nothing.
    differs: str = ""
    # Whether it is about a network card, which only a run with --peer has.
    needs_link: bool = field(default=False, metadata=stored_as("needsLink"))
    # Whether it may be about what cgroups do, which an engine that is not stock lacks.
    needs_cgroups: bool = field(default=False, metadata=stored_as("needsCgroups"))

    @property
    def platforms(self) -> list[Platform]:
        return list(dict.fromkeys([*self.of, *self.against]))

    @property
    def limits(self) -> list[float]:
        """The ends of its range, as logarithms of a ratio."""
        return [math.log(end / 100) for end in (self.low, self.high) if end and end > 0]


@dataclass(frozen=True, kw_only=True)
class PaperSweep:
    """A question that the paper leaves to experiment: into how many containers an application is best split."""

    benchmark: str
    metrics: list[str]
    # A run has the sweep on those of these that it has.
    platforms: list[Platform]
    containers: list[str]


@dataclass(frozen=True, kw_only=True)
class Paper:
    citation: str = ""
    hardware: dict[str, PaperHardware] = field(default_factory=dict)
    figures: list[PublishedFigure] = field(default_factory=list)
    # Published figures that are no percentage of native. They are recorded, and nothing is compared with them.
    other: list[Any] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    sweep: PaperSweep | None = field(default=None, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Agenda:
    """What one run makes of its paper's claims. A claim is known by its text."""

    # The run has only what this machine can run, and if there are claims here, it goes on until they are decided.
    is_narrowed: bool = False
    claims: list[str] = field(default_factory=list)
    # Why each of the others is not among them.
    left_out: dict[str, str] = field(default_factory=dict)
    # Which of `platforms` and `benchmarks` the user chose.
    named: list[str] = field(default_factory=list)
    # By platform, the names of what it needs of a machine.
    needs: dict[str, list[str]] = field(default_factory=dict)
    # The seconds in which every claim would fit, if the study's own budget is too short for that.
    full_budget: float = 0


def merge_parameters(base: Mapping[str, Parameters], own: Mapping[str, Parameters]) -> dict[str, Parameters]:
    """Both are by benchmark. One parameter of a benchmark leaves its others as the base has them."""
    return {name: base.get(name, {}) | own.get(name, {}) for name in [*base, *own]}


@dataclass(frozen=True, kw_only=True)
class PaperScale:
    """What a study changes at paper scale."""

    rounds: int | None = None
    parameters: dict[str, Parameters] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Study:
    benchmarks: list[str]
    platforms: list[Platform]
    scale: str
    rounds: int
    description: str = ""
    margin: float = 3
    # Unless the user gives the rounds, more are added for up to this many seconds: for its claims, if it has any.
    budget: float | None = None
    paper: Paper | None = None
    at_paper_scale: PaperScale = field(default_factory=PaperScale, metadata=stored_as("atPaperScale"))
    neighbour: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # By benchmark, what it sets in place of the scale's own parameters.
    parameters: dict[str, Parameters] = field(default_factory=dict)
    # Only a study file has these.
    named_platforms: dict[str, NamedPlatform] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    guest_cpus: int | None = None
    dom0_cpus: int | None = None
    max_errors: float | None = None
    warm: bool = False
