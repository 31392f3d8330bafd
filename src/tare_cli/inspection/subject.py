"""What is inspected: a container of Docker, Podman or Kubernetes, or a plain process."""

from dataclasses import dataclass, field
from enum import StrEnum


class Kind(StrEnum):
    DOCKER = "docker"
    PODMAN = "podman"
    KUBERNETES = "kubernetes"
    PROCESS = "process"


@dataclass(frozen=True, kw_only=True)
class Subject:
    """It holds no secret: neither the value of a variable, nor an argument of a command, nor a label."""

    kind: Kind
    # For Kubernetes, NAMESPACE/POD/CONTAINER.
    name: str
    pid: int
    # Whether it is the whole container, with what `exec` has started there, or only a process and its descendants.
    is_whole: bool = True
    # The engine's process that started the container, and that reads its output: containerd's shim, or conmon.
    monitor: int | None = None
    network_mode: str = ""
    log_driver: str = ""
    runtime: str = ""
    # The words after `docker run` that start a container like it.
    run_line: list[str] = field(default_factory=list)
    has_own_command: bool = False
    is_server: bool = False
