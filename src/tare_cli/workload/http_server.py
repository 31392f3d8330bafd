"""Makes a workload a server under Tare's own HTTP load, if the flags ask for that."""

from dataclasses import replace

from tare_cli.request.sweeps import read_sweeps
from tare_cli.workload.definition import Workload
from tare_cli.workload.http import ANY_RATE, METRICS, HttpLoad
from tare_model.benchmark import Patterns
from tare_model.errors import UsageError, concerning
from tare_model.flags import Flags
from tare_model.settings import HTTP_SETTINGS
from tare_model.sizing import RATE
from tare_model.workload import ServiceLoad


def list_http_flags(flags: Flags) -> list[str]:
    return [setting.flag for setting in HTTP_SETTINGS if getattr(flags, setting.name) not in (None, [])]


@concerning("port")
def choose_port(workload: Workload, flags: Flags) -> int:
    own = workload.compose.port if workload.compose else workload.port
    if not (port := flags.port or own):
        raise UsageError(f"{list_http_flags(flags)[0]} needs --port, the one that the server listens on")
    if port >= 1 << 16:
        raise UsageError(f"--port must be from 1 to 65535, and is {port}")
    if workload.compose and port != own:
        raise UsageError(
            f"with --compose, the load goes to the first port of the file's `ports`, which is {own or 'none'} inside"
        )
    return port


def put_under_load(workload: Workload, flags: Flags) -> Workload:
    if not (given := list_http_flags(flags)):
        return workload
    if workload.containers or flags.metric or (workload.service and workload.service.load):
        raise UsageError(
            f"{given[0]} is for Tare's own load, which cannot join --metric, another load or an application"
        )
    sweeps = read_sweeps(flags.sweep)
    numbers = {"rate": flags.rate or "", "connections": flags.connections or ""}
    if both := [name for name, value in numbers.items() if value and name in sweeps]:
        raise UsageError(f"--sweep {both[0]} takes the place of --{both[0]}, so leave one out")
    if flags.find == RATE:
        if flags.rate:
            raise UsageError("--find rate chooses the rate, so leave out --rate")
        numbers["rate"] = ANY_RATE
    load = HttpLoad(
        path=flags.http or "/",
        method=flags.http_method or "",
        headers=flags.header,
        body=flags.body or "",
        seconds=flags.duration,
        **{name: f"{{{name}}}" if name in sweeps else value for name, value in numbers.items()},
    )
    service = replace(workload.service or ServiceLoad(load=""), is_http=True, takes_rate=flags.find == RATE)
    return replace(
        workload, http=load, service=service, port=choose_port(workload, flags), metrics=METRICS, patterns=Patterns()
    )
