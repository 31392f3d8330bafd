"""`tare doctor`. It fetches nothing and starts nothing."""

import argparse
import json
import shutil
import textwrap
from dataclasses import asdict, dataclass

from tare_cli.arguments import add_setting
from tare_cli.backend.catalog import read_catalog
from tare_cli.backend.manifests import installed_manifest
from tare_cli.request.target import Target
from tare_model.errors import UsageError
from tare_model.obstacles import INSTALL_REMEDY, Obstacle, Severity, benchmark_obstacle
from tare_model.platform import NATIVE, Platform
from tare_model.request import Request
from tare_model.serialization import encode
from tare_model.settings import DEFAULT_SCRATCH
from tare_runner.machine import noise
from tare_runner.machine.describe import kernel_tuning

SUMMARY = "what can run here, what makes noise, and how to mend each"
ANSWERS = ("yes", "untried", "no")


@dataclass(frozen=True)
class Diagnosis:
    # One of ANSWERS.
    runs: str
    cause: str = ""
    remedy: str = ""

    @classmethod
    def from_obstacle(cls, obstacle: Obstacle | None) -> "Diagnosis":
        if obstacle is None:
            return cls("yes")
        return cls("no" if obstacle.severity == Severity.BLOCKED else "untried", obstacle.cause, obstacle.remedy)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_setting(parser, "scratch")
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    scratch = args.scratch or DEFAULT_SCRATCH
    if not scratch.is_dir():
        raise UsageError(f"the scratch folder {scratch} does not exist. Choose one with --scratch.")
    target = Target.this_machine(read_catalog(), scratch)
    machine, free_mib = target.machine, shutil.disk_usage(scratch).free >> 20
    diagnoses = {"platforms": diagnose_platforms(target), "benchmarks": diagnose_benchmarks(target)}
    findings, mechanisms = noise.findings(), diagnose_mechanisms(target)
    if args.json:
        extras = {"host": target.host, "root": machine.capabilities.is_root, "scratch_free_mib": free_mib}
        answer = {"machine": encode(machine) | extras, **diagnoses, "mechanisms": mechanisms, "noise": findings}
        print(json.dumps(answer, indent=2, default=asdict))
        return 0
    print(f"{target.host}: {machine.cpu}, {machine.cpus} CPUs, {machine.memory_gib} GiB, Linux {machine.kernel}")
    print(f"Scratch: {scratch} on {machine.scratch_filesystem}, with {free_mib} MiB free")
    if machine.virtual:
        print("This is a virtual machine: native is not bare metal, and its host's noise does not show here.")
    for title, group in diagnoses.items():
        print_diagnoses(title.capitalize(), group)
    print("\nWhat stock engines need")
    for name, lack in mechanisms.items():
        print_row(f"{'no' if lack else 'yes':<9}", f"{name}: {lack}" if lack else name)
    print("\nNoise")
    for name, finding in findings.items():
        print_row(f"{finding.state:<9}{name:<13}", finding.finding, finding.remedy)
    return 0


def diagnose_platforms(target: Target) -> dict[str, Diagnosis]:
    """Return what a run with no further flags would find for each engine."""
    platforms = [NATIVE, *map(Platform, target.catalog.engines)]
    request = Request.from_options(
        study="doctor", host=target.host, platforms=platforms, benchmarks=[], scale="quick", rounds=1
    )
    return {case.name: Diagnosis.from_obstacle(target.find_obstacle(case, request)) for case in request.cases}


def diagnose_mechanisms(target: Target) -> dict[str, str]:
    """Return, by mechanism, why engines would run without it here, or nothing."""
    problem, kernel = target.machine.capabilities.cgroup_problem, kernel_tuning()
    return {
        "cgroups": problem and f"{problem}. So Docker runs without runc, and a platform with a limit is skipped.",
        "AppArmor": "" if kernel["apparmor_in_kernel"] == "yes" else "the kernel does not have it on.",
        "bridge filtering": "" if kernel["br_netfilter"] == "yes" else "`modprobe br_netfilter` turns it on.",
    }


def diagnose_benchmarks(target: Target) -> dict[str, Diagnosis]:
    installation, diagnoses = installed_manifest(), {}
    for name, benchmark in target.catalog.benchmarks[target.host].items():
        if installation and name not in installation.benchmarks:
            diagnoses[name] = Diagnosis("no", "this installation lacks it", INSTALL_REMEDY)
        else:
            diagnoses[name] = Diagnosis.from_obstacle(benchmark_obstacle(benchmark, target.machine))
    return diagnoses


def print_diagnoses(title: str, diagnoses: dict[str, Diagnosis]) -> None:
    """Print the names that share a diagnosis on one line."""
    groups: dict[Diagnosis, list[str]] = {}
    for name, diagnosis in diagnoses.items():
        groups.setdefault(diagnosis, []).append(name)
    print(f"\n{title} that can run")
    for diagnosis in sorted(groups, key=lambda diagnosis: ANSWERS.index(diagnosis.runs)):
        names = ", ".join(groups[diagnosis])
        print_row(
            f"{diagnosis.runs:<9}", f"{names}: {diagnosis.cause}." if diagnosis.cause else names, diagnosis.remedy
        )


def print_row(label: str, *paragraphs: str) -> None:
    width = max(60, min(120, shutil.get_terminal_size().columns))
    first_indent, indent = f"  {label}", " " * (len(label) + 2)
    for text in filter(None, paragraphs):
        wrapper = textwrap.TextWrapper(width, first_indent, indent, break_long_words=False, break_on_hyphens=False)
        print(wrapper.fill(text))
        first_indent = indent
