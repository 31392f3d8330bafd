"""Why a case or benchmark cannot run on a machine. `doctor`, `--dry-run` and the run all ask here."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from tare_model.benchmark import Benchmark
from tare_model.case import Case
from tare_model.compose import find_unmet_need
from tare_model.engine import GUEST_MEMORY_PERCENT, Engine, Kind
from tare_model.entries import Sample
from tare_model.gpus import Gpus, GpuUse
from tare_model.machine import Machine
from tare_model.neighbour import Neighbour, NeighbourLoad
from tare_model.platform import Platform
from tare_model.request import Request
from tare_model.requirement import Need, Requirement
from tare_model.settings import SETTINGS_BY_NAME

NAMESPACES_REMEDY = "Run as root outside any container, or allow unprivileged user namespaces."
CGROUPS_REMEDY = "Cgroups need root, systemd and cgroup v2. Tare's guests have them, so GUEST+ENGINE works anywhere."
NESTING_REMEDY = "It needs nested virtualization, which seldom works on a machine that is itself virtual."
INSTALL_REMEDY = "Flash the image of its study, or on NixOS add it to services.tare."


class Severity(IntEnum):
    # The machine cannot do it.
    BLOCKED = 1
    # It needs something that only the user can name.
    UNNAMED = 2
    # It may work, and the run tries it.
    UNTRIED = 3


@dataclass(frozen=True)
class Obstacle:
    cause: str
    remedy: str
    severity: Severity = Severity.BLOCKED

    @property
    def skips(self) -> bool:
        return self.severity != Severity.UNTRIED


NEEDS_ROOT = Obstacle("it needs root", "Run Tare with sudo.")
NO_GPU = Obstacle("this machine has no GPU with a loaded driver", "Measure it without gpus=all.")


def case_obstacle(case: Case, engines: Mapping[str, Engine], machine: Machine, request: Request) -> Obstacle | None:
    """Return the gravest reason that the case may not run, or None if there is none."""
    obstacles = list(find_case_obstacles(case, engines, machine, request))
    return min(obstacles, key=lambda obstacle: obstacle.severity) if obstacles else None


def is_worth_fetching(platform: Platform, engines: Mapping[str, Engine], machine: Machine) -> bool:
    """Return whether a run's manifest holds the platform's engines.

    Only obstacles that last count here, because a resumed run must get the same manifest.
    """
    stack = platform.stack(engines)
    if any(engine.needs(Need.IMPOSSIBLE) or not engine.installed for engine in stack):
        return False
    return not stack or machine.capabilities.is_root or not stack[0].needs(Need.ROOT)


def find_case_obstacles(
    case: Case, engines: Mapping[str, Engine], machine: Machine, request: Request
) -> Iterator[Obstacle]:
    platform = case.platform
    if (platform.layers or request.workload) and (problem := machine.capabilities.namespace_problem):
        yield Obstacle(f"namespaces cannot be made here: {problem}", NAMESPACES_REMEDY)
    if unknown := [name for name in platform.launched_names(engines) if name not in engines]:
        yield Obstacle(f"this installation has no {unknown[0]}", INSTALL_REMEDY)
        return
    stack = platform.stack(engines)
    if case.neighbour and (obstacle := neighbour_obstacle(Neighbour.parse(case.neighbour), stack, machine, request)):
        yield obstacle
    if not stack:
        return
    yield from filter(None, [folders_obstacle(stack, request), gpus_obstacle(stack, machine.capabilities.gpus)])
    for engine in stack:
        # Inside a guest, Tare is root and the kernel is its own. Only the outermost engine meets the machine.
        requirements = [each for each in engine.requirements if engine is stack[0] or each.need == Need.IMPOSSIBLE]
        yield from filter(None, (check_requirement(each, engine, machine, request) for each in requirements))
    yield from filter(None, [nesting_obstacle(stack, machine, request)])
    for engine in stack:
        if not engine.installed:
            remedy = engine.remedy if engine.needs(Need.DOWNLOAD) else INSTALL_REMEDY
            yield Obstacle(f"this installation has no {engine.name}", remedy)
    if request.workload and request.workload.compose and not stack[-1].is_virtual_machine:
        cgroup_problem = machine.capabilities.cgroup_problem if len(stack) == 1 else ""
        if unmet := find_unmet_need(request.workload.compose, stack[-1], cgroup_problem):
            yield Obstacle(*unmet)
    if request.machines.baseline and not stack[0].can_borrow_native:
        yield Obstacle(
            "--baseline is only for platforms that cannot take turns with native", "Measure it in a run without it."
        )


def list_boot_tests(stack: list[Engine]) -> dict[str, list[Engine]]:
    """Return the guests that each boot test of a platform starts, by the test's name and in the order of trying."""
    names = [[each.name for each in engine.requirements if each.need == Need.BOOT_TEST] for engine in stack[:2]]
    tests = dict.fromkeys(names[0], stack[:1])
    # A machine may run a guest well, and yet hang with another inside it.
    return tests | {f"{name}+{name}": stack[:2] for name in tests if names[1:] and name in names[1]}


