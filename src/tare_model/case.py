"""A case is one thing that is measured. Versions, sweeps, neighbours and explanations are all lists of cases."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import Parameters
from tare_model.engine import Engine
from tare_model.errors import require_known
from tare_model.platform import CONTROL, Platform
from tare_model.serialization import OMIT_IF_EMPTY


def join_name(*parts: str) -> str:
    return "/".join(filter(None, parts))


def spell_out(values: Mapping[str, object]) -> list[str]:
    """Return them as parts of a name, which hold no slash."""
    return [f"{key}={value}".replace("/", "_") for key, value in values.items()]


def list_labels(workloads: Iterable[str]) -> list[str]:
    """Return the labels in the keys of a run's workloads. A run without any has one that is empty."""
    first_parts = (key.partition("/")[0] for key in workloads)
    return list(dict.fromkeys(part for part in first_parts if "=" not in part)) or [""]


@dataclass(frozen=True, kw_only=True)
class Case:
    # Such as docker, docker/new, docker/threads=4 or docker/beside=cpu.
    name: str
    platform: Platform
    # The name of the case that it is compared with. A reference has its own name here.
    reference: str
    # Its key among the request's workloads, if the run has several.
    workload: str = field(default="", metadata=OMIT_IF_EMPTY)
    # These take the place of its benchmarks' own parameters.
    parameters: Parameters = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # The kind of work that competes with it, with that one's limits.
    neighbour: str = field(default="", metadata=OMIT_IF_EMPTY)
    # If it has any, it runs only these of the run's benchmarks.
    benchmarks: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # By key, the values that a sweep gave it. The fields above already have their effect.
    point: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)

    @classmethod
    def of_platform(cls, platform: str, reference: str) -> "Case":
        return cls(name=str(platform), platform=Platform(platform), reference=str(reference))

    @property
    def is_reference(self) -> bool:
        return self.name == self.reference

    @property
    def is_control(self) -> bool:
        return self.platform == CONTROL

    @property
    def parts(self) -> list[str]:
        """Those of its name. Its platform is one, even if that has a slash, as a setting or an imported name may."""
        first = self.platform if f"{self.name}/".startswith(f"{self.platform}/") else self.name.partition("/")[0]
        return [first, *self.name.removeprefix(first).split("/")[1:]]

    @property
    def work(self) -> str:
        """Cases that have the same text here do the same work, and so share its size and its slices."""
        return join_name(self.workload, *spell_out(self.parameters))

    def runs(self, benchmark: str) -> bool:
        return not self.benchmarks or benchmark in self.benchmarks

    def has_quota(self, engines: Mapping[str, Engine]) -> bool:
        return self.platform.is_known(engines) and any(engine.has_quota for engine in self.platform.stack(engines))

    def boots_kernel(self, engines: Mapping[str, Engine]) -> bool:
        return self.platform.is_known(engines) and any(engine.boots_kernel for engine in self.platform.stack(engines))

    def on_platform(self, platform: Platform) -> "Case":
        """Return the case that does the same, beside the same neighbour, on another platform."""
        name = join_name(platform, self.work, self.neighbour and f"beside={self.neighbour}")
        return self if platform == self.platform else replace(self, name=name, platform=platform)


def list_references(cases: Sequence[Case]) -> list[str]:
    """Return the names that `compare_with` takes: those of the cases, and their parts."""
    return list(dict.fromkeys(name for case in cases for name in (case.name, *case.parts)))


def compare_with(cases: Sequence[Case], reference: str) -> list[Case]:
    """Return the cases with another reference.

    If that is one part of their names, such as a platform or a label, each case is compared with the case that differs
    from it in that part alone.
    """
    require_known("reference", reference, list_references(cases))
    names = dict.fromkeys(case.name for case in cases)

    def find_reference(case: Case) -> str:
        parts = case.parts
        alike = (join_name(*parts[:place], reference, *parts[place + 1 :]) for place in range(len(parts)))
        return next((name for name in (*alike, reference) if name in names), case.name)

    return [replace(case, reference=find_reference(case)) for case in cases]
