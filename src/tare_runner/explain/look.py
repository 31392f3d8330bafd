"""Runs a user's workload once before the rounds, to see what it can see and what it really uses."""

import contextlib
import posixpath
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from tare_model.benchmark import ScaledBenchmark
from tare_model.case import Case
from tare_model.container import Container
from tare_runner.explain.counter_output import NotCounted, split_output
from tare_runner.explain.counting import behind, has_counter
from tare_runner.explain.side_launch import side_launch
from tare_runner.measure import StepFailed, Trial
from tare_runner.sandbox.channel import PlatformBroken
from tare_runner.sandbox.compose import ServiceLaunchers
from tare_runner.sandbox.instance import Instance
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.launcher import RunningCase

MARK = "\ntare-look: "
# The facts that a program may act on, or be slowed by.
SEEN_FACTS = (
    *("cpus", "allowed_cpus", "cpu_limit", "memory", "memory_limit", "kernel", "scratch_filesystem", "log_driver"),
    *("seccomp", "apparmor", "speculative_store_bypass", "indirect_branch_speculation"),
)
# The engine and Tare write there themselves.
NOT_WRITTEN = re.compile(r"/(run|etc|dev|proc|sys|nix|scratch|\.tare[^/]*)(/|$)")
CALL = re.compile(r'^(?:\[pid +\d+\] )?\w+\((?:(\w+)<([^>]*)>(?:, )?)?(?:"([^"]+)")?', re.MULTILINE)
FILE_LIMIT = re.compile(r'RLIMIT_NOFILE|"/proc/\w+/limits"')
LISTING = re.compile(r"getdents64\(\d+<(/[^>]*)>, \w+ /\* (\d+) entries")


@dataclass(frozen=True, kw_only=True)
class Uses:
    """What one run did. The calls are only those of its beginning, if it is long."""

    lines: int = 0
    letters: int = 0
    calls: int = 0
    # The calls on descriptors that were not open.
    unopened: int = 0
    asks_file_limit: bool = False
    has_sockets: bool = False
    # How often a call named each path. FOLDER/* counts the entries that were listed.
    paths: Counter[str] = field(default_factory=Counter)
    # The files that were there and have changed, and the folders in which entries have come or gone.
    changed: list[str] = field(default_factory=list)
    written: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Look:
    facts: dict[str, str] = field(default_factory=dict)
    sees: dict[str, str] = field(default_factory=dict)
    # It has none if the workload could not be watched.
    uses: Uses | None = None


def unescape(path: str) -> str:
    """strace writes each byte beyond ASCII in octal."""
    return re.sub(rb"\\([0-3][0-7]{2})", lambda byte: bytes([int(byte[1], 8)]), path.encode()).decode(errors="replace")


def count_paths(trace: str) -> Counter[str]:
    paths, working_folder = Counter[str](), "/"
    for descriptor, folder, name in CALL.findall(trace):
        working_folder = folder if descriptor == "AT_FDCWD" else working_folder
        if name:
            paths[unescape(posixpath.normpath(posixpath.join(folder or working_folder, name)))] += 1
    for folder, entries in LISTING.findall(trace):
        paths[unescape(posixpath.join(folder, "*"))] += int(entries)
    return paths


def parse_uses(output: str) -> Uses:
    traced, _, files = output.rpartition(MARK)
    (own, trace), records = split_output(traced), files.split("\0")
    return Uses(
        lines=own.count("\n"),
        letters=len(own),
        calls=len(CALL.findall(trace)),
        unopened=trace.count(" EBADF "),
        asks_file_limit=bool(FILE_LIMIT.search(trace)),
        has_sockets="AF_INET" in trace,
        paths=count_paths(trace),
        changed=[record[1:] for record in records if record.startswith("c")],
        written=[record[1:] for record in records if record.startswith(("d", "n"))],
    )


def parse_diff(text: str, mounts: Collection[str]) -> list[str]:
    """Return the folders in which `docker diff` shows a change. It also lists each folder above, and mount points."""
    kinds = {path: kind for kind, path in re.findall(r"^([ACD]) (/.+)$", text, re.MULTILINE)}
    parents = set(map(posixpath.dirname, kinds))
    leaves = (path for path in kinds if path not in parents and path not in mounts and not NOT_WRITTEN.match(path))
    # A changed entry with nothing below it may be a file, unless it is in /.
    folders = {path if kinds[path] == "C" and path.count("/") == 1 else posixpath.dirname(path) for path in leaves}
    return sorted(folders - {*mounts})


def watch_services(instance: Instance, trial: Trial, services: Sequence[Container]) -> Uses:
    """No tracer reaches the containers of a Compose file, but their engine knows where they have written."""
    launchers = ServiceLaunchers(services, instance.engines[-1], [], instance.fill_in)
    mounts = {path for each in services for path in (*each.tmpfs, *(volume.target for volume in each.volumes))}
    trial.run_tool()
    commands = ([*launchers.client, "diff", launchers.name_container(number)] for number in range(len(services)))
    texts = [instance.channel.job(command, instance.limit).output for command in commands]
    return Uses(written=[folder for text in texts for folder in parse_diff(text, mounts)])


def watch_command(trial: Trial) -> Uses:
    (watched := behind(trial, "list", "tare-look")).run_tool()
    return parse_uses(watched.outputs[0])


def watch_workload(conductor: Conductor, running: RunningCase, name: str) -> Uses | None:
    trial, instance = running.make_trial(name, conductor.request.method.timeout), running.instance
    services = images.compose if (images := instance.sandbox.manifest.workload_images) else []
    if not (trial.folder or (services and trial.benchmark.definition.is_service and instance.engines[-1].oci_options)):
        return None
    try:
        trial.prepare()
        uses = watch_command(trial) if trial.folder else watch_services(instance, trial, services)
        trial.clear_up()
        return uses
    except StepFailed as failure:
        if trial.failed(failure).broken:
            raise PlatformBroken(failure.cause, failure.output) from None
    except NotCounted:
        pass
    return None


def look_at(conductor: Conductor, case: Case, benchmarks: Sequence[ScaledBenchmark], watches: bool) -> Look:
    """A workload that fails here is not seen, and the rounds will say why."""
    look, workload = Look(), conductor.request.workloads.get(case.workload)
    with contextlib.suppress(PlatformBroken), side_launch(conductor, case, benchmarks) as running:
        look, instance = Look(running.facts), running.instance
        if workload and has_counter(conductor):
            lines = instance.channel.job(["tare-surroundings"], instance.limit).output.splitlines()
            sees = {name: running.facts[name] for name in SEEN_FACTS if name in running.facts}
            look = replace(
                look, sees=sees | {name: value for name, _, value in (each.partition("=") for each in lines)}
            )
            if watches and not workload.parts:
                look = replace(look, uses=watch_workload(conductor, running, workload.name))
    return look


def compare_looks(reference: Look, own: Look) -> dict[str, list[str]]:
    pairs = {name: [reference.sees[name], value] for name, value in own.sees.items() if name in reference.sees}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
