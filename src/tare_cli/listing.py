"""The `list` command."""

import argparse
import json

from tare_cli import era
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
            stands_in = f" (stand-in for {one['standIn']})" if one.get("standIn") else ""
            print(f"  {name:<{width}}  {one['description']}{stands_in}")
    print("Eras")
    for name in era.known(catalog):
        lacking = [
            key for group in groups.values() for key, one in group.items() if name not in one.get("eras", [name])
        ]
        print(f"  {name:<{width}}  {'All but ' + ', '.join(lacking) if lacking else 'Every engine and benchmark'}")
    print(
        "\nA platform is native, native:control, an engine, a stack such as kvm+docker, or a split such as docker@10."
    )
    return 0
