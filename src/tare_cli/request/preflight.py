"""Refuses a run that this machine has no room or no tools for, before anything is fetched."""

from pathlib import Path

from tare_cli.backend.manifests import installed_manifest
from tare_cli.request.target import Target
from tare_model.errors import TareError, concerning
from tare_model.plan import guest_memory_mib
from tare_model.request import Request
from tare_runner.machine.resources import require_disk, require_memory


def require_installed(request: Request) -> None:
    if not (installation := installed_manifest()):
        return
    if absent := [name for name in request.benchmarks if name not in installation.benchmarks]:
        raise TareError(
            f"this installation lacks the large benchmarks {', '.join(absent)}. Flash the image for their study, "
            f"`image-{request.host}.for.STUDY`, or on NixOS add them to services.tare.benchmarks."
        )


@concerning("reference")
def require_reference(target: Target, request: Request) -> None:
    for case in (case for case in request.cases if case.is_reference and request.variation.reference):
        if (obstacle := target.find_obstacle(case, request)) and obstacle.skips:
            raise TareError(f"the reference {case.name} cannot run: {obstacle.cause}. {obstacle.remedy}")


def require_room(target: Target, request: Request, scratch: Path) -> None:
    benchmarks = request.scale_benchmarks(target.catalog.benchmarks[request.host])
    # Anywhere else, the benchmarks that need a disk are skipped.
    if target.machine.scratch_is_disk:
        require_disk(benchmarks, request.scale, scratch)
    guests = guest_memory_mib(request, target.catalog.engines, target.machine)
    require_memory(benchmarks, request.scale, guests, here=not request.machines.baseline)
