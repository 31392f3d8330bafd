"""Finds out whether a hypervisor works by booting a guest. Its device can open on a machine where every guest hangs."""

from dataclasses import replace
from pathlib import Path

from tare_model.engine import Engine
from tare_model.manifest import Manifest
from tare_model.platform import Platform
from tare_model.request import EngineOptions
from tare_runner.machine.capabilities import remember_boot_test
from tare_runner.sandbox.channel import PlatformBroken, Reply, last_lines
from tare_runner.sandbox.instance import CANNOT_RUN_HERE, Instance, engine_values
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace

LIMIT, EMULATED_LIMIT = 30, 300
# With all of a large machine's memory, even a sound boot could miss the limit. A raw file stands in for a partition.
SMALL_GUEST = EngineOptions(guest_memory=384, guest_cpus=1, partition="raw")
# A guest that holds another needs room for both, and the inner one boots this many times more slowly.
OUTER_GUEST, NESTED_SLOWNESS = replace(SMALL_GUEST, guest_memory=640), 3


def boot(sandbox: Sandbox, guests: list[Engine]) -> Reply:
    """Boot each guest inside the one before it, and return how the last has ended."""
    # The outcome holds for every guest of the kind, so it must not depend on one guest's settings.
    *outer, inner = (replace(engine, settings={}) for engine in guests)
    limit = (EMULATED_LIMIT if sandbox.emulated else LIMIT) * NESTED_SLOWNESS ** len(outer)
    with sandbox.open() as channel:
        instance = Instance(sandbox, channel, [*outer, inner], engine_values(OUTER_GUEST if outer else SMALL_GUEST))
        for engine in outer:
            instance.prepare(engine)
            channel.enter([*instance.run_command(engine), *sandbox.manifest.agent], limit)
        instance.prepare(inner)
        outcome = channel.job([*instance.run_command(inner), sandbox.manifest.program("true")], limit)
        if outer:
            instance.stop()
    return outcome


def run_boot_test(sandbox: Sandbox, guests: list[Engine], name: str) -> str:
    """Return why no guest boots, or nothing. An outcome that will hold until the next reboot is remembered."""
    failure = f"a test guest did not boot{' inside another' if guests[1:] else ''}"
    try:
        outcome = boot(sandbox, guests)
    except PlatformBroken as error:
        sandbox.workspace.reset()
        cause = f"{failure} ({error.cause})"
        remember_boot_test(name, cause)
        return cause
    if outcome.status:
        sandbox.workspace.stop_if_full()
        prefix = "" if outcome.status == CANNOT_RUN_HERE and not guests[1:] else f"{failure}: "
        return prefix + last_lines(outcome.output)
    remember_boot_test(name, "")
    return ""


def run_boot_test_alone(manifest: Manifest, platform: Platform, name: str, scratch: Path) -> str:
    """Run it before there is a run, in a workspace of its own."""
    with new_workspace(scratch) as workspace:
        return run_boot_test(Sandbox.best(manifest, workspace), platform.stack(manifest.engines)[:1], name)
