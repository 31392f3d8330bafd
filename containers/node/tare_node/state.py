"""What a node leaves on disk, which is its state folder and its kubeconfig, and their removal even after a crash."""

import base64
import contextlib
import fcntl
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

CONTEXT = "tare"


def remove(record: Path) -> None:
    places = json.loads(record.read_text())
    state, kubeconfig = Path(places["state"]), Path(places["kubeconfig"])
    # A file that the user has since changed or replaced is the user's.
    with contextlib.suppress(OSError):
        if kubeconfig.is_file() and kubeconfig.read_bytes() == (state / "kubeconfig").read_bytes():
            kubeconfig.unlink()
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(state)
    record.unlink()


def sweep(registry: Path) -> None:
    """Removes what dead nodes left. A node that lives holds the lock on its record."""
    for record in registry.glob("tare-node-*"):
        with contextlib.suppress(OSError, ValueError), record.open() as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            remove(record)


@contextlib.contextmanager
def new_state(registry: Path, parent: Path, kubeconfig: Path) -> Iterator[Path]:
    state = parent / f"tare-node-{secrets.token_hex(4)}"
    registry.mkdir(parents=True, exist_ok=True)
    unfinished = registry / f".{state.name}"
    with unfinished.open("x") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        json.dump({"state": str(state), "kubeconfig": str(kubeconfig)}, file)
        file.flush()
        record = unfinished.rename(registry / state.name)
        try:
            state.mkdir(mode=0o700)
            yield state
        finally:
            remove(record)


def write_kubeconfig(path: Path, state: Path, port: int) -> None:
    def key(name: str) -> str:
        return base64.b64encode((state / "node/keys" / name).read_bytes()).decode()

    cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority-data": key("ca.crt")}
    user = {"client-certificate-data": key("client.crt"), "client-key-data": key("client.key")}
    # With no current context, nothing reaches this cluster by accident.
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": CONTEXT, "cluster": cluster}],
        "users": [{"name": CONTEXT, "user": user}],
        "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": CONTEXT}}],
    }
    text = json.dumps(config, indent=2) + "\n"
    (state / "kubeconfig").write_text(text)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(text)
        # It is for whoever called sudo. Some filesystems have no owners.
        with contextlib.suppress(KeyError, ValueError, OSError):
            os.fchown(file.fileno(), int(os.environ["SUDO_UID"]), int(os.environ["SUDO_GID"]))
