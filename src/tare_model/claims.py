"""A claim's ratio, and what a run needs in order to judge it. The plan, the runner and the scorecard share these."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tare_model.contrast import Contrast, Term
from tare_model.engine import Engine
from tare_model.measured import Measured
from tare_model.request import Request
from tare_model.requirement import Need
from tare_model.study import Claim

# Of an engine's requirements, these are what one machine has and the next may lack, whoever runs Tare there.
TELLING_NEEDS = (Need.BOOT_TEST, Need.HYPERVISOR, Need.SETTING, Need.DOWNLOAD)


def contrast_claim(measured: Measured, claim: Claim, weights: Mapping[str, float] | None = None) -> Contrast:
    """Return the geometric mean of the claim's metrics, between its platforms unless other weights are given."""
    definition = measured.journal.header.manifest.benchmarks.get(claim.benchmark)
    if not (definition and definition.metrics.keys() >= set(claim.metrics)):
        return Contrast([Term(1, {})])
    if weights is None:
        weights = Counter[str](claim.of)
        weights.subtract(claim.against)
    contrasts = [measured.contrast(claim.benchmark, metric, weights) for metric in claim.metrics]
    terms = [
        replace(term, weight=term.weight * each.sign / len(contrasts)) for each in contrasts for term in each.terms
    ]
    return Contrast(terms, pilot=measured.pilot)


def find_difference(claim: Claim, request: Request, missing: Mapping[str, list[str]]) -> str:
    """Return how a run differs in what the claim is about, if it does. `missing` has the mechanisms that cases lack."""
    if claim.differs:
        return claim.differs
    if request.scale == "smoke":
        return "smoke scale only shows that a benchmark works"
    if claim.needs_link and not request.machines.peer:
        return "it is about a network card, and this run has none. --peer gives one"
    if claim.needs_cgroups and (lacking := [each for each in claim.platforms if "cgroups" in missing.get(each, [])]):
        return f"{lacking[0]} ran without cgroups"
    return ""


def list_needs(stack: Iterable[Engine]) -> list[str]:
    """Return the names of what a platform needs of a machine, such as `kvm` or `partition`."""
    return list(
        dict.fromkeys(each.name for engine in stack for each in engine.requirements if each.need in TELLING_NEEDS)
    )
