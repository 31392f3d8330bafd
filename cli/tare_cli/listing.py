"""The `list` command."""

import argparse
import json

from tare_cli.catalog import Catalog


def run(given: argparse.Namespace) -> int:
    catalog = Catalog.read()
    groups = {
        "hosts": catalog.hosts,
        "engines": catalog.engines,
        "benchmarks": catalog.benchmarks[catalog.this_host()],
        "studies": catalog.studies,
    }
    if given.json:
        print(json.dumps(groups, indent=2))
        return 0
    width = max(len(name) for group in groups.values() for name in group)
    for title, group in groups.items():
        print(title.capitalize())
        for name, one in group.items():
            print(f"  {name:<{width}}  {one['description']}")
    print("\nA platform is native, native:control, an engine, or a stack such as kvm+docker.")
    return 0
