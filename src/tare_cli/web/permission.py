"""Whether the page may go on with a run that it finds in a folder.

A result folder names machines, devices and commands, and `tare resume` obeys it. Such a folder may be anyone's.
"""

import os
import shlex
from pathlib import Path

from tare_cli.ssh.record import read_entries
from tare_cli.web.folders import list_journals
from tare_cli.web.site import Site
from tare_model.errors import UsageError
from tare_model.folders import HOSTS_FILE
from tare_model.journal_file import read_journal
from tare_model.request import Request


def has_own_commands(request: Request) -> bool:
    """Return whether it has a workload, or options that go to an engine as they are."""
    typed = [key for platform in request.platforms for layer in platform.layers for key, _ in layer.settings]
    return bool(request.pinned or request.variation.named_platforms or "options" in typed)


def find_objection(site: Site, folder: Path) -> str:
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
    offered = [path.read_text() for path in site.study_files.values()]
    for request in requests:
        if any(map(request.option, ("peer", "vm", "partition", "kubeconfig", "baseline"))):
            return "it uses a peer, a managed VM, a partition, a cluster or a baseline"
        if has_own_commands(request) and request.study_file not in offered:
            return "it has commands or options of its own, and the server was not started with its study"
    return ""


def require_may_continue(site: Site, folder: Path) -> None:
    if objection := find_objection(site, folder):
        name = shlex.quote(str(folder))
        raise UsageError(
            f"the page leaves this run alone, since {objection}. Use `tare resume {name}`, or `tare stop`."
        )
