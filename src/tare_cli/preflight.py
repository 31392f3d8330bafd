"""What can be refused from the catalog alone, before anything is fetched."""

import os
from pathlib import Path

from tare_cli.catalog import Catalog
from tare_runner import machine, needs
from tare_model.errors import TareError
from tare_runner.manifest import Benchmark, Manifest, with_parameters
from tare_runner.obstacles import NOT_DISKS
from tare_runner.plan import Request, layers


def benchmarks(catalog: Catalog, request: Request) -> list[Benchmark]:
    tuned = with_parameters(catalog.benchmarks[request.host], request.scale, request.parameters)
    commandless: dict[str, object] = {"prepare": [], "command": [], "peer": None}
    return [Benchmark.at(name, tuned[name] | commandless, request.scale) for name in request.benchmarks]


def guest_memory(catalog: Catalog, request: Request) -> dict[str, int]:
    """By platform, for its innermost guest. Each takes three quarters of the machine outside it."""
    started = {name for name, engine in catalog.engines.items() if engine["guest"] and not engine["managed"]}
    depths = {one: sum(name in started for name in layers(one)) for one in request.platforms}
    # Dom0 sees only its own share.
    bare = request.baseline if catalog.machine.under_xen else None
    whole = bare["machine"]["memory_gib"] * 1024 if bare else catalog.machine.memory_mib
    outermost = request.guest_memory or whole * 0.75
    return {platform: int(outermost * 0.75 ** (depth - 1)) for platform, depth in depths.items() if depth}


def describe_needs(catalog: Catalog, request: Request) -> str:
    chosen = benchmarks(catalog, request)
    disk, memory = (max(map(need, chosen)) for need in (needs.disk_mib, needs.memory_mib))
    return f"the most that one benchmark needs: {disk} MiB of scratch space, {memory} MiB of memory"


def require_installed(request: Request) -> None:
    if "TARE_MANIFEST" in os.environ:
        installed = Manifest.read(os.environ["TARE_MANIFEST"]).data["benchmarks"]
        if absent := [name for name in request.benchmarks if name not in installed]:
            raise TareError(
                f"this installation lacks the large benchmarks {', '.join(absent)}. Flash the image for their study, "
                f"`image-{request.host}.for.STUDY`, or on NixOS add them to services.tare.benchmarks."
            )


def require_room(catalog: Catalog, request: Request, scratch: Path) -> None:
    chosen = benchmarks(catalog, request)
    if machine.mount_of(scratch)[0] not in NOT_DISKS:
        needs.require_disk(chosen, request.scale, scratch)
    needs.require_memory(chosen, request.scale, guest_memory(catalog, request), here=not request.baseline)