def nesting_obstacle(stack: list[Engine], machine: Machine, request: Request) -> Obstacle | None:
    is_nested = [engine.kind == Kind.GUEST and not engine.emulated for engine in stack[:2]] == [True, True]
    if is_nested and (problem := machine.capabilities.nesting_problem):
        return Obstacle(problem, "On x86, load the module again with nested=1 while no guest runs.")
    if not (name := next((name for name, guests in list_boot_tests(stack).items() if guests[1:]), "")):
        return None
    return check_requirement(Requirement(Need.BOOT_TEST, name, remedy=NESTING_REMEDY), stack[0], machine, request)


def folders_obstacle(stack: list[Engine], request: Request) -> Obstacle | None:
    """Return why a platform cannot have the folders of --from-machine or of --bind."""
    if not (stack and (workload := request.workload)):
        return None
    if workload.machine_folders and any(engine.read_only_volume is None for engine in stack):
        return Obstacle("it cannot mount this machine's programs", "Give it an --image, or packages by --with.")
    if workload.binds and not (stack[-1].volume or stack[-1].keeps_writes or stack[-1].is_virtual_machine):
        return Obstacle("it cannot be given a bind mount", "Use --mount.")
    return None


def gpus_obstacle(stack: list[Engine], gpus: Gpus | None) -> Obstacle | None:
    if any(engine.has_gpus for engine in stack[1:]):
        return Obstacle("only the outermost engine can be given the GPUs", "Take gpus=all from the inner one.")
    if not (gpus and stack[0].has_gpus):
        return None
    if stack[0].is_virtual_machine:
        remedy = "Turn the IOMMU on, and bind one that nothing uses: driverctl set-override ADDRESS vfio-pci."
        return None if gpus.passable else Obstacle("no GPU is bound to vfio-pci", remedy)
    return None if gpus.devices else NO_GPU


def cuda_obstacle(gpus: Gpus) -> Obstacle | None:
    if "/dev/nvidiactl" not in gpus.devices:
        return Obstacle("this machine has no NVIDIA GPU with a loaded driver", "")
    if "/dev/nvidia-uvm" not in gpus.devices:
        return Obstacle("there is no /dev/nvidia-uvm", "Run `nvidia-modprobe -u -c 0`, which makes it.")
    if not gpus.libraries:
        return Obstacle("the driver's libcuda.so.1 is not installed", "Install it. No CUDA toolkit is needed.")
    return None


def gpu_use_obstacle(stack: list[Engine], benchmark: Benchmark, request: Request) -> Obstacle | None:
    """Drawing in software must never be compared with drawing on a GPU."""
    if not (stack and benchmark.gpu):
        return None
    if benchmark.gpu == GpuUse.OPENGL and not request.gives_gpus:
        borrowed = request.machines.baseline.entries if request.machines.baseline else []
        if any(isinstance(entry, Sample) and entry.details.get("drawn") == "on a GPU" for entry in borrowed):
            return Obstacle("the baseline drew on a GPU", "Measure native in a run without gpus=all.")
        return None
    if stack[0].is_virtual_machine:
        return Obstacle("it uses a GPU, and Tare has no GPU driver in a virtual machine", "")
    if not stack[0].has_gpus:
        return Obstacle("it uses a GPU, and this platform is given none", "Add gpus=all, if its engine takes that.")
    return None


