"""`--era`: refuses the tools and engines that the chosen lock does not have."""

from collections.abc import Mapping

from tare_model.benchmark import Benchmark
from tare_model.catalog import Catalog
from tare_model.engine import Engine
from tare_model.errors import UsageError, concerning
from tare_model.request import Request


@concerning("era")
def require_in_era(request: Request, catalog: Catalog) -> None:
    if not (era := request.era):
        return
    problems = [
        describe_lack(era, "benchmark", request.benchmarks, catalog.benchmarks.get(request.host, {}), "--benchmarks"),
        describe_lack(era, "engine", request.engine_names, catalog.engines, "--platforms"),
    ]
    if any(problems):
        raise UsageError("\n".join(filter(None, problems)))


def describe_lack(era: str, kind: str, wanted: list[str], defined: Mapping[str, Benchmark | Engine], flag: str) -> str:
    present = [name for name, definition in defined.items() if era in definition.eras]
    # The user's own workload names no eras, and runs in all.
    if lacking := [name for name in wanted if name in defined and defined[name].eras and name not in present]:
        return f"{era} has no {kind} {', '.join(lacking)}. Choose {flag} from: {', '.join(present)}."
    return ""
