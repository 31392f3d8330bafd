"""Finds the containers of this node's pods, by the OCI bundles that containerd and CRI-O keep for them.

That needs no client and no access to the cluster. A bundle is reached through its monitor, so it is also found where
k3s, MicroK8s or kind keep it.
"""

import contextlib
import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from tare_cli.inspection.processes import is_alive, list_numbers, read_link, read_task
from tare_cli.inspection.subject import Kind, Subject
from tare_model.errors import UsageError
from tare_runner.machine.files import find_field, read_text

# The annotations of containerd and of CRI-O that name a container's namespace, its pod and itself.
NAMES = (
    ("io.kubernetes.cri.sandbox-namespace", "io.kubernetes.cri.sandbox-name", "io.kubernetes.cri.container-name"),
    ("io.kubernetes.pod.namespace", "io.kubernetes.pod.name", "io.kubernetes.container.name"),
)
# CRI-O gives this name to the container that only holds a pod's namespaces. containerd gives that one none.
SANDBOX = "POD"
# The kernel keeps 15 characters of a program's name.
SHIM, CONMON = "containerd-shim", "conmon"
# As many characters of an ID as the engines print.
SHORT_IDENTIFIER = 12


def is_monitor(pid: int) -> bool:
    return read_text(f"/proc/{pid}/comm") in (SHIM, CONMON)


def list_bundles(monitor: int) -> Iterator[tuple[str, Path, Path]]:
    """Yield the ID, the bundle and the file with the PID, of each container that the monitor may have started."""
    words = read_text(f"/proc/{monitor}/cmdline").split("\0")
    options = dict(itertools.pairwise(words))
    if options.get("-namespace") == "k8s.io":
        # One shim serves a whole pod. It works in the sandbox's bundle, and the others are beside that.
        for bundle in Path(f"/proc/{monitor}/cwd/..").iterdir():
            yield bundle.name, bundle, bundle / "init.pid"
    elif options.keys() >= {"-b", "-c", "-p"}:
        root = f"/proc/{monitor}/root"
        yield options["-c"], Path(root + options["-b"]), Path(root + options["-p"])


def list_pids(pid: int) -> list[str]:
    """Return its PID in each namespace, from this one inwards."""
    return find_field(read_text(f"/proc/{pid}/status"), "NSpid").split()


def read_name(bundle: Path) -> str:
    annotations = json.loads((bundle / "config.json").read_bytes()).get("annotations", {})
    parts = [annotations[key] for keys in NAMES if annotations.keys() >= set(keys) for key in keys]
    return "" if SANDBOX in parts else "/".join(parts)


def list_containers() -> dict[str, Subject]:
    """Return the running ones, by their IDs."""
    tasks = {pid: task for pid in list_numbers("/proc") if (task := read_task(f"/proc/{pid}"))}
    containers = {}
    for monitor in (pid for pid, task in tasks.items() if task.name in (SHIM, CONMON)):
        # The monitor has written the PID as its own namespace numbers it.
        depth = len(list_pids(monitor))
        children = {"".join(list_pids(pid)[depth - 1 : depth]): pid for pid in tasks if tasks[pid].parent == monitor}
        # It may have ended, or belong to another user.
        with contextlib.suppress(OSError):
            for identifier, bundle, pid_file in list_bundles(monitor):
                pid = children.get(read_text(pid_file))
                if pid and is_alive(pid) and (name := read_name(bundle)):
                    is_shared = read_link(f"/proc/{pid}/ns/net") == read_link(f"/proc/{monitor}/ns/net")
                    mode = "host" if is_shared else "pod"
                    subject = Subject(kind=Kind.KUBERNETES, name=name, pid=pid, monitor=monitor, network_mode=mode)
                    containers[identifier] = subject
    return containers


def choose(name: str, containers: dict[str, Subject]) -> Subject | None:
    """The name is POD, POD/CONTAINER, NAMESPACE/POD, all three, or an ID as kubectl or crictl prints it."""
    start = name.rpartition("://")[2]
    matches = []
    for identifier, subject in containers.items():
        namespace, pod, container = subject.name.split("/")
        is_named = name in (pod, f"{pod}/{container}", f"{namespace}/{pod}", subject.name)
        if is_named or (len(start) >= SHORT_IDENTIFIER and identifier.startswith(start)):
            matches.append(subject)
    if len(matches) > 1:
        names = ", ".join(sorted(subject.name for subject in matches))
        raise UsageError(f"{name} fits several containers. Name one of them: {names}")
    return matches[0] if matches else None


def find_container(name: str) -> Subject | None:
    return choose(name, list_containers())
