"""Takes an application through its steps, and prints the log that tare_runner.application_log reads.

Usage: supervisor GROUP-PROGRAM CLOSURE SPEC SPLIT LAUNCHER. It runs beside the engine, and LAUNCHER is a JSON object
with the engine's commands `run` and `create`. With no engine it is empty.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from caches import evict_application
from containers import Containers, Failed
from environment import environment


class Application:
    def __init__(
        self, spec: dict[str, Any], split: str, engine: dict[str, list[str]], group: str, closure: Path
    ) -> None:
        self.spec, self.engine, self.group, self.closure = spec, engine, group, closure
        self.parts = {part["name"]: part for part in spec["parts"]}
        self.groups: list[list[str]] = spec["splits"][split]
        self.containers = Containers()

    def evict(self) -> None:
        self.containers.note("evicted", str(evict_application(self.closure, bool(self.engine))))

    def start(self, phase: str) -> None:
        """Containers first, and then their processes: the engine's time stays apart, and all addresses are known."""
        self.containers.note("launch", phase, str(len(self.groups)))
        command = [*self.engine.get("run", []), self.group]
        commands = [command] * len(self.groups)
        if create := self.engine.get("create"):
            names = self.containers.create([*create, self.group], len(self.groups))
            self.containers.note("created", phase)
            commands = [[word.replace("$instance", name) for word in command] for name in names]
        places = self.containers.launch(commands)
        self.containers.note("go", phase)
        for number in range(len(self.groups)):
            for name, value in (environment(self.groups, places, number) | self.spec["environment"]).items():
                self.containers.tell(number, "env", f"{name}={value}")
            self.containers.tell(number, "cd", "/scratch/work")
            if self.spec["together"]:
                self.containers.tell(number, "together")
        self.run(list(self.parts))

    def run(self, names: list[str]) -> None:
        for number, group in enumerate(self.groups):
            for name in (name for name in group if name in names):
                self.containers.tell(number, "start", name, self.parts[name]["ready"], *self.parts[name]["command"])
        self.containers.until_ready(names, float(self.spec["ready_within"]))

    def hear(self, name: str, text: str, times: int) -> None:
        for _ in range(times):
            self.containers.until("out", name, text, float(self.spec["ready_within"]))

    def signal(self) -> None:
        for number in range(len(self.groups)):
            self.containers.tell(number, "signal")

    def watch(self, seconds: str) -> None:
        self.containers.note("watch", "begin")
        self.containers.until_time(time.monotonic() + float(seconds))
        self.containers.note("watch", "end")

    def restart(self, module: str) -> None:
        names = [name for name, part in self.parts.items() if part.get("module", name) == module]
        self.containers.note("kill", module)
        for number, group in enumerate(self.groups):
            for name in (name for name in group if name in names):
                self.containers.tell(number, "kill", name)
        self.run(names)

    def finish(self, name: str) -> None:
        """Waits for a part to end by itself. The runner's own limit applies."""
        self.containers.until("exit", name, "", None)

    def stop(self) -> None:
        self.containers.stop()


def main() -> int:
    group, closure, text, split, launcher = sys.argv[1:]
    spec = json.loads(text)
    application = Application(spec, split, json.loads(launcher), group, Path(closure))
    containers = application.containers
    containers.may_end = {step[1] for step in spec["steps"] if step[0] == "finish"}
    for part in spec["parts"]:
        containers.note("part", part["name"], part.get("module", part["name"]))
    try:
        for step, *arguments in spec["steps"]:
            getattr(application, step)(*arguments)
        containers.stop()
    except Failed as error:
        containers.abandon()
        print(*containers.log, f"failed: {error}", sep="\n")
        return 1
    containers.note("end", "-")
    print(*containers.log, sep="\n")
    return 0


sys.exit(main())
