"""What is known not to run here before trying, each with its reason and remedy."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass

from tare_runner.errors import TareError
from tare_runner.lab import Lab, Privilege
from tare_runner.machine import mount_of
from tare_runner.manifest import Benchmark, fill
from tare_runner.plan import Request, layers
from tare_runner.probes import probe

NOT_DISKS = ("tmpfs", "ramfs", "rootfs", "devtmpfs", "9p", "virtiofs")
NAMESPACES = "Run as root outside any container, or allow unprivileged user namespaces."


@dataclass(frozen=True)
class Obstacle:
    cause: str
    remedy: str


NEEDS_ROOT = Obstacle("it needs root", "Run Tare with sudo.")


def of_platform(lab: Lab, platform: str, say: Callable[[str], None]) -> Obstacle | None:
    if layers(platform) and not lab.isolated:
        return Obstacle(f"namespaces cannot be made here: {lab.obstacle}", NAMESPACES)
    if not (stack := layers(platform)):
        return None
    absent = [name for name in stack if name not in lab.manifest.data["engines"]]
    # Inside a guest, Tare is root. A run without root does not even fetch what needs it.
    if lab.privilege != Privilege.ROOT and (absent or lab.manifest.engine(stack[0]).needs_root):
        return NEEDS_ROOT
    if absent:
        return Obstacle(f"this installation has no {absent[0]}", "On NixOS, add it to services.tare.engines.")
    outermost = lab.manifest.engine(stack[0])
    if outermost.probe and (cause := probe(lab, outermost, say)):
        return Obstacle(cause, outermost.remedy)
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


def megabytes(lab: Lab, benchmark: Benchmark) -> int:
    """The scratch space that a benchmark needs."""
    return int(fill([str(benchmark.parameters.get("megabytes", 0))], lab.values)[0]) if benchmark.disk else 0


def require_space(lab: Lab, request: Request) -> None:
    free = shutil.disk_usage(lab.workspace.path).free >> 20
    for benchmark in (lab.manifest.benchmark(name, request.scale) for name in request.benchmarks):
        if benchmark.disk and not of_benchmark(lab, benchmark):
            needed = megabytes(lab, benchmark)
            if needed > free:
                raise TareError(
                    f"{benchmark.name} needs {needed} MiB at {request.scale} scale, and {lab.workspace.path.parent} "
                    f"has {free} MiB free. Free some space, or choose another folder with --scratch."
                )
