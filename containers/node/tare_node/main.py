"""The command: makes the node's namespaces, writes the kubeconfig when they say so, and ends them."""

import argparse
import contextlib
import json
import os
import shlex
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from tare_node.errors import Failed, Unavailable, UsageError
from tare_node.init import UP
from tare_node.state import CONTEXT, new_state, sweep, write_kubeconfig

STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("tare node", description="Runs a private single-node Kubernetes until Ctrl-C.")
    parser.add_argument("--kubeconfig", metavar="FILE", type=Path, required=True, help="a new file for its credential")
    parser.add_argument(
        "--scratch", metavar="DIR", type=Path, default="/var/tmp", help="where pods write (default: %(default)s)"
    )
    return parser.parse_args()


def ignore_stops() -> None:
    """A second Ctrl-C must not cut the cleaning short."""
    for number in STOPS:
        signal.signal(number, signal.SIG_IGN)


def stop(*_: object) -> None:
    ignore_stops()
    raise KeyboardInterrupt


def require_places(kubeconfig: Path, scratch: Path) -> None:
    if os.path.lexists(kubeconfig):
        raise UsageError(f"{kubeconfig} exists, and is never overwritten. Name a new file with --kubeconfig.")
    for folder, option in ((kubeconfig.parent, "--kubeconfig"), (scratch, "--scratch")):
        if not folder.is_dir() or not os.access(folder, os.W_OK):
            raise UsageError(f"the folder {folder} does not exist or cannot be written. Choose another with {option}.")


@contextlib.contextmanager
def namespaces(command: list[str], listener: socket.socket) -> Iterator[IO[str]]:
    """Yields the output of their first process, which takes over the listener."""
    with subprocess.Popen(
        [*command, str(listener.fileno())],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[listener.fileno()],
        env={"LC_ALL": "C"},
        start_new_session=True,
        umask=0o022,
        errors="replace",
    ) as process:
        try:
            assert process.stdout
            yield process.stdout
        finally:
            ignore_stops()
            try:
                # Its parent exits only once every process of the namespace has gone.
                first = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]
                os.kill(int(first), signal.SIGKILL)
            except (OSError, IndexError):
                process.kill()


def serve(settings: dict[str, Any], kubeconfig: Path, scratch: Path) -> None:
    if os.geteuid():
        raise Failed("the node needs root, for its mounts and its bridge. Run it with sudo.")
    if not settings["init"]:
        raise Unavailable(f"no Kubernetes is pinned for {os.uname().machine}. Name a cluster of your own instead.")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "tare"
    sweep(cache / "nodes")
    require_places(kubeconfig, scratch)

    with new_state(cache / "nodes", scratch, kubeconfig) as state, socket.create_server(("127.0.0.1", 0)) as listener:
        command = [*settings["tied"], *settings["room"], str(state), str(state), *settings["init"]]
        with namespaces(command, listener) as output:
            said = []
            for line in output:
                if line.strip() != UP:
                    said.append(line)
                    continue
                write_kubeconfig(kubeconfig, state, listener.getsockname()[1])
                use = ["tare", "run", "--platforms", "kubernetes", "--kubeconfig", str(kubeconfig)]
                print(f"ready: {shlex.join(use)} --context {CONTEXT}", flush=True)
            raise Failed("".join(said).strip() or "the node was killed.")


def main(settings: str) -> int:
    arguments = parse()
    for number in STOPS:
        signal.signal(number, stop)
    try:
        serve(json.loads(Path(settings).read_text()), arguments.kubeconfig.absolute(), arguments.scratch.resolve())
    except KeyboardInterrupt:
        pass
    except (Failed, OSError) as error:
        print(f"tare: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failed) else 1
    return 0
