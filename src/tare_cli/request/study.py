"""Finds the study that a command names: one of the catalog's, or a file."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tare_cli.request.study_file import is_file_name, read_study_file
from tare_cli.request.target import Target
from tare_cli.workload.definition import Workload
from tare_model.errors import UsageError, require_known
from tare_model.flags import Flags
from tare_model.study import Study

DEFAULT_STUDY = "quick"
# QEMU can stand in for another host only at this study's scale.
EMULATED_STUDY = "smoke"


@dataclass(frozen=True)
class ChosenStudy:
    name: str
    host: str
    definition: Study
    # Only a study file has these.
    text: str | None = None
    workload: Workload | None = None
    flags: Flags = field(default_factory=Flags)
    # The user chose its platforms, so they also hold when workloads are compared.
    names_platforms: bool = False

    def override(self, **changes: Any) -> "ChosenStudy":
        return replace(self, definition=replace(self.definition, **changes))


def choose_host(flags: Flags, target: Target) -> str:
    host = flags.host or target.host
    require_known("host", host, target.catalog.hosts)
    return host


def choose_study(flags: Flags, target: Target) -> ChosenStudy:
    host, studies = choose_host(flags, target), target.catalog.studies
    name = flags.study or (DEFAULT_STUDY if target.is_host(host) else EMULATED_STUDY)
    if name not in studies and is_file_name(name):
        file = read_study_file(Path(name), target.catalog, host)
        return ChosenStudy(
            Path(name).stem, host, file.study, file.text, file.workload, file.flags, file.names_platforms
        )
    if name not in studies and name in target.catalog.engines | target.catalog.benchmarks[host]:
        raise UsageError(f"'{name}' is not a study. Join the items of a list with commas, and no spaces.")
    require_known("study", name, studies)
    return ChosenStudy(name, host, studies[name])
