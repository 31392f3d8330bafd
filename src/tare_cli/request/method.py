"""Checks the flags that say how each value is measured, such as --tune and --cool-down."""

from dataclasses import fields, replace

from tare_cli.request.schedule import choose_schedule
from tare_cli.request.target import Target
from tare_model.errors import UsageError, concerning, require_known
from tare_model.flags import Flags
from tare_model.request import Method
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


@concerning("tune", "neighbour")
def choose_method(flags: Flags, host: str, target: Target) -> Method:
    """Only the flags are checked here. The runner looks at the knobs and thermometers, on the measured machine."""
    knobs = choose_knobs(flags)
    if flags.cool_limit and not flags.cool_down:
        raise UsageError("--cool-limit limits the wait of --cool-down, so it needs --cool-down")
    for flag, value in {"--tune": knobs, "--cool-down": flags.cool_down, "--neighbour": flags.has_neighbours}.items():
        if value and not target.is_host(host):
            raise UsageError(f"this machine is not {host}, and {flag} does not apply to its stand-in in QEMU")
    if knobs and not target.machine.capabilities.is_root and not flags.dry_run:
        raise UsageError("--tune needs root on this machine. Run Tare with sudo.")
    typed = {option.name: getattr(flags, option.name) for option in fields(Method)}
    return replace(Method(**typed), schedule=choose_schedule(flags, host, target), tune=knobs)
