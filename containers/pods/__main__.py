"""The `kubernetes` engine's launcher."""

import argparse
import signal
import sys
from pathlib import Path

import pod
from cluster import Cluster, Refused


def main() -> int:
    parser = argparse.ArgumentParser(prog="pods")
    for name in ("kubeconfig", "context", "namespace", "state"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("action", choices=["prepare", "address", "create", "run", "remove"])
    parser.add_argument("--root")
    parser.add_argument("--count", type=int, default=1)
    parser.add_argument("--pod", help="one that `create` made, to attach to")
    parser.add_argument("--host-network", action="store_true")
    parser.add_argument("--capability", action="append", default=[])
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    given = parser.parse_args(sys.argv[1:end])
    if not given.kubeconfig or not given.context:
        parser.error("an empty --kubeconfig or --context would mean the default one")
    cluster = Cluster(given.kubeconfig, given.context, given.namespace, Path(given.state))
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    wanted = pod.Wanted(given.root, given.host_network, given.capability, sys.argv[end + 1 :])
    try:
        if given.action == "run":
            return pod.run(cluster, wanted, given.pod)
        if given.action == "create":
            print(*pod.create(cluster, wanted, given.count), sep="\n")
        elif given.action == "address":
            print(cluster.node["address"])
        else:
            getattr(cluster, given.action)()
    except Refused as error:
        print(error)
        return error.status
    return 0


sys.exit(main())
