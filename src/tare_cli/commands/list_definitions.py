"""`tare list`."""

import argparse
import json

from tare_cli.backend.catalog import read_catalog, read_catalog_json
from tare_cli.request.target import Target
from tare_model.benchmark import Benchmark
from tare_model.catalog import Catalog
from tare_model.engine import Engine
from tare_model.settings import DEFAULT_SCRATCH

SUMMARY = "hosts, engines, benchmarks and studies"
PLATFORM_NOTE = (
    "A platform is native, native:control, an engine, an engine with parameters such as kvm:cpus=2,\n"
    "a stack such as kvm+docker, or a split such as docker@10."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    catalog = read_catalog()
    host = Target.this_machine(catalog, DEFAULT_SCRATCH).host
    if args.json:
        print_json(host)
    else:
        print_text(catalog, host)
    return 0


def print_json(host: str) -> None:
    """Print the definitions as Nix wrote them, with the fields that the model does not read."""
    catalog = read_catalog_json()
    groups = {group: catalog[group] for group in ("hosts", "engines", "benchmarks", "studies")}
    print(json.dumps(groups | {"benchmarks": catalog["benchmarks"][host]}, indent=2))


def print_text(catalog: Catalog, host: str) -> None:
    groups = {
        "Hosts": {name: definition.description for name, definition in catalog.hosts.items()},
        "Engines": {name: describe_engine(engine) for name, engine in catalog.engines.items()},
        "Benchmarks": {name: describe_benchmark(benchmark) for name, benchmark in catalog.benchmarks[host].items()},
        "Studies": {name: study.description for name, study in catalog.studies.items()},
        "Eras": {era: describe_era(era, catalog, host) for era in catalog.eras},
    }
    width = max(len(name) for group in groups.values() for name in group)
    for title, group in groups.items():
        print(title)
        for name, description in group.items():
            print(f"  {name:<{width}}  {description}")
    print(f"\n{PLATFORM_NOTE}")


def describe_engine(engine: Engine) -> str:
    # A variant has the parameters of its engine, so they are listed once.
    if engine.parameters and ":" not in engine.name:
        return f"{engine.description} (parameters: {', '.join(engine.parameters)})"
    return engine.description


def describe_benchmark(benchmark: Benchmark) -> str:
    if benchmark.stand_in:
        return f"{benchmark.description} (stand-in for {benchmark.stand_in})"
    return benchmark.description


def describe_era(era: str, catalog: Catalog, host: str) -> str:
    lacking = [name for name, engine in catalog.engines.items() if era not in engine.eras]
    lacking += [name for name, benchmark in catalog.benchmarks[host].items() if era not in benchmark.eras]
    return f"All but {', '.join(lacking)}" if lacking else "Every engine and benchmark"
