"""Guards the block device that a user lends to a run."""

import contextlib
import errno
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tare_model.errors import UsageError
from tare_model.manifest import Manifest
from tare_model.requirement import Need

SMALLEST = 512 << 20


def require_block_device(device: str) -> None:
    if not Path(device).is_block_device():
        raise UsageError(f"{device} is not a block device")


@contextlib.contextmanager
def claim_partition(device: str | None, manifest: Manifest) -> Iterator[None]:
    """Refuse a device that is in use or holds anything known, and keep others from mounting it meanwhile."""
    if device is None:
        yield
        return
    require_block_device(device)
    try:
        # The kernel knows of mounts in every namespace, and of swap, RAID and LVM.
        descriptor = os.open(device, os.O_RDONLY | os.O_EXCL)
    except OSError as error:
        cause = "it is mounted or in use" if error.errno == errno.EBUSY else error.strerror
        raise UsageError(f"{device} is refused: {cause}") from None
    with contextlib.ExitStack() as claim:
        claim.callback(os.close, descriptor)
        blkid = manifest.tools.blkid
        probe = subprocess.run([blkid, "--probe", "--no-part-details", device], capture_output=True, text=True)
        # 2 is "nothing found", and also "could not look".
        if probe.returncode != 2 or probe.stderr:
            contents = (probe.stdout + probe.stderr).removeprefix(f"{device}:").strip()
            raise UsageError(
                f"{device} is refused: it holds a filesystem or a partition table ({contents}). "
                "If that may be destroyed, erase it with wipefs first."
            )
        if os.lseek(descriptor, 0, os.SEEK_END) < SMALLEST:
            raise UsageError(f"{device} is refused: a run needs at least {SMALLEST >> 20} MiB")
        # The claim would keep the run's own mount out too.
        users = (engine for engine in manifest.engines.values() if engine.needs(Need.SETTING, "partition"))
        if not all(engine.is_virtual_machine for engine in users):
            claim.close()
        yield
