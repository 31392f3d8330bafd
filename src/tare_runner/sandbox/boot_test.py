"""Finds out whether a hypervisor works by booting a guest. Its device can open on a machine where every guest hangs."""

from dataclasses import replace
from pathlib import Path

from tare_model.engine import Engine
from tare_model.manifest import Manifest
from tare_model.platform import Platform
from tare_model.request import EngineOptions
from tare_runner.machine.capabilities import remember_boot_test
from tare_runner.sandbox.channel import PlatformBroken, last_lines
from tare_runner.sandbox.instance import CANNOT_RUN_HERE, Instance, engine_values
from tare_runner.sandbox.sandbox import Sandbox
from tare_runner.sandbox.workspace import new_workspace

LIMIT, EMULATED_LIMIT = 30, 300
# With all of a large machine's memory, even a sound boot could miss the limit. A raw file stands in for a partition.
SMALL_GUEST = EngineOptions(guest_memory=384, guest_cpus=1, partition="raw")


def run_boot_test(sandbox: Sandbox, engine: Engine, name: str) -> str:
    """Return why no guest boots, or nothing. An outcome that will hold until the next reboot is remembered."""
    # The outcome holds for every guest of the kind, so it must not depend on one guest's settings.
    engine = replace(engine, settings={})
    try:
        with sandbox.open() as channel:
            instance = Instance(sandbox, channel, [engine], engine_values(SMALL_GUEST))
            instance.prepare(engine)
            command = [*instance.run_command(engine), sandbox.manifest.program("true")]
            outcome = channel.job(command, EMULATED_LIMIT if sandbox.emulated else LIMIT)
    except PlatformBroken as error:
        sandbox.workspace.reset()
        cause = f"a test guest did not boot ({error.cause})"
        remember_boot_test(name, cause)
        return cause
    if outcome.status:
        sandbox.workspace.stop_if_full()
        prefix = "" if outcome.status == CANNOT_RUN_HERE else "a test guest did not boot: "
        return prefix + last_lines(outcome.output)
    remember_boot_test(name, "")
    return ""


def run_boot_test_alone(manifest: Manifest, platform: Platform, name: str, scratch: Path) -> str:
    """Run it before there is a run, in a workspace of its own."""
    with new_workspace(scratch) as workspace:
        return run_boot_test(Sandbox.best(manifest, workspace), platform.stack(manifest.engines)[0], name)
