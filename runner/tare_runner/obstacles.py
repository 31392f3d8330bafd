"""What is known not to run here before trying, each with its reason and remedy."""

from collections.abc import Callable
from dataclasses import dataclass

from tare_runner.lab import Lab, Privilege
from tare_runner.machine import describe, is_dom0, is_root, mount_of
from tare_runner.manifest import Benchmark
from tare_runner.needs import require_disk
from tare_runner.plan import Request, has_split, layers
from tare_runner.probes import probe

NOT_DISKS = ("tmpfs", "ramfs", "rootfs", "devtmpfs", "9p", "virtiofs")
NAMESPACES = "Run as root outside any container, or allow unprivileged user namespaces."


@dataclass(frozen=True)
class Obstacle:
    cause: str
    remedy: str


NEEDS_ROOT = Obstacle("it needs root", "Run Tare with sudo.")


def of_boot(lab: Lab, request: Request, remedy: str) -> Obstacle | None:
    """For an engine that needs the machine to be booted for it."""
    if not is_dom0():
        return Obstacle("this machine is not booted under Xen", remedy)
    if not request.baseline:
        return Obstacle("it cannot run in the same boot as native", remedy)
    if request.baseline["machine"]["id"] != describe(lab.workspace.path)["id"]:
        return Obstacle(
            f"{request.baseline['folder']} was measured on another machine or system",
            "Measure native on this one, booted without Xen.",
        )
    return None


def of_platform(lab: Lab, platform: str, request: Request, say: Callable[[str], None]) -> Obstacle | None:
    stack = layers(platform)
    if (stack or request.workload) and not lab.isolated:
        return Obstacle(f"namespaces cannot be made here: {lab.obstacle}", NAMESPACES)
    if not stack:
        return None
    absent = [name for name in stack if name not in lab.manifest.data["engines"]]
    # Inside a guest, Tare is root. A run without root does not even fetch what needs it.
    if lab.privilege != Privilege.ROOT and (absent or lab.manifest.engine(stack[0]).needs_root):
        return NEEDS_ROOT
    if absent:
        return Obstacle(f"this installation has no {absent[0]}", "On NixOS, add it to services.tare.engines.")
    outermost = lab.manifest.engine(stack[0])
    if outermost.unsupported:
        return Obstacle(outermost.unsupported, outermost.remedy)
    if request.baseline and not (outermost.apart or outermost.managed):
        return Obstacle("it can take turns with native, which this run borrows", "Measure it without --baseline.")
    if outermost.apart and (obstacle := of_boot(lab, request, outermost.remedy)):
        return obstacle
    if outermost.managed and not request.vm:
        return Obstacle("no virtual machine was named", outermost.remedy)
    if outermost.cluster and not request.kubeconfig:
        return Obstacle("no cluster was named with --kubeconfig and --context", outermost.remedy)
    if outermost.needs_partition and not request.partition:
        return Obstacle("no block device was named for it", "Give --partition an empty one, which it overwrites.")
    if outermost.probe and (cause := probe(lab, outermost, say)):
        return Obstacle(cause, outermost.remedy)
    return None


def of_benchmark(lab: Lab, benchmark: Benchmark) -> Obstacle | None:
    filesystem = mount_of(lab.workspace.path)[0]
    if benchmark.disk and filesystem in NOT_DISKS:
        return Obstacle(
            f"the scratch folder is on {filesystem}, which is not a disk", "Give --scratch a folder on a disk."
        )
    if benchmark.needs_root and not is_root():
        return NEEDS_ROOT
    if benchmark.peer is not None and not lab.isolated:
        return Obstacle(f"its peer needs a network namespace: {lab.obstacle}", NAMESPACES)
    if benchmark.application and not lab.isolated:
        return Obstacle(f"its processes need a network namespace: {lab.obstacle}", NAMESPACES)
    return None


def of_pair(lab: Lab, platform: str, benchmark: Benchmark, request: Request) -> Obstacle | None:
    """For a platform and a benchmark that can each run."""
    engines = lab.manifest.stack(layers(platform))
    managed = any(engine.managed for engine in engines)
    if benchmark.peer is not None and managed and not request.peer:
        return Obstacle("a peer inside the VM would not be across its boundary", "Name a second machine with --peer.")
    if benchmark.peer is not None and request.peer and any(engine.cluster for engine in engines):
        return Obstacle("a pod cannot reach the link to the peer", "Measure it without --peer.")
    if benchmark.outside and managed and len(layers(platform)) == 1:
        return Obstacle("Tare does not start this VM, so it cannot time that", "")
    if not benchmark.application:
        return None if has_split(None, platform) else Obstacle("only an application can be split", "")
    if not has_split(benchmark.application, platform):
        return Obstacle("it has no such split", f"It has {', '.join(benchmark.application['splits'])}.")
    if benchmark.application["devices"] and any(engine.device is None for engine in engines):
        return Obstacle("devices cannot be passed to a guest or a pod", "Use Podman, Docker or nspawn.")
    return None


def require_space(lab: Lab, request: Request) -> None:
    """Once more, now that the size of the engines' images is known."""
    benchmarks = (lab.manifest.benchmark(name, request.scale) for name in request.benchmarks)
    outermost = {name for platform in request.platforms for name in layers(platform)[:1]}
    engines = [lab.manifest.engine(name) for name in outermost if name in lab.manifest.data["engines"]]
    images = lab.manifest.image_mib * len({engine.state for engine in engines if not engine.guest})
    require_disk(
        [one for one in benchmarks if not of_benchmark(lab, one)], request.scale, lab.workspace.path.parent, images
    )
