"""Why the node did not start or did not last, each with its exit status."""


class Failed(Exception):
    status = 1


class UsageError(Failed):
    status = 2


class Unavailable(Failed):
    """No Kubernetes is pinned for this machine. Checks read this status as a skip."""

    status = 77
