"""Finds the result folders, and says what each is without decoding its samples."""

import functools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

from tare_cli.web.site import THIS_MACHINE, NotServed, Site
from tare_model.errors import TareError
from tare_model.folders import HOSTS_FILE, holds_run, read_hosts
from tare_model.format_1 import upgrade_request
from tare_model.journal import JOURNAL_FILE
from tare_model.journal_file import read_lines

DEEPEST = 3
LONGEST_COMMAND = 80
# Each entry's line begins with its type.
MILESTONE = re.compile(rb'\n\{"type": "(failure|resume|end)"')
# A file's size and time of change, by which what was read from it is known to be stale.
Stamp = tuple[int, int]


class Stage(StrEnum):
    QUEUED = "queued"
    STARTING = "starting"
    RUNNING = "running"
    STOPPING = "stopping"
    REPORTING = "writing its report"
    # It was sent to another machine, and no command here is following it.
    DETACHED = "detached"
    STOPPED = "stopped"
    # Its command ended with an error, or was killed.
    CUT_SHORT = "cut short"
    FINISHED = "finished"
    FAILURES = "has failures"
    IMPORTED = "imported"
    NO_RESULTS = "no results"
    DAMAGED = "damaged"


@dataclass(frozen=True, kw_only=True)
class Glance:
    state: Stage
    title: str = ""
    started: str = ""
    host: str = ""
    scale: str = ""
    platforms: tuple[str, ...] = ()
    machines: tuple[str, ...] = ()
    # Why it is damaged.
    problem: str = ""


def find_folders(site: Site, parent: Path | None = None, depth: int = 1) -> Iterator[str]:
    """Yield the name of each result folder. A link is not followed, and a name that is no text has no address."""
    try:
        entries = sorted(os.scandir(parent or site.root), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        if entry.is_dir(follow_symlinks=False) and entry.name.isprintable() and not entry.name.startswith("."):
            if holds_run(path := Path(entry)):
                yield str(path.relative_to(site.root))
            elif depth < DEEPEST:
                yield from find_folders(site, path, depth + 1)


def locate_folder(site: Site, name: str) -> Path:
    """Return the folder of that name, which need not exist. It has only this one name, and so only one job."""
    if (folder := site.confine(site.root / name)) == site.root or str(folder.relative_to(site.root)) != name:
        raise NotServed(f"{name} is not in the served folder")
    return folder


def list_journals(site: Site, folder: Path) -> dict[Path, Stamp]:
    """Return the journals that the folder has so far, having made sure that reading it stays in the served folder."""
    is_remote = site.confine(folder / HOSTS_FILE).is_file()
    names = [".", *(host["folder"] for host in read_hosts(folder))] if is_remote else ["."]
    paths = (site.confine(folder / name / JOURNAL_FILE) for name in names)
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()}


def title_request(request: Any) -> str:
    workloads = request.get("workloads", {}).values()
    workload = "; ".join(dict.fromkeys(each["definition"].get("description", "") for each in workloads))
    subject = str(request.get("name") or workload[:LONGEST_COMMAND] or request["study"])
    return f"{subject}, explained" if request.get("explain") is not None else subject


def describe_request(request: Any, state: Stage, started: str = "", emulated: bool = False) -> Glance:
    return Glance(
        state=state,
        title=title_request(request),
        started=started,
        host=f"{request['host']}:emulated" if emulated else str(request["host"]),
        scale=str(request["scale"]),
        platforms=tuple(map(str, request["variation"]["platforms"])),
        machines=() if state == Stage.IMPORTED else (str(request["machines"].get("ssh") or THIS_MACHINE),),
    )


@functools.lru_cache(maxsize=4096)
def glance_at_journal(path: Path, _: Stamp) -> Glance:
    data = b"".join(read_lines(path))
    header = json.loads(data[: data.find(b"\n") + 1])
    # A resumed run tries its failures again, so only those since then are left.
    latest = b" ".join(MILESTONE.findall(data)).rpartition(b"resume")[2]
    state = Stage.STOPPED if b"end" not in latest else Stage.FAILURES if b"failure" in latest else Stage.FINISHED
    # Steps that fail are part of a search.
    state = Stage.FINISHED if state == Stage.FAILURES and header["request"].get("sizing") else state
    state = Stage.IMPORTED if header.get("imported") else state
    return describe_request(
        upgrade_request(header["request"]), state, str(header.get("started", "")), header["machine"].get("emulated")
    )


def glance_at_remote(folder: Path, journals: list[Glance]) -> Glance:
    hosts, states = read_hosts(folder), {journal.state for journal in journals}
    if not all(host.get("collected") for host in hosts):
        state = Stage.DETACHED
    elif Stage.STOPPED in states or len(journals) < len(hosts):
        state = Stage.STOPPED
    else:
        state = Stage.FAILURES if Stage.FAILURES in states else Stage.FINISHED
    first = describe_request(hosts[0]["order"]["request"], state, min((each.started for each in journals), default=""))
    kinds = dict.fromkeys([each.host for each in journals] or [first.host])
    return replace(first, host=", ".join(kinds), machines=tuple(str(host["destination"]) for host in hosts))


def glance_at(site: Site, folder: Path) -> Glance:
    """Return what the folder's files say. Whether a command is writing to them is not among that."""
    try:
        journals = [glance_at_journal(*item) for item in list_journals(site, folder).items()]
        if (folder / HOSTS_FILE).is_file():
            return glance_at_remote(folder, journals)
        return journals[0] if journals else Glance(state=Stage.NO_RESULTS)
    except (TareError, OSError) as error:
        return Glance(state=Stage.DAMAGED, problem=str(error))
    except (ValueError, LookupError, TypeError, AttributeError):
        return Glance(state=Stage.DAMAGED, problem="its journal does not begin with the header of a run")
