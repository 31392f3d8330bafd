"""`run-benchmarks` on a host: `tare run` as tare.toml sets it, into the next numbered folder, with a log beside it."""

import os
import subprocess
import sys
from pathlib import Path

from tare_cli.appliance import numbered_runs, xen_boot
from tare_cli.appliance.config import NIXOS_CONFIG, Config, find_config, read_config, write_complaint
from tare_cli.appliance.numbered_runs import NumberedRun
from tare_model.errors import TareError
from tare_runner.machine.describe import is_dom0

# This file is in the results folder from asking for Xen until it has started. Without it, a Xen that fails to start
# would be asked for again for ever.
AWAITING_XEN = "awaiting-xen"


def call_tare(folder: Path, *arguments: str) -> int:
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


def resume_or_begin(config: Config, arguments: list[str]) -> tuple[int, NumberedRun | None]:
    """Return the exit status, and the run as it then stands."""
    in_dom0 = is_dom0()
    fingerprint = numbered_runs.fingerprint_settings(config.study, [*config.flags, " ".join(arguments)])
    if unfinished := numbered_runs.find_unfinished(config.results, fingerprint):
        if unfinished.in_dom0 and not in_dom0 and config.xen:
            return 0, unfinished
        if unfinished.in_dom0 == in_dom0:
            status = call_tare(unfinished.folder, "resume", str(unfinished.folder))
            # A run that can no longer be resumed, as after a change of hardware, must not block all later ones.
            if (resumed := numbered_runs.read_run(unfinished.folder)) != unfinished:
                return status, resumed
    folder = numbered_runs.next_folder(config.results, config.study)
    numbered_runs.save_fingerprint(folder, fingerprint)
    flags = list(config.flags)
    if in_dom0 and (baseline := numbered_runs.find_baseline(config.results, config.study, fingerprint)):
        flags.append(f"--baseline={baseline.folder}")
    # What is typed takes the place of the same setting in tare.toml.
    typed = {argument.partition("=")[0] for argument in arguments}
    flags = [flag for flag in [*flags, f"--out={folder}"] if flag.partition("=")[0] not in typed]
    status = call_tare(folder, "run", config.study, *flags, *arguments)
    return status, numbered_runs.read_run(folder)


def needs_xen(last: NumberedRun | None) -> bool:
    """Return whether what is left to do needs the other boot."""
    if not last or is_dom0():
        return False
    if not last.has_xen:
        raise TareError('xen = true, but no platform of the study is Xen. Add one, as in platforms = ["xen"].')
    return last.has_ended or last.in_dom0


def run_this_boot(config: Config, is_service: bool) -> int | None:
    """Return the exit status, or None if the machine is rebooting to go on."""
    config.results.mkdir(parents=True, exist_ok=True)
    marker = config.results / AWAITING_XEN
    was_awaiting_xen = marker.exists()
    marker.unlink(missing_ok=True)
    if config.xen and not is_dom0():
        xen_boot.require_entry()
        if was_awaiting_xen:
            raise TareError("the machine was rebooted for Xen, which did not start. Its console may say why.")
    status, last = resume_or_begin(config, sys.argv[1:])
    if not (config.xen and needs_xen(last)):
        return status
    if not is_service:
        print("run-benchmarks: for Xen's part, type boot-xen", file=sys.stderr)
        return status
    xen_boot.reboot(marker)
    return None


def main() -> int:
    # Only the service reboots or powers off: someone who typed the command is still using the machine.
    is_service = os.environ.get("SYSTEMD_EXEC_PID") == str(os.getpid())
    path = find_config()
    try:
        config = read_config(path)
        status = run_this_boot(config, is_service)
    except (TareError, OSError, KeyboardInterrupt) as error:
        print(f"run-benchmarks: {str(error) or 'interrupted'}", file=sys.stderr)
        if not isinstance(error, TareError):
            return 1
        if is_service and path != NIXOS_CONFIG:
            write_complaint(path, error)
        return error.status
    if status is not None and config.power_off and is_service:
        subprocess.run(["systemctl", "poweroff", "--no-block"], check=True)
    return status or 0
