"""Whether the page may go on with a run that it finds in a folder.

A result folder names machines, devices and commands, and `tare resume` obeys it. Such a folder may be anyone's.
"""

import contextlib
import os
import shlex
from pathlib import Path

from tare_cli.request.study_file import read_study_file
from tare_cli.ssh.record import read_entries
from tare_cli.web.folders import list_journals
from tare_cli.web.jobs import JobStore
from tare_cli.web.site import Site
from tare_model.errors import UsageError
from tare_model.folders import HOSTS_FILE
from tare_model.journal_file import read_journal
from tare_model.request import Request


def has_own_commands(request: Request) -> bool:
    """Return whether it has a workload, or options that go to an engine as they are."""
    typed = [key for platform in request.platforms for layer in platform.layers for key, _ in layer.settings]
    return bool(request.pinned or request.variation.named_platforms or "options" in typed)


def compare_study(site: Site, request: Request) -> bool | None:
    """Return whether the served file of the run's study is still as it was, or None if there is no such file."""
    paths = [path for path in site.study_files.values() if request.study_file and path.stem == request.study]
    for path in paths:
        with contextlib.suppress(UsageError):
            if read_study_file(path, site.target.catalog, site.target.host).text == request.study_file:
                return True
    return False if paths else None


def find_objection(site: Site, store: JobStore, folder: Path) -> str:
    files = [folder, *list_journals(site, folder), *folder.glob(HOSTS_FILE)]
    if any(path.stat().st_uid != os.geteuid() for path in files):
        return "it belongs to another user"
    if (folder / HOSTS_FILE).is_file():
        entries = read_entries(folder)
        for entry in entries:
            if entry.destination not in site.destinations or entry.config != (site.ssh_config and str(site.ssh_config)):
                return f"the server was not started with its machine, {entry.destination}, and its SSH configuration"
        requests = [entry.order.request for entry in entries]
    else:
        requests = [read_journal(folder).header.request]
    for request in requests:
        if any(map(request.option, ("peer", "vm", "partition", "kubeconfig", "baseline"))):
            return "it uses a peer, a managed VM, a partition, a cluster or a baseline"
        if has_own_commands(request) and not store.has_queued(str(folder.relative_to(site.root)), request.seed):
            if (is_same := compare_study(site, request)) is None:
                return "it has commands or options of its own, and the server was not started with its study"
            if not is_same:
                return "it has commands or options of its own, and its study file has changed since it began"
    return ""


def require_may_continue(site: Site, store: JobStore, folder: Path) -> None:
    if objection := find_objection(site, store, folder):
        name = shlex.quote(str(folder))
        raise UsageError(
            f"the page leaves this run alone, since {objection}. Use `tare resume {name}`, or `tare stop`."
        )
