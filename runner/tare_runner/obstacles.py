"""What is known not to run here before trying, each with its reason and remedy."""

import shutil
from dataclasses import dataclass

from tare_runner.errors import TareError
from tare_runner.lab import Lab, Privilege
from tare_runner.machine import mount_of
from tare_runner.manifest import Benchmark, fill
from tare_runner.plan import Request, layers

NOT_DISKS = ("tmpfs", "ramfs", "rootfs", "devtmpfs", "9p", "virtiofs")
NAMESPACES = "Run as root outside any container, or allow unprivileged user namespaces."


@dataclass(frozen=True)
class Obstacle:
    cause: str
    remedy: str


NEEDS_ROOT = Obstacle("it needs root", "Run Tare with sudo.")


def of_platform(lab: Lab, platform: str) -> Obstacle | None:
    if layers(platform) and not lab.isolated:
        return Obstacle(f"namespaces cannot be made here: {lab.obstacle}", NAMESPACES)
    for name in layers(platform):
        # An engine that needs root is left out of the manifest of a run that has none.
        fetched = name in lab.manifest.data["engines"]
        if lab.privilege != Privilege.ROOT and (not fetched or lab.manifest.engine(name).needs_root):
            return NEEDS_ROOT
    return None


def of_benchmark(lab: Lab, benchmark: Benchmark) -> Obstacle | None:
    filesystem = mount_of(lab.workspace.path)[0]
    if benchmark.disk and filesystem in NOT_DISKS:
        return Obstacle(
            f"the scratch folder is on {filesystem}, which is not a disk", "Give --scratch a folder on a disk."
        )
    if benchmark.peer is not None and not lab.isolated:
        return Obstacle(f"its peer needs a network namespace: {lab.obstacle}", NAMESPACES)
    return None


def require_space(lab: Lab, request: Request) -> None:
    free = shutil.disk_usage(lab.workspace.path).free >> 20
    for benchmark in (lab.manifest.benchmark(name, request.scale) for name in request.benchmarks):
        if benchmark.disk and not of_benchmark(lab, benchmark):
            needed = int(fill([str(benchmark.parameters.get("megabytes", 0))], lab.values)[0])
            if needed > free:
                raise TareError(
                    f"{benchmark.name} needs {needed} MiB at {request.scale} scale, and {lab.workspace.path.parent} "
                    f"has {free} MiB free. Free some space, or choose another folder with --scratch."
                )
