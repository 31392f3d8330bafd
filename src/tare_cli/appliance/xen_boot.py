"""`boot-xen` on the x86 image: reboots into Xen, once. The boot after that is a normal one again."""

import subprocess
import sys
from pathlib import Path

from tare_model.errors import TareError

ENTRY = Path("/boot/loader/entries/xen.conf")
# From systemd's Boot Loader Interface.
ONE_SHOT = Path("/sys/firmware/efi/efivars/LoaderEntryOneShot-4a67b082-0a4c-41cf-b6c7-440b29bb8c4f")
# Non-volatile, and visible during and after the boot.
ATTRIBUTES = (7).to_bytes(4, "little")


def require_entry() -> None:
    if not ENTRY.exists():
        raise TareError("this system has no boot entry for Xen. Only the Debian-based x86 image has one.")


def reboot(marker: Path | None = None) -> None:
    """Reboot into Xen. The marker is made only once the firmware has taken the choice."""
    require_entry()
    value = ATTRIBUTES + f"{ENTRY.name}\0".encode("utf-16-le")
    try:
        # Linux makes the variable immutable once it exists.
        if not ONE_SHOT.exists() or ONE_SHOT.read_bytes() != value:
            ONE_SHOT.write_bytes(value)
    except OSError as error:
        raise TareError(
            f"the firmware did not take the choice of Xen ({error.strerror}). "
            "Hold the space bar while the machine starts, and choose 'Tare under Xen'."
        ) from None
    if marker:
        marker.touch()
    subprocess.run(["systemctl", "reboot", "--no-block"], check=True)


def main() -> int:
    if sys.argv[1:]:
        print("usage: boot-xen\nReboots this machine into Xen, once.", file=sys.stderr)
        return 2
    try:
        reboot()
    except TareError as error:
        print(f"boot-xen: {error}", file=sys.stderr)
        return error.status
    return 0