def check_requirement(requirement: Requirement, engine: Engine, machine: Machine, request: Request) -> Obstacle | None:
    capabilities, name = machine.capabilities, requirement.name
    remedy = requirement.remedy or engine.remedy
    match requirement.need:
        case Need.ROOT if not capabilities.is_root:
            return NEEDS_ROOT
        case Need.IMPOSSIBLE:
            return Obstacle(requirement.cause, remedy)
        case Need.DEVICE if name in capabilities.device_problems:
            return Obstacle(capabilities.device_problems[name], remedy)
        case Need.MODULE if name in capabilities.missing_modules:
            return Obstacle(f"the kernel lacks the module {name}", remedy, Severity.UNTRIED)
        case Need.CGROUPS if capabilities.cgroup_problem:
            settings = [
                f"{key}={value}"
                for key, value in engine.settings.items()
                if requirement in engine.effects[key].requires
            ]
            subject = next(iter(settings), "it")
            return Obstacle(f"{subject} needs a cgroup, and {capabilities.cgroup_problem}", CGROUPS_REMEDY)
        case Need.PROGRAM if name in capabilities.missing_programs:
            return Obstacle(f"there is no {name} on the PATH", f"Install it, or measure Tare's own as `{name}`.")
        case Need.SETTING if not (name in SETTINGS_BY_NAME and SETTINGS_BY_NAME[name].value_in(request)):
            return Obstacle(requirement.cause or f"it needs --{name.replace('_', '-')}", remedy, Severity.UNNAMED)
        case Need.BOOT_TEST if name not in capabilities.boot_tests:
            return Obstacle("only a boot shows whether it works", "The first run boots a test guest.", Severity.UNTRIED)
        case Need.BOOT_TEST if capabilities.boot_tests[name]:
            return Obstacle(capabilities.boot_tests[name], remedy)
        case Need.HYPERVISOR:
            return own_boot_obstacle(requirement, remedy, machine, request)
    return None


def own_boot_obstacle(requirement: Requirement, remedy: str, machine: Machine, request: Request) -> Obstacle | None:
    if machine.capabilities.hypervisor != requirement.name:
        return Obstacle(requirement.cause or f"this machine is not booted under {requirement.name}", remedy)
    if not request.machines.baseline:
        return Obstacle("it cannot run in the same boot as native", remedy, Severity.UNNAMED)
    if machine.id and request.machines.baseline.machine.id != machine.id:
        return Obstacle(
            f"{request.machines.baseline.folder} was measured on another machine or system",
            "Measure native on this one, booted without the hypervisor.",
        )
    return None


def has_own_weight(stack: list[Engine], request: Request) -> bool:
    services = request.workload.compose if request.workload else []
    settings = [*(engine.settings for engine in stack), *(service.limits for service in services)]
    return any(re.search(r"--cpu-shares|(^|\s)-c[\s=\d]", each.get("options", "")) for each in settings if stack)


def neighbour_obstacle(
    neighbour: Neighbour, stack: list[Engine], machine: Machine, request: Request
) -> Obstacle | None:
    # What the user names, and the boot of the machine, exist only once.
    if any(engine.needs(Need.SETTING) or engine.needs_own_boot or engine.on_machine for engine in stack):
        return Obstacle("Tare cannot start a second one for the neighbour", "Measure it without --neighbour.")
    if any(engine.is_virtual_machine and engine.has_gpus for engine in stack):
        return Obstacle("a GPU cannot be passed to the neighbour's guest too", "Measure it without --neighbour.")
    if has_own_weight(stack, request):
        return Obstacle(
            "its CPU shares would not count against a neighbour, which is in another sandbox",
            "Leave them out, and give the neighbour less than 100, as with --neighbour-limits weight=25.",
        )
    if (limits := neighbour.list_cgroup_limits(stack)) and (problem := machine.capabilities.cgroup_problem):
        remedy = "Cgroups need root, systemd and cgroup v2. A neighbour's cpuset works without them."
        return Obstacle(f"the neighbour's {limits[0]} needs a cgroup, and {problem}", remedy)
    own = request.neighbours.get(neighbour.kind)
    if own and (obstacle := folders_obstacle(stack, replace(request, workloads={"": own}))):
        return obstacle
    if not (neighbour_mib := NeighbourLoad.for_machine(neighbour.kind, machine).guest_mib(stack, neighbour.memory_mib)):
        return None
    total_mib = machine.capabilities.memory_mib
    if (request.engine_options.guest_memory or total_mib * GUEST_MEMORY_PERCENT / 100) > total_mib - neighbour_mib:
        return Obstacle(
            f"its guest and the neighbour's, of {neighbour_mib} MiB, do not both fit in memory",
            f"Give --guest-memory less than {max(total_mib - neighbour_mib, 0)}.",
        )
    return None


