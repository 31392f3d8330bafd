"""`run-benchmarks` on a host: `tare run` as tare.toml sets it, into the next numbered folder, with a log beside it."""

import os
import subprocess
import sys
from pathlib import Path

from tare_cli import earlier, settings, xen_boot
from tare_runner import machine
from tare_model.errors import TareError

# In the results folder, from asking for Xen until it has started. Without it a Xen that fails would loop for ever.
AWAITING_XEN = "awaiting-xen"


def tare(folder: Path, *arguments: str) -> int:
    command = [os.environ["TARE_PROGRAM"], *arguments]
    with (
        open(f"{folder}.log", "a", buffering=1) as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process,
    ):
        for line in process.stdout or []:
            print(line, end="", flush=True)
            log.write(line)
    # The card may be pulled at any moment from here on.
    os.sync()
    return process.returncode


def run(given: settings.Settings, arguments: list[str]) -> tuple[int, earlier.Run | None]:
    """The exit status, and the run as it now stands."""
    dom0, asked = machine.is_dom0(), earlier.as_text(given.study, [*given.flags, " ".join(arguments)])
    if cut := earlier.unfinished(given.results, asked):
        if cut.in_dom0 and not dom0 and given.xen:
            return 0, cut
        if cut.in_dom0 == dom0:
            status = tare(cut.folder, "resume", str(cut.folder))
            # A run that can no longer be resumed, as after a change of hardware, must not block all later ones.
            if (after := earlier.read(cut.folder)) != cut:
                return status, after
    folder = earlier.next_folder(given.results, given.study)
    earlier.remember(folder, asked)
    native = earlier.baseline(given.results, given.study, asked) if dom0 else None
    borrowing = [f"--baseline={native.folder}"] if native else []
    status = tare(folder, "run", given.study, *given.flags, *borrowing, f"--out={folder}", *arguments)
    return status, earlier.read(folder)


def needs_xen(last: earlier.Run | None) -> bool:
    """Whether what is left to do needs the other boot."""
    if not last or machine.is_dom0():
        return False
    if not last.has_xen:
        raise TareError('xen = true, but no platform of the study is Xen. Add one, as in platforms = ["xen"].')
    return last.measured or last.in_dom0


def attend(given: settings.Settings, service: bool) -> int | None:
    """The exit status, or None when the machine is rebooting to go on."""
    given.results.mkdir(parents=True, exist_ok=True)
    marker = given.results / AWAITING_XEN
    awaited = marker.exists()
    marker.unlink(missing_ok=True)
    if given.xen and not machine.is_dom0():
        xen_boot.require_entry()
        if awaited:
            raise TareError("the machine was rebooted for Xen, which did not start. Its console may say why.")
    status, last = run(given, sys.argv[1:])
    if not (given.xen and needs_xen(last)):
        return status
    if not service:
        print("run-benchmarks: for Xen's part, type boot-xen", file=sys.stderr)
        return status
    xen_boot.reboot(marker)
    return None


def main() -> int:
    # Only the service reboots or powers off: someone who typed the command is still using the machine.
    service = os.environ.get("SYSTEMD_EXEC_PID") == str(os.getpid())
    try:
        given = settings.read(path := settings.location())
        status = attend(given, service)
    except (TareError, OSError, KeyboardInterrupt) as error:
        print(f"run-benchmarks: {str(error) or 'interrupted'}", file=sys.stderr)
        if service and isinstance(error, TareError) and path != settings.ETC:
            settings.complain(path, error)
        return getattr(error, "status", 1)
    if status is not None and given.power_off and service:
        subprocess.run(["systemctl", "poweroff", "--no-block"], check=True)
    return status or 0
