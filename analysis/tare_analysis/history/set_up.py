"""What changed in the set-up of one figure from one run to the next."""

from dataclasses import dataclass
from enum import StrEnum

from tare_analysis import provenance
from tare_analysis.results import Key, Results
from tare_model.platform import Platform
from tare_model.serialization import encode


class Kind(StrEnum):
    KERNEL = "kernel"
    ENGINE = "engine"
    REVISION = "revision"
    SETTINGS = "settings"
    MACHINE = "machine"


REVISIONS = ("Tare's revision", "Debian", "payload", "the workload", "the workload's root")
# These tell one run from another, and say nothing of how it was set up.
IDENTITIES = ("host", "file", "sha256", "baseline", "the baseline's start")


@dataclass(frozen=True)
class Difference:
    kind: Kind
    name: str
    old: str
    new: str
    # Within a slide, the run at which it first changed.
    run: str = ""

    def describe(self) -> str:
        return f"{self.old} → {self.new}" + (f", from {self.run}" if self.run else "")


@dataclass(frozen=True)
class Row:
    kind: Kind
    value: str
    # The benchmark, engine or platform that alone it bears on, if any.
    owner: str = ""


def describe_set_up(results: Results) -> dict[str, Row]:
    header, request = results.header, results.request
    if header.imported:
        return {}
    of_machine = {"machine", *(name.replace("_", " ") for name in encode(header.machine))}
    definitions = dict(provenance.describe_definitions(results.journal))
    rows = {}
    for name, value in provenance.describe_run(results.journal).items():
        if name not in definitions and name not in IDENTITIES:
            kind = Kind.REVISION if name in REVISIONS else Kind.MACHINE if name in of_machine else Kind.SETTINGS
            rows[name] = Row(Kind.KERNEL if name == "kernel" else kind, value)
    for name in request.benchmarks:
        benchmark = results.definition(name)
        rows[f"{name}: versions"] = Row(Kind.REVISION, provenance.format_pairs(benchmark.versions), name)
        # These are the parameters that were asked for. The calibrated ones differ a little in every run.
        work = provenance.describe_work(benchmark.scales[request.scale])
        rows[f"{name}: parameters"] = Row(Kind.SETTINGS, work, name)
    for name in request.engine_names:
        for part, kind in {"versions": Kind.ENGINE, "cgroups": Kind.ENGINE, "settings": Kind.SETTINGS}.items():
            rows[f"{name}: {part}"] = Row(kind, definitions.get(f"{name}: {part}", ""), name)
    for platform, kernel in provenance.collect_facts(results.journal).get("kernel", {}).items():
        if kernel != header.machine.kernel:
            rows[f"kernel in {platform}"] = Row(Kind.KERNEL, kernel, platform)
    for platform, mechanisms in results.journal.missing_mechanisms.items():
        rows[f"what {platform} ran without"] = Row(Kind.ENGINE, ", ".join(mechanisms), platform)
    return rows


def list_differences(old: dict[str, Row], new: dict[str, Row], key: Key, reference: Platform) -> list[Difference]:
    """Return those that can bear on this figure. Another platform's engine, for one, cannot."""
    platform, benchmark, _ = key
    owners = {"", benchmark, platform, reference, *Platform(platform).engine_names, *reference.engine_names}
    differences = []
    for name, row in (old | new).items():
        if row.owner in owners:
            before, after = (rows[name].value if name in rows else "" for rows in (old, new))
            if before != after:
                differences.append(Difference(row.kind, name, before or "none", after or "none"))
    return sorted(differences, key=lambda difference: list(Kind).index(difference.kind))
