"""Runs one command in a new pod, on this process's standard input and output."""

import contextlib
import os
import secrets
import select
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cluster import Cluster, Refused
from watch import Events

PENDING_LIMIT, UNSCHEDULABLE_LIMIT = 100, 10


@dataclass(frozen=True)
class Wanted:
    # A folder of the store, or a tar of private files, which the node cannot see and the pod gets on its input.
    root: str
    host_network: bool
    capabilities: list[str]
    command: list[str]


def definition(cluster: Cluster, name: str, wanted: Wanted) -> dict[str, Any]:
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
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}


def container_state(status: dict[str, Any], name: str) -> dict[str, Any] | None:
    return next((one["state"].get(name) for one in status.get("containerStatuses", [])), None)


def reason(status: dict[str, Any]) -> str:
    """The cluster's own words, from the most particular place that has any."""
    unmet = [one for one in status.get("conditions", []) if one["type"] == "PodScheduled" and one["status"] == "False"]
    for place in (container_state(status, "terminated"), container_state(status, "waiting"), status, *unmet):
        if place and place.get("reason"):
            return f"{place['reason']} {' '.join(place.get('message', '').split())}".strip()
    return "the cluster gives no reason"


class Watch:
    """A pod's status, as the cluster announces each change."""

    def __init__(self, events: Events) -> None:
        self.events, self.deleted = events, False
        self.status: dict[str, Any] = {}

    def next(self, deadline: float) -> bool:
        if event := self.events.next(deadline):
            self.status, self.deleted = event["object"].get("status", {}), event["type"] == "DELETED"
        elif self.events.error:
            raise Refused(f"the cluster would not say how the pod is: {self.events.error}")
        return bool(event)

    def until_running(self) -> None:
        start, limit = time.monotonic(), PENDING_LIMIT
        while container_state(self.status, "running") is None:
            if self.deleted or self.status.get("phase") in ("Failed", "Succeeded"):
                raise Refused(f"the pod failed: {reason(self.status)}")
            if not self.next(start + limit):
                raise Refused(f"the pod stayed pending for {limit} s: {reason(self.status)}")
            limit = UNSCHEDULABLE_LIMIT if reason(self.status).startswith("Unschedulable") else PENDING_LIMIT

    def exit_status(self) -> int:
        deadline = time.monotonic() + 30
        while not (ended := container_state(self.status, "terminated")):
            if self.deleted or not self.next(deadline):
                raise Refused(f"the pod was {'deleted' if self.deleted else 'lost'}: {reason(self.status)}")
        if ended["exitCode"]:
            raise Refused(f"the pod failed with status {ended['exitCode']}: {reason(self.status)}")
        return 0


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


def run(cluster: Cluster, wanted: Wanted) -> int:
    name, pods = f"tare-{secrets.token_hex(4)}", f"/api/v1/namespaces/{cluster.namespace}/pods"
    # With no version, the server first waits for its cache to catch up, which it may not while no pod changes.
    watch = cluster.kubectl("get", f"--raw={pods}?watch=1&resourceVersion=0&fieldSelector=metadata.name%3D{name}")
    try:
        cluster.ask("create", f"--raw={pods}", "--filename=-", given=definition(cluster, name, wanted))
        with contextlib.closing(Events(watch)) as events:
            pod = Watch(events)
            pod.until_running()
            attach = cluster.kubectl("attach", "--stdin", "--container=tare", name)
            # Its advice about prompts must not get among the pod's output.
            with running(attach, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as attached:
                relay(attached, wanted.root)
                if attached.wait() and attached.stderr:
                    print(attached.stderr.read().decode(errors="replace").strip(), flush=True)
            return pod.exit_status()
    finally:
        # A server on the node's network must have let go of its port before the next one starts.
        with contextlib.suppress(Refused):
            cluster.ask("delete", "pod", name, "--ignore-not-found", f"--wait={wanted.host_network}")
