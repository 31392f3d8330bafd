"""Reads a result folder for the analysis, and keeps it until its journal changes."""

import functools
from pathlib import Path

from tare_analysis.history.runs import Run, name_runs
from tare_analysis.report.page import Page
from tare_analysis.results import Results, load_all
from tare_cli.web.folders import Stamp, list_journals, locate_folder
from tare_cli.web.site import Site

Stamps = tuple[tuple[Path, Stamp], ...]


@functools.lru_cache(maxsize=16)
def load_hosts(folder: Path, stamps: Stamps) -> list[Results]:
    return load_all(folder) if stamps else []


@functools.lru_cache(maxsize=4)
def load_pages(name: str, folder: Path, stamps: Stamps) -> list[Page]:
    return [Page(run.results, run.name) for run in name_runs(name, load_hosts(folder, stamps))]


def stamp_folder(site: Site, name: str) -> tuple[Path, Stamps]:
    folder = locate_folder(site, name)
    return folder, tuple(list_journals(site, folder).items())


def read_hosts(site: Site, name: str) -> list[Run]:
    """Return the folder's run on each host. One that has no journal yet has none."""
    return name_runs(name, load_hosts(*stamp_folder(site, name)))


def read_pages(site: Site, name: str) -> list[Page]:
    return load_pages(name, *stamp_folder(site, name))