def benchmark_obstacle(benchmark: Benchmark, machine: Machine) -> Obstacle | None:
    """Return why the benchmark can run on no platform of this machine."""
    problem = machine.capabilities.namespace_problem
    if benchmark.disk and not machine.scratch_is_disk:
        cause = f"the scratch folder is on {machine.scratch_filesystem}, which is not a disk"
        return Obstacle(cause, "Give --scratch a folder on a disk.")
    if benchmark.needs_root and not machine.capabilities.is_root:
        return NEEDS_ROOT
    if benchmark.gpu == GpuUse.CUDA and (gpus := machine.capabilities.gpus) and (obstacle := cuda_obstacle(gpus)):
        return obstacle
    if benchmark.instances and problem:
        return Obstacle(f"it counts the processes of a namespace: {problem}", NAMESPACES_REMEDY)
    if benchmark.peer and problem:
        return Obstacle(f"its peer needs a network namespace: {problem}", NAMESPACES_REMEDY)
    if benchmark.application and problem:
        return Obstacle(f"its processes need a network namespace: {problem}", NAMESPACES_REMEDY)
    return None


def network_obstacle(stack: list[Engine], benchmark: Benchmark, request: Request) -> Obstacle | None:
    if not benchmark.peer:
        return None
    if request.machines.peer and any(engine.publishes or engine.on_machine for engine in stack):
        return Obstacle("it cannot use the link to --peer", "Measure it without --peer.")
    if benchmark.port and request.machines.peer:
        return Obstacle("the second machine cannot connect to a server inside a sandbox", "Measure it without --peer.")
    if benchmark.port and any(
        engine.on_machine and not engine.options_to_publish([benchmark.port]) for engine in stack
    ):
        return Obstacle("its server would listen on every network of this machine", "Measure it with network=bridge.")
    if benchmark.port and any(effect.publish is None for engine in stack for effect in engine.effects.values()):
        return Obstacle("nothing can connect to a server on that network", "Choose another network.")
    if not (benchmark.published or benchmark.port) and any(engine.publishes for engine in stack):
        return Obstacle("its traffic would not come through the published port", "Measure it with network=bridge.")
    return None


def instances_obstacle(stack: list[Engine], benchmark: Benchmark) -> Obstacle | None:
    if not (benchmark.instances and stack):
        return None
    if stack[-1].kind != Kind.CONTAINER or stack[-1].on_machine:
        return Obstacle("it counts many instances, and only Tare's own container engines start those", "")
    if stack[-1].publishes:
        return Obstacle("only one instance can publish the port", "Measure it with network=bridge.")
    return None


def pair_obstacle(platform: Platform, stack: list[Engine], benchmark: Benchmark, request: Request) -> Obstacle | None:
    """Return why a platform and a benchmark that can each run cannot run together."""
    kinds = {engine.kind for engine in stack}
    if benchmark.peer and Kind.MANAGED in kinds and not request.machines.peer:
        return Obstacle("a peer inside the VM would not be across its boundary", "Name a second machine with --peer.")
    if benchmark.peer and request.machines.peer and Kind.CLUSTER in kinds:
        return Obstacle("a pod cannot reach the link to the peer", "Measure it without --peer.")
    if benchmark.outside and Kind.MANAGED in kinds and len(platform.layers) == 1:
        return Obstacle("Tare does not start this VM, so it cannot time that", "")
    if obstacle := network_obstacle(stack, benchmark, request) or instances_obstacle(stack, benchmark):
        return obstacle
    if obstacle := gpu_use_obstacle(stack, benchmark, request):
        return obstacle
    if benchmark.image_files is not None and Kind.CLUSTER in kinds:
        return Obstacle("a pod gets the image's files as copies in its own layer", "Use a container engine.")
    has_containers = bool(request.workload and request.workload.compose)
    if not (benchmark.is_users_command or has_containers) and any(each.settings.get("tty") == "on" for each in stack):
        return Obstacle("only your own command or containers can have a terminal", "Measure it without tty=on.")
    is_started_apart = benchmark.outside or benchmark.application or has_containers
    if is_started_apart and (names := [key for each in stack for key, effect in each.effects.items() if effect.inside]):
        return Obstacle(f"{names[0]} does not reach the containers that it starts", "Measure it without that setting.")
    if not benchmark.application:
        return (
            None if benchmark.has_split(platform.container_split) else Obstacle("only an application can be split", "")
        )
    if not benchmark.has_split(platform.container_split):
        return Obstacle("it has no such split", f"It has {', '.join(benchmark.application.splits)}.")
    if benchmark.application.devices and any(engine.device is None for engine in stack):
        return Obstacle("devices cannot be passed to it", "Use a container engine that takes them.")
    containers = [engine for engine in stack if not engine.is_virtual_machine]
    if benchmark.application.shares and any(engine.volume is None or engine.on_machine for engine in containers):
        folders = " and ".join(benchmark.application.shares)
        return Obstacle(f"it cannot be given the run's own {folders}", "Use one of Tare's container engines.")
    return None
