"""Guards the block device that a user lends to a guest."""

import contextlib
import errno
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from tare_model.errors import UsageError

SMALLEST = 512 << 20


def require_block_device(device: str) -> None:
    if not Path(device).is_block_device():
        raise UsageError(f"{device} is not a block device")


@contextlib.contextmanager
def claim_partition(device: str | None, blkid: str) -> Iterator[None]:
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
    try:
        probe = subprocess.run([blkid, "--probe", "--no-part-details", device], capture_output=True, text=True)
        # 2 is "nothing found", and also "could not look".
        if probe.returncode != 2 or probe.stderr:
            contents = (probe.stdout + probe.stderr).removeprefix(f"{device}:").strip()
            raise UsageError(
                f"{device} is refused: it holds a filesystem or a partition table ({contents}). "
                "If that may be destroyed, erase it with wipefs first."
            )
        if os.lseek(descriptor, 0, os.SEEK_END) < SMALLEST:
            raise UsageError(f"{device} is refused: a guest needs at least {SMALLEST >> 20} MiB")
        yield
    finally:
        os.close(descriptor)
