"""The `doctor` command."""

import argparse
import json
import shutil
import textwrap
from dataclasses import asdict

from tare_cli.catalog import Catalog
from tare_cli.readiness import Ability, abilities
from tare_runner import machine, noise
from tare_model.errors import UsageError


def show(label: str, *paragraphs: str) -> None:
    width = max(60, min(120, shutil.get_terminal_size().columns))
    for text in filter(None, paragraphs):
        first, rest = f"  {label}", " " * (len(label) + 2)
        print(textwrap.TextWrapper(width, first, rest, break_long_words=False, break_on_hyphens=False).fill(text))
        label = " " * len(label)


def show_abilities(title: str, found: dict[str, Ability]) -> None:
    groups: dict[Ability, list[str]] = {}
    for name, ability in found.items():
        groups.setdefault(ability, []).append(name)
    print(f"\n{title} that can run")
    for ability in sorted(groups, key=lambda one: one.runs, reverse=True):
        names = ", ".join(groups[ability])
        show(f"{ability.runs:<9}", f"{names}: {ability.cause}." if ability.cause else names, ability.remedy)


def run(given: argparse.Namespace) -> int:
    if not given.scratch.is_dir():
        raise UsageError(f"the scratch folder {given.scratch} does not exist. Choose one with --scratch.")
    catalog = Catalog.read()
    here = machine.describe(given.scratch) | {"host": catalog.this_host(), "root": catalog.machine.root}
    here["scratch_free_mib"] = shutil.disk_usage(given.scratch).free >> 20
    able, noisy = abilities(catalog, given.scratch), noise.findings()
    if given.json:
        print(json.dumps({"machine": here, **able, "noise": noisy}, indent=2, default=asdict))
        return 0
    print(f"{here['host']}: {here['cpu']}, {here['cpus']} CPUs, {here['memory_gib']} GiB, Linux {here['kernel']}")
    print(f"Scratch: {given.scratch} on {here['scratch_filesystem']}, with {here['scratch_free_mib']} MiB free")
    if here["virtual"]:
        print("This is a virtual machine: native is not bare metal, and its host's noise does not show here.")
    for title, found in able.items():
        show_abilities(title.capitalize(), found)
    print("\nNoise")
    for name, one in noisy.items():
        show(f"{one.state:<9}{name:<13}", one.finding, one.remedy)
    return 0
