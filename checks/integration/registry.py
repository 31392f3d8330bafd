"""A real registry on loopback, and an environment in which Tare finds no engine of this machine's."""

import contextlib
import json
import os
import socket
import subprocess

from harness import call, wait_for
from image_builder import program


def without_engines(folder):
    """Return variables with which `docker` and `podman` have no image, and the user has no login."""
    (programs := folder / "no-engines").mkdir(exist_ok=True)
    for name in ("docker", "podman"):
        (programs / name).write_text("#!/bin/sh\necho 'No such image' >&2\nexit 1\n")
        (programs / name).chmod(0o755)
    logins = {"REGISTRY_AUTH_FILE": str(folder / "no-logins.json"), "DOCKER_CONFIG": str(programs)}
    return {"PATH": f"{programs}:{os.environ['PATH']}", "XDG_STATE_HOME": str(folder / "state")} | logins


class Registry:
    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.host = f"127.0.0.1:{free.getsockname()[1]}"

    @contextlib.contextmanager
    def serving(self):
        storage = {"filesystem": {"rootdirectory": str(self.folder / "data")}}
        config = self.folder / "config.yml"
        config.write_text(json.dumps({"version": "0.1", "storage": storage, "http": {"addr": self.host}}))
        command = [program("registry", "docker-registry"), "serve", config]
        with self.log.open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
            try:
                wait_for(lambda: "listening on" in self.log.read_text(), limit=60)
                yield self
            finally:
                server.kill()

    def push(self, archive, name, *options):
        """Return the digest of its manifest."""
        (file := self.folder / "pushed.tar").write_bytes(archive)
        copy = ["copy", "--dest-tls-verify=false", f"--digestfile={self.folder / 'digest'}", *options]
        cache = {"_CONTAINERS_ROOTLESS_UID": "1", "XDG_DATA_HOME": str(self.folder)}
        places = [f"docker-archive:{file}", f"docker://{self.host}/{name}"]
        call(program("skopeo", "skopeo"), "--insecure-policy", *copy, *places, env=without_engines(self.folder) | cache)
        return (self.folder / "digest").read_text()
