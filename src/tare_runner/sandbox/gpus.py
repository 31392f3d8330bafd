"""Lends the machine's GPUs to a launch, so that native and the containers have the same devices and libraries.

They are described once, as the Container Device Interface (CDI) has it. An engine that reads CDI gets that file, and
any other gets the same devices and mounts as options.
"""

import json
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from tare_model.commands import Command, expand, fill
from tare_model.engine import Engine
from tare_model.gpus import ALL, Gpus
from tare_model.manifest import Manifest

CDI_KIND = "tare.local/gpu"
WRITE_FILE = 'mkdir -p "$0" && printf %s "$1" >"$0/tare.json"'


@dataclass(frozen=True)
class GpuLoan:
    gpus: Gpus
    manifest: Manifest

    @property
    def mount_driver(self) -> Command:
        """The start of a command line that keeps the driver's libraries within reach of the sandbox."""
        return [self.manifest.gpu.mount_driver, self.manifest.gpu.place, *self.gpus.libraries, "--"]

    @property
    def mounts(self) -> dict[str, str]:
        """By where a container finds a library, where the sandbox has it."""
        tools, workload = self.manifest.gpu, self.manifest.workload_images
        # With --from-machine, it has the machine's libraries already, and nothing can be added to their folder.
        if workload and any(map(PurePosixPath(tools.in_containers).is_relative_to, workload.machine_folders)):
            return {}
        names = (PurePosixPath(path).name for path in self.gpus.libraries)
        return {f"{tools.in_containers}/{name}": f"{tools.place}/{name}" for name in names}

    def describe(self) -> dict[str, Any]:
        """Podman 4.3 reads no later version than this."""
        mounts = [
            {"hostPath": source, "containerPath": target, "options": ["ro", "nosuid", "nodev", "bind"]}
            for target, source in self.mounts.items()
        ]
        edits = {"deviceNodes": [{"path": path} for path in self.gpus.devices], "mounts": mounts}
        return {"cdiVersion": "0.5.0", "kind": CDI_KIND, "devices": [{"name": ALL, "containerEdits": edits}]}

    def list_options(self, engine: Engine) -> Command:
        if engine.cdi:
            return fill([engine.device or ""], {"path": f"{CDI_KIND}={ALL}"})
        devices = [fill([engine.device or ""], {"path": path}) for path in self.gpus.devices]
        volumes = [
            fill([engine.read_only_volume or ""], {"source": source, "target": target})
            for target, source in self.mounts.items()
        ]
        return [option for (option,) in devices + volumes]

    def list_steps(self, engine: Engine) -> list[Command]:
        """Return what must run where the engine's commands work, before it starts a container."""
        return [["sh", "-c", WRITE_FILE, engine.cdi, json.dumps(self.describe())]] if engine.cdi else []

    def lend_to(self, engine: Engine) -> Engine:
        if engine.is_virtual_machine:
            passed = " ".join(self.gpus.passable)
            return replace(engine, run=[word.replace("$passed_gpus", passed) for word in engine.run_command])
        # The user's own engine has the machine's own CDI devices.
        if engine.on_machine:
            return engine
        return replace(engine, run=expand(engine.run, "$devices", [*self.list_options(engine), "$devices"]))

    def lend(self, stack: list[Engine]) -> list[Engine]:
        """Only the outermost engine meets the machine. For the user's workload, native has one too."""
        if stack and (stack[0].has_gpus or stack[0].name == self.manifest.root_engine):
            return [self.lend_to(stack[0]), *stack[1:]]
        return stack
