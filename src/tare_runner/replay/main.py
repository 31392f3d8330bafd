"""Usage: record MANIFEST REQUEST SCRIPT-FOLDER, or: read MANIFEST REQUEST ANSWERS-FOLDER RESULT-FOLDER

Each platform replays a script of its own. Their answers are in folders that are numbered in the request's order.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from tare_model.entries import End
from tare_model.journal import Header
from tare_model.machine import Machine, Privilege
from tare_model.manifest import Manifest
from tare_model.request import Request, group_options
from tare_model.serialization import decode
from tare_runner.conditions.conditions import Conditions
from tare_runner.journal_writer import open_journal
from tare_runner.machine.cgroups import scope_command
from tare_runner.machine.describe import cpu_name, derive_sizes
from tare_runner.machine.files import meminfo_mib, read_text
from tare_runner.progress import SilentProgress
from tare_runner.replay.playback import PlaybackSandbox, read_answers
from tare_runner.replay.script import DistantWorkspace, RecordingSandbox, ScriptedLaunch
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.schedule.conductor import Conductor
from tare_runner.schedule.ledger import Ledger

SomeSandbox = TypeVar("SomeSandbox", bound=Sandbox)
# These are as nix/emulation sets the emulated host up.
WORKSPACE, MEMORY_MIB, BOOT_TIME = Path("/var/tmp/tare-replay"), 3072, "2026-01-01T00:00:00+00:00"
EMULATED_MACHINE = Machine(
    id="emulated", virtual=True, emulated=True, scratch_filesystem="ext4", privilege=Privilege.ROOT
)


def make_sandbox(kind: type[SomeSandbox], manifest: Manifest) -> SomeSandbox:
    scope, sizes = scope_command("/usr/bin/systemd-run"), derive_sizes(MEMORY_MIB, cpus=1)
    return kind(manifest, DistantWorkspace(WORKSPACE), Privilege.ROOT, scope=scope, sizes=sizes, emulated=True)


def write_results(request: Request, machine: Machine, sandbox: Sandbox, folder: Path) -> None:
    header = Header(manifest=sandbox.manifest, machine=machine, request=request, sizes=sandbox.sizes, started=BOOT_TIME)
    with open_journal(folder, header) as writer:
        ledger, engines = Ledger(writer, lambda _: None), sandbox.manifest.engines
        Conductor(request, engines, machine, sandbox, ledger, Conditions(), SilentProgress()).measure()
        writer.append(End())


def record_script(request: Request, manifest: Manifest) -> list[ScriptedLaunch]:
    sandbox = make_sandbox(RecordingSandbox, manifest)
    with tempfile.TemporaryDirectory() as discarded:
        write_results(request, EMULATED_MACHINE, sandbox, Path(discarded))
    return sandbox.script


def describe_emulated_machine(folder: Path) -> Machine:
    """Describe it from the files that it sent along with its answers."""
    kernel, architecture, cpus = read_text(folder / "system").split()
    return replace(
        EMULATED_MACHINE,
        model=read_text(folder / "model"),
        architecture=architecture,
        cpu=cpu_name(read_text(folder / "proc/cpuinfo")),
        cpus=int(cpus),
        memory_gib=round(meminfo_mib("MemTotal", folder) / 1024, 1),
        kernel=kernel,
    )


def launch_name(number: int) -> str:
    return f"{number:06}"


def main() -> int:
    verb, manifest_path, request_path, *folders = sys.argv[1:]
    request = decode(Request, group_options(json.loads(Path(request_path).read_text())))
    manifest = Manifest.read(manifest_path)
    folder = Path(folders[0])
    if verb == "record":
        folder.mkdir()
        for number, launch in enumerate(record_script(request, manifest)):
            (folder / launch_name(number)).write_text(launch.as_text())
        return 0
    sandbox = make_sandbox(PlaybackSandbox, manifest)
    for place, case in enumerate(request.cases):
        for number, launch in enumerate(record_script(replace(request, cases=[case]), manifest)):
            sandbox.answers[launch.purpose] = read_answers(launch, folder / str(place) / launch_name(number))
    write_results(request, describe_emulated_machine(folder / "0"), sandbox, Path(folders[1]))
    return 0
