"""Starts the node in its namespaces, and prints that it is up, or why it gave up.

Its argument, if it has one, is a listening socket whose connections it passes on to the API server.
"""

import http.client
import json
import os
import socket
import ssl
import sys
import threading
from pathlib import Path
from typing import Any

from tare_node.components import Components
from tare_node.errors import Failed
from tare_node.relay import relay

UP = "the node is up"
NAMESPACE = "/api/v1/namespaces/default"


class Api:
    def __init__(self, port: int) -> None:
        self.port = port
        self.tls = ssl.create_default_context(cafile="/state/node/keys/ca.crt")
        self.tls.load_cert_chain("/state/node/keys/client.crt", "/state/node/keys/client.key")

    def call(self, method: str, path: str, body: object = None) -> str:
        """The answer, which is empty unless the request succeeded."""
        connection = http.client.HTTPSConnection("127.0.0.1", self.port, timeout=5, context=self.tls)
        try:
            connection.request(method, path, json.dumps(body) if body else None, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.read().decode() if response.status < 300 else ""
        except (OSError, http.client.HTTPException):
            return ""
        finally:
            connection.close()

    def part(self, path: str, name: str) -> Any:
        return json.loads(self.call("GET", path) or "{}").get(name, {})


def is_ready(status: Any) -> bool:
    conditions = {one["type"]: one["status"] for one in status.get("conditions", [])}
    return conditions.get("Ready") == "True" and "images" in status


def try_a_pod(components: Components, api: Api, image: str) -> None:
    """A node is Ready even where the kernel lacks what a pod needs."""
    container = {"name": "trial", "image": image, "imagePullPolicy": "Never"}
    pod = {"metadata": {"name": "trial"}, "spec": {"containers": [container], "terminationGracePeriodSeconds": 0}}
    path = f"{NAMESPACE}/pods/trial"
    components.wait("kube-apiserver", "accept a pod", lambda: api.call("POST", f"{NAMESPACE}/pods", pod))
    components.wait("kube-scheduler", "place a pod", lambda: api.part(path, "spec").get("nodeName"))
    components.wait("kubelet", "run a pod", lambda: api.part(path, "status").get("phase") == "Running")
    api.call("DELETE", path)


def start(components: Components, settings: dict[str, Any]) -> None:
    components.run("prepare")
    components.run("openssl")
    api = Api(settings["port"])
    components.start("etcd", "kube-apiserver", "containerd")
    components.wait("containerd", "listen", Path(settings["socket"]).exists)
    # Before kubelet, which lists images only twice a minute.
    components.run("ctr")
    components.wait("kube-apiserver", "become ready", lambda: api.call("GET", "/readyz"))

    components.start("kubelet", "kube-controller-manager", "kube-scheduler")
    node, account = f"/api/v1/nodes/{settings['name']}", f"{NAMESPACE}/serviceaccounts/default"
    components.wait("kubelet", "make the node Ready", lambda: is_ready(api.part(node, "status")))
    components.wait("kube-controller-manager", "make a service account", lambda: api.call("GET", account))
    components.wait("kube-controller-manager", "untaint the node", lambda: "taints" not in api.part(node, "spec"))
    try_a_pod(components, api, settings["image"])


def main(path: str) -> int:
    settings = json.loads(Path(path).read_text())
    if listener := socket.socket(fileno=int(sys.argv[1])) if sys.argv[1:] else None:
        listener.set_inheritable(False)
    # etcd makes its peer socket in the working folder.
    os.chdir("/run")
    components = Components(settings["commands"], settings["path"], settings["start_limit"])
    try:
        start(components, settings)
        if listener:
            threading.Thread(target=relay, args=(listener, settings["port"]), daemon=True).start()
        print(UP, flush=True)
        components.watch()
    except (Failed, OSError) as error:
        print(error)
    return 1
