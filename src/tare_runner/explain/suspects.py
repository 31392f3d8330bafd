"""Decides from a look which mechanisms are suspects, and which values turn them off."""

import math
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from tare_model.explain_entries import Switch
from tare_model.mechanism import CHOSEN, Mechanism
from tare_model.run_options import join_paths
from tare_model.text import printable
from tare_runner.explain.look import Uses

# Below these, a mechanism costs about a millisecond at most.
MANY_LINES, MANY_LETTERS, MANY_CALLS, MANY_UNOPENED, MANY_PATHS, MANY_IN_FOLDER = 200, 32768, 5000, 500, 1000, 20
# More paths than this below one folder of / are replaced by the folder that holds them all.
MOST_APART = 2
NOT_OF_IMAGE = ("/proc", "/sys", "/dev", "/nix", "/.tare")
SCRATCH = "/scratch"
FILE_LIMIT, SHM, NAME_SERVERS = "limit on open files", "MiB of /dev/shm", "name servers"
SPECULATION = ("speculative_store_bypass", "indirect_branch_speculation")


def is_within(path: str, folders: Iterable[str]) -> bool:
    return any(map(PurePosixPath(path).is_relative_to, folders))


def gather(paths: Iterable[str]) -> list[str]:
    """Return a few paths that hold all of these. Neither / nor a name with a colon can be a mount's target."""
    groups: dict[str, list[str]] = {}
    for path in sorted({posixpath.dirname(each.partition(":")[0]) if ":" in each else each for each in paths} - {"/"}):
        group = groups.setdefault(path.split("/")[1], [])
        if not is_within(path, group[:MOST_APART]):
            group.append(path)
    return [
        each for group in groups.values() for each in ([posixpath.commonpath(group)] if group[MOST_APART:] else group)
    ]


def spell(words: Iterable[str], before: str = "") -> str:
    return " ".join(before + shlex.quote(printable(word).replace("`", "?")) for word in words)


@dataclass(frozen=True)
class Clues:
    # By what differs, its value on the reference and in the case.
    differences: dict[str, list[str]]
    uses: Uses | None
    working_folder: str = ""
    # What the workload sees in the case.
    sees: dict[str, str] = field(default_factory=dict)
    # Whether the engine can put any folder on a volume.
    has_volumes: bool = True

    @property
    def is_traced(self) -> bool:
        return bool(self.uses and self.uses.calls)

    def count_quota_cpus(self) -> int:
        """Return how many CPUs the quota is worth, if the workload sees more and the first ones are free to it."""
        allowed, quota = re.fullmatch(r"0-(\d+)", self.sees.get("allowed_cpus", "")), self.sees.get("cpu_limit", "none")
        if not allowed or quota == "none" or "allowed_cpus" in self.differences:
            return 0
        return count if (count := math.ceil(float(quota))) <= int(allowed[1]) else 0

    def list_written(self) -> list[str]:
        """A project is one folder to its owner, wherever in it the workload writes."""
        folders = {*self.uses.written, *(posixpath.dirname(each) for each in self.uses.changed)} if self.uses else set()
        project = [each for each in [self.working_folder] if each.strip("/") and ":" not in each]
        inside = {folder for folder in folders if is_within(folder, project)}
        return [*(project if inside else []), *gather(folders - inside)]

    def list_accessed(self) -> list[str]:
        counts = Counter[str]()
        for path, count in self.uses.paths.items() if self.uses else []:
            counts[SCRATCH if is_within(path, [SCRATCH]) else posixpath.dirname(path)] += count
        busy = [folder for folder, count in counts.items() if count >= MANY_IN_FOLDER and folder.startswith("/")]
        return gather(each for each in [*busy, *self.list_written()] if not is_within(each, NOT_OF_IMAGE))

    def choose_value(self, name: str) -> tuple[str, str] | None:
        """Return the value that turns a mechanism off, and that value in the engine's words, if it has any effect."""
        theirs, own = self.differences.get(
            {"nofile": FILE_LIMIT, "shm": SHM, "dns": NAME_SERVERS}.get(name, ""), ("", "")
        )
        if name == "nofile" and theirs.replace(":", "").isdigit():
            return theirs.replace(":", "-"), theirs
        if name == "shm" and theirs.isdigit() and int(theirs) > int(own):
            size = f"{int(theirs) >> 10}g" if int(theirs) >> 10 > int(own) >> 10 else f"{theirs}m"
            return size, size
        if name == "dns" and theirs:
            return "off", ""
        if name == "threads" and (count := self.count_quota_cpus()):
            return str(count), f"`--cpuset-cpus=0-{count - 1}`, or tell the program, as by `OMP_NUM_THREADS={count}`"
        if name == "copy-up" and self.uses and (paths := gather(self.uses.changed)):
            return join_paths(paths), f"`{spell(paths)}`"
        if name == "files" and (paths := self.list_accessed()):
            return join_paths(paths), spell(paths, "--tmpfs ")
        return None

    def complete(self, switch: Switch, mechanism: Mechanism) -> Switch | None:
        """Return the switch with the values that it needs, or None if there is nothing to turn off."""
        if switch.parameter == "storage" and self.has_volumes and (folders := self.list_written()):
            elsewhere = join_paths(each for each in folders if not is_within(each, [SCRATCH]))
            how = f"`{spell(folders, '--volume VOLUME:')}`, or `volumes:` in Compose"
            return replace(switch, settings={"storage": mechanism.off, "volumes": elsewhere}, how=how)
        if mechanism.off != CHOSEN:
            return switch
        if not (chosen := self.choose_value(switch.parameter)):
            return None
        return replace(switch, settings={switch.parameter: chosen[0]}, how=mechanism.how.replace("$value", chosen[1]))

    def list_evidence(self) -> dict[str, str]:
        """Return, by mechanism, any sign that it may be costly. One that is left out is always a suspect."""
        if not (uses := self.uses) or not self.is_traced:
            return dict.fromkeys(("log", "nofile", "shm", "dns"), "")
        named = sum(uses.paths.values())
        signs = {
            "log": (uses.lines >= MANY_LINES or uses.letters >= MANY_LETTERS, f"prints {uses.lines:,} lines"),
            "nofile": (uses.asks_file_limit or uses.unopened >= MANY_UNOPENED, "asks for the limit, or walks up to it"),
            "shm": (any(path.startswith("/dev/shm") for path in uses.paths), "looks at /dev/shm"),
            "dns": ("/etc/resolv.conf" in uses.paths, "reads /etc/resolv.conf"),
            "copy-up": (bool(uses.changed), f"changes {len(uses.changed):,} of the files that it finds"),
            "storage": (bool(uses.written), f"makes or removes files in {spell(gather(uses.written)) or '/'}"),
            "files": (True, f"names or lists {named:,} files"),
            **dict.fromkeys(("network", "slirp", "mtu", "netstack"), (uses.has_sockets, "uses the network")),
            "seccomp": (uses.calls >= MANY_CALLS, f"makes at least {uses.calls:,} system calls"),
            "apparmor": (named >= MANY_PATHS or uses.has_sockets, "opens many files, or sockets"),
            "runtime": (False, ""),
            "cgroups": (False, ""),
        }
        # Before Linux 5.16, a filter also turns these defences on, and they slow plain computation.
        if any(name in self.differences for name in SPECULATION):
            signs["seccomp"] = True, "runs with other defences against speculation"
        return {name: f"it {words}" if is_shown else "" for name, (is_shown, words) in signs.items()}
