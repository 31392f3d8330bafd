"""Finds out whether a hypervisor works by booting a guest. /dev/kvm can open on a machine where every guest hangs."""

import contextlib
import json
from collections.abc import Callable

from tare_runner import machine
from tare_runner.channel import Broken, gist
from tare_runner.lab import Lab
from tare_runner.manifest import Engine
from tare_runner.platforms import CANNOT_RUN_HERE, Platform
from tare_runner.workspace import state_folder

LIMIT, EMULATED_LIMIT = 30, 300
# With all of a large machine's memory, even a sound boot could miss the limit. A raw file stands in for a partition.
SMALL_GUEST = {"guest_memory": 384, "guest_cpus": 1, "partition": "raw"}


def boot(lab: Lab, engine: Engine) -> tuple[str, bool]:
    """Why no guest boots, or nothing; and whether that will hold until the next reboot."""
    limit = EMULATED_LIMIT if machine.is_emulated() else LIMIT
    try:
        with lab.open() as channel:
            platform = Platform(lab, channel, [engine], SMALL_GUEST)
            platform.prepare(engine)
            outcome = channel.job([*platform.filled(engine, engine.run), lab.manifest.program("true")], limit)
    except Broken as error:
        lab.workspace.reset()
        return f"a test guest did not boot ({error.cause})", True
    if outcome.status:
        lab.workspace.stop_if_full(outcome.output)
        prefix = "" if outcome.status == CANNOT_RUN_HERE else "a test guest did not boot: "
        return prefix + gist(outcome.output), False
    return "", True


def probe(lab: Lab, engine: Engine, say: Callable[[str], None]) -> str:
    """Why the engine cannot run here, or nothing."""
    memory = state_folder() / f"probe-{engine.probe}.json"
    boot_id = machine.read("/proc/sys/kernel/random/boot_id")
    with contextlib.suppress(OSError, ValueError):
        remembered = json.loads(memory.read_text())
        if remembered["boot"] == boot_id:
            return str(remembered["cause"] and f"{remembered['cause']}, as found earlier since this machine started")
    say(f"booting a test guest, to see whether {engine.probe} works here")
    cause, lasting = boot(lab, engine)
    if lasting:
        memory.write_text(json.dumps({"boot": boot_id, "cause": cause}))
    return cause
