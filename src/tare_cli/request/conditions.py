"""Checks the flags that set the conditions of a run: --tune, --cool-down and --neighbour."""

from dataclasses import replace

from tare_cli.request.target import Target
from tare_model.errors import UsageError, require_known
from tare_model.request import Flags, Request
from tare_model.settings import KNOB_NAMES


def choose_knobs(flags: Flags) -> list[str] | None:
    if flags.tune_except is None:
        return list(KNOB_NAMES) if flags.tune else None
    if not flags.tune:
        raise UsageError("--tune-except limits what --tune changes, so it needs --tune")
    excepted = [name.lower() for name in flags.tune_except]
    for name in excepted:
        require_known("setting", name, KNOB_NAMES)
    if not (knobs := [name for name in KNOB_NAMES if name not in excepted]):
        raise UsageError("--tune-except leaves nothing for --tune to do")
    return knobs


def apply_tuning(request: Request, flags: Flags, target: Target) -> Request:
    """Only the flags are checked here. The runner looks at the knobs and thermometers, on the measured machine."""
    knobs = choose_knobs(flags)
    if request.cool_limit and not request.cool_down:
        raise UsageError("--cool-limit limits the wait of --cool-down, so it needs --cool-down")
    for flag, value in {"--tune": knobs, "--cool-down": request.cool_down, "--neighbour": request.neighbour}.items():
        if value and not target.is_host(request.host):
            raise UsageError(f"this machine is not {request.host}, and {flag} does not apply to its stand-in in QEMU")
    if knobs and not target.machine.capabilities.is_root and not flags.dry_run:
        raise UsageError("--tune needs root on this machine. Run Tare with sudo.")
    return replace(request, tune=knobs)
