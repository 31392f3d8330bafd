"""Makes pods, and runs a command in one on this process's standard input and output."""

import contextlib
import os
import secrets
import select
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cluster import Cluster, Refused
from status import Statuses
from watch import Events


@dataclass(frozen=True)
class Wanted:
    # A folder of the store, or a tar of private files, which the node cannot see and the pod gets on its input.
    root: str
    host_network: bool
    capabilities: list[str]
    command: list[str]


def definition(cluster: Cluster, name: str, wanted: Wanted, batch: str) -> dict[str, Any]:
    node, busybox = cluster.node, os.environ["BUSYBOX"]
    here = {"matchFields": [{"key": "metadata.name", "operator": "In", "values": [node["name"]]}]}
    root = str(os.path.getsize(wanted.root)) if os.path.isfile(wanted.root) else wanted.root
    container = {
        "name": "tare",
        "image": node["image"],
        "imagePullPolicy": "Never",
        # Kubernetes reads $(NAME) as a variable, and $$ as one dollar sign.
        "command": [
            word.replace("$", "$$") for word in [busybox, "sh", os.environ["ENTER"], busybox, root, *wanted.command]
        ],
        "stdin": True,
        "stdinOnce": True,
        "securityContext": {"runAsUser": 0, "runAsGroup": 0, "capabilities": {"add": wanted.capabilities}},
        "volumeMounts": [{"name": "store", "mountPath": "/nix/store", "readOnly": True}],
    }
    spec = {
        "containers": [container],
        "volumes": [{"name": "store", "hostPath": {"path": "/nix/store", "type": "Directory"}}],
        # Through the scheduler, whose time is part of a start, but only ever to this machine.
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [here]}}},
        "hostNetwork": wanted.host_network,
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
    }
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": {"batch": batch}}, "spec": spec}


@contextlib.contextmanager
def running(command: list[str], **pipes: Any) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def relay(attached: "subprocess.Popen[bytes]", root: str) -> None:
    """Passes on the input while the pod lives, and takes none of what is meant for the next reader."""
    assert attached.stdin
    ended = os.pidfd_open(attached.pid)
    with contextlib.suppress(BrokenPipeError), attached.stdin:
        attached.stdin.write(b"\n")
        if os.path.isfile(root):
            with open(root, "rb") as files:
                shutil.copyfileobj(files, attached.stdin)
        attached.stdin.flush()
        while ended not in select.select([0, ended], [], [])[0] and (data := os.read(0, 1 << 16)):
            attached.stdin.write(data)
            attached.stdin.flush()


@contextlib.contextmanager
def watching(cluster: Cluster, selector: str) -> Iterator[Statuses]:
    # With no version, the server first waits for its cache to catch up, which it may not while no pod changes.
    path = f"/api/v1/namespaces/{cluster.namespace}/pods?watch=1&resourceVersion=0&{selector}"
    with contextlib.closing(Events(cluster.kubectl("get", f"--raw={path}"))) as events:
        yield Statuses(events)


def new_name() -> str:
    return f"tare-{secrets.token_hex(4)}"


def create(cluster: Cluster, wanted: Wanted, count: int) -> list[str]:
    """Makes the pods with one call of kubectl, as a deployment would, and returns their names once all run."""
    batch = new_name()
    names = [f"{batch}-{number}" for number in range(count)]
    pods = {"apiVersion": "v1", "kind": "List", "items": [definition(cluster, name, wanted, batch) for name in names]}
    try:
        cluster.ask("create", "--validate=false", "--filename=-", given=pods)
        with watching(cluster, f"labelSelector=batch%3D{batch}") as statuses:
            for name in names:
                statuses.until_running(name)
    except Refused:
        cluster.ask("delete", "pods", f"--selector=batch={batch}", "--wait=false")
        raise
    return names


def run(cluster: Cluster, wanted: Wanted, created: str | None) -> int:
    """Runs the command in the pod that `create` made for it, or else in a new one."""
    name = created or new_name()
    try:
        if not created:
            path = f"/api/v1/namespaces/{cluster.namespace}/pods"
            cluster.ask("create", f"--raw={path}", "--filename=-", given=definition(cluster, name, wanted, name))
        with watching(cluster, f"fieldSelector=metadata.name%3D{name}") as statuses:
            statuses.until_running(name)
            attach = cluster.kubectl("attach", "--stdin", "--container=tare", name)
            # Its advice about prompts must not get among the pod's output.
            with running(attach, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as attached:
                relay(attached, wanted.root)
                if attached.wait() and attached.stderr:
                    print(attached.stderr.read().decode(errors="replace").strip(), flush=True)
            return statuses.exit_status(name)
    finally:
        # A server on the node's network must have let go of its port before the next one starts.
        with contextlib.suppress(Refused):
            cluster.ask("delete", "pod", name, "--ignore-not-found", f"--wait={wanted.host_network}")
