"""Mounts the folders of --bind and of --from-machine in a platform."""

from tare_model.commands import Command, fill
from tare_model.engine import Engine
from tare_model.workload import WorkloadImages


def mount_machine(workload: WorkloadImages | None) -> Command:
    """Return the start of a command line that keeps the machine's folders within reach of the sandbox."""
    if not (workload and workload.machine_folders):
        return []
    return [workload.mount_machine, workload.machine_place, *workload.machine_folders, "--"]


def renew_binds(workload: WorkloadImages | None, engine: Engine) -> list[Command]:
    """Return the steps that give a launch fresh copies. A root that is a plain folder has them already."""
    if not (workload and workload.binds and engine.enters_image) or engine.keeps_writes:
        return []
    return [[workload.program, "binds", "$state/binds", *workload.binds]]


def list_machine_options(workload: WorkloadImages, option: str) -> Command:
    places = enumerate(workload.machine_folders)
    return [fill([option], {"source": f"{workload.machine_place}/{n}", "target": folder})[0] for n, folder in places]


def list_volume_options(workload: WorkloadImages | None, engine: Engine) -> Command:
    if not (workload and engine.volume and engine.enters_image):
        return []
    root = "$state/root" if engine.keeps_writes else "$state/binds/root"
    binds = [fill([engine.volume], {"source": root + folder, "target": folder})[0] for folder in workload.binds]
    return [*list_machine_options(workload, engine.read_only_volume or ""), *binds]
