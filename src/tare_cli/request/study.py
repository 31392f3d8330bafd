"""Finds the study that a command names: one of the catalog's, or a file."""

from pathlib import Path

from tare_cli.request.study_file import ChosenStudy, is_file_name, read_study_file
from tare_cli.request.target import Target
from tare_model.errors import UsageError, require_known
from tare_model.flags import Flags

DEFAULT_STUDY = "quick"
# QEMU can stand in for another host only at this study's scale.
EMULATED_STUDY = "smoke"


def choose_host(flags: Flags, target: Target) -> str:
    host = flags.host or target.host
    require_known("host", host, target.catalog.hosts)
    return host


def choose_study(flags: Flags, target: Target) -> ChosenStudy:
    host, studies = choose_host(flags, target), target.catalog.studies
    name = flags.study or (DEFAULT_STUDY if target.is_host(host) else EMULATED_STUDY)
    if name not in studies and is_file_name(name):
        return read_study_file(Path(name), target.catalog, host)
    if name not in studies and name in target.catalog.engines | target.catalog.benchmarks[host]:
        raise UsageError(f"'{name}' is not a study. Join the items of a list with commas, and no spaces.")
    require_known("study", name, studies)
    return ChosenStudy(name, host, studies[name])
