"""What looks like a machine with Docker installed. Its daemon is that of a run's manifest, and is real."""

from harness import CHECKOUT


def beside_own_docker(manifest, folder, script):
    """Return the command that runs a script there. It has no network."""
    docker = manifest["engines"]["docker"]
    parts = manifest["lab"]["room"], docker["enter"][3], docker["services"][0]["command"][-1].rpartition("=")[2]
    private = ["unshare", "--net", "--pid", "--fork", "--mount-proc"]
    return [*private, "sh", CHECKOUT / "checks/integration/own-docker.sh", *parts, folder, "sh", "-ec", script]
