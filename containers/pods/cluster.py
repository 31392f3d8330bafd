"""One namespace of the cluster that the user named, through kubectl."""

import json
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# Tells the runner to skip the platform, as opposed to failing it.
CANNOT_RUN_HERE = 77


class Refused(Exception):
    def __init__(self, cause: str, status: int = 1) -> None:
        super().__init__(cause)
        self.status = status


def choose_image(images: list[dict[str, Any]]) -> str | None:
    """A pod needs some image and nothing from it. A node lists only its 50 largest, which may leave out `pause`."""
    ranked = [("pause" not in name, image["sizeBytes"], name) for image in images for name in image.get("names") or []]
    return min(ranked)[-1] if ranked else None


@dataclass(frozen=True)
class Cluster:
    kubeconfig: str
    context: str
    namespace: str
    state: Path

    def kubectl(self, *words: str) -> list[str]:
        """Both are always given, so no default of the user's can apply."""
        named = [f"--kubeconfig={self.kubeconfig}", f"--context={self.context}", f"--namespace={self.namespace}"]
        return ["kubectl", *named, f"--cache-dir={self.state}/cache", *words]

    def ask(self, *words: str, given: object = None) -> str:
        command = self.kubectl("--request-timeout=30s", *words)
        done = subprocess.run(command, input=json.dumps(given), capture_output=True, text=True, check=False)
        if done.returncode:
            raise Refused(f"the cluster answered: {' '.join(done.stderr.split())}")
        return done.stdout

    def raw(self, path: str) -> Any:
        return json.loads(self.ask("get", f"--raw=/api/v1/{path}"))

    @property
    def node(self) -> dict[str, str]:
        return dict(json.loads((self.state / "node.json").read_text()))

    def prepare(self) -> None:
        """Finds this machine's node, and makes the namespace. On another machine a pod would have no baseline."""
        self.state.mkdir(parents=True, exist_ok=True)
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        node = next((one for one in self.raw("nodes")["items"] if one["status"]["nodeInfo"]["bootID"] == boot), None)
        if not node:
            raise Refused(f"no node of the context {self.context} is this machine", CANNOT_RUN_HERE)
        if not (image := choose_image(node["status"].get("images", []))):
            raise Refused(f"the node {node['metadata']['name']} lists no image", CANNOT_RUN_HERE)
        address = next(one["address"] for one in node["status"]["addresses"] if one["type"] == "InternalIP")
        found = {"name": node["metadata"]["name"], "address": address, "image": image}
        (self.state / "node.json").write_text(json.dumps(found))

        if not self.ask("get", "namespace", self.namespace, "--ignore-not-found"):
            metadata = {"name": self.namespace, "labels": {"pod-security.kubernetes.io/enforce": "privileged"}}
            self.ask("create", "--raw=/api/v1/namespaces", "--filename=-", given={"metadata": metadata})
        deadline = time.monotonic() + 60
        while not self.raw(f"namespaces/{self.namespace}/serviceaccounts")["items"]:
            if time.monotonic() > deadline:
                raise Refused("the cluster gave the new namespace no service account within 60 s")
            time.sleep(0.1)
        # A launch that was cut off may have left some.
        self.ask("delete", "pods", "--all", "--grace-period=1")

    def remove(self) -> None:
        self.ask("delete", "namespace", self.namespace, "--ignore-not-found", "--timeout=120s")
