"""Gets the manifest of a request: from Nix, or from an installation that came with everything built."""

import functools
import json
import os
import resource
from collections.abc import Sequence

from tare_cli.backend import nix
from tare_cli.sudo.helper import as_root
from tare_model.manifest import Manifest
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.workload import PinnedWorkload

# The file is in the store, so it never changes.
read_manifest = functools.cache(Manifest.read)


def installed_manifest() -> Manifest | None:
    """Return all that a host image or the NixOS module holds, or None if Nix builds what each run needs."""
    return read_manifest(os.environ["TARE_MANIFEST"]) if "TARE_MANIFEST" in os.environ else None


def has_realtime_limit() -> bool:
    """Raise the limit on real-time priority, and return whether that worked. Root in a container may not."""
    try:
        resource.setrlimit(resource.RLIMIT_RTPRIO, (99, 99))
    except (ValueError, OSError):
        return False
    return True


def describe_for_nix(workload: PinnedWorkload) -> dict[str, object]:
    """Return what instruments/workloads takes. It has no command, pattern or file, so a new one needs no build."""
    service = workload.service
    return {
        "name": workload.name,
        "hasImage": bool(workload.image or workload.machine_folders),
        "hasShell": bool(workload.command or workload.parts),
        "port": workload.definition.port,
        "service": service
        and {
            "warmUp": service.warm_up,
            "pins": service.pins,
            "isHttp": service.is_http,
            "takesRate": service.takes_rate,
        },
        "parts": [{"name": part.name, "ready": part.ready} for part in workload.parts],
        "compose": sorted({container.image for container in workload.compose}),
        "devices": workload.devices,
        "readyWithin": workload.ready_within,
        "nixPaths": workload.nix_paths,
        "pins": workload.pins,
        "snapshot": workload.snapshot,
    }


def manifest_argument(
    request: Request, platforms: Sequence[Platform], realtime_limit: bool | None = None
) -> dict[str, object]:
    """Return what nix/lib/manifest.nix takes. The real-time limit is this machine's unless it is given."""
    return {
        "host": request.host,
        "benchmarks": sorted(request.benchmarks),
        "platforms": [platform.without_names(request.variation.named_platforms) for platform in platforms],
        "era": request.era,
        "workload": request.workload and describe_for_nix(request.workload),
        "neighbours": {kind: describe_for_nix(own) | {"name": "neighbour"} for kind, own in request.neighbours.items()},
        "counts": bool(request.explain),
        "realtimeLimit": as_root(has_realtime_limit) if realtime_limit is None else realtime_limit,
    }


def build_manifest(request: Request, platforms: Sequence[Platform]) -> Manifest:
    if installed := installed_manifest():
        return installed
    return Manifest.read(nix.build("lab.hosts.${given.host}.manifest given", manifest_argument(request, platforms)))


def evaluate_manifest(request: Request, platforms: Sequence[Platform]) -> Manifest:
    """Return what `build_manifest` would, with nothing fetched or built."""
    if installed := installed_manifest():
        return installed
    text = nix.evaluate("(lab.hosts.${given.host}.manifest given).text", manifest_argument(request, platforms))
    return Manifest.from_json(json.loads(text))
