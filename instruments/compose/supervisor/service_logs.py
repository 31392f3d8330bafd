"""Under Docker and Podman a service's output goes to the log driver, so its last words must be asked for."""

import subprocess
from collections.abc import Callable
from typing import Any

from containers import Containers


class LoggedContainers(Containers):
    def __init__(self, plan: dict[str, Any]) -> None:
        super().__init__()
        names = {each["name"]: each["container"] for each in plan["services"] if plan["client"]}
        self.logs = {name: [*plan["client"], "logs", "--tail=1000", container] for name, container in names.items()}
        # The engine is asked only about a service that has failed, and takes a while to answer.
        self.before_asking: Callable[[], None] = lambda: None

    def said_by(self, name: str) -> str:
        if name not in self.logs or self.last_words.get(name):
            return super().said_by(name)
        self.before_asking()
        done = subprocess.run(self.logs[name], stdin=subprocess.DEVNULL, capture_output=True, check=False)
        lines = [] if done.returncode else done.stderr.decode(errors="replace").strip().splitlines()
        return " | ".join(line.strip()[:110] for line in lines[-2:]) or "nothing"
