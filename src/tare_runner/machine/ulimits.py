"""The limits of a process that not even root can raise, as in some containers and hosted machines."""

import resource
from pathlib import Path

CAP_SYS_RESOURCE = 1 << 24
NAMES = ("core", "memlock", "msgqueue", "nice", "nofile", "nproc", "rtprio", "sigpending", "stack")


def read_ceilings() -> dict[str, int]:
    """Return them by their names in `--ulimit`. Most machines have none."""
    bounding = Path("/proc/self/status").read_text().partition("CapBnd:")[2].split()[0]
    if int(bounding, 16) & CAP_SYS_RESOURCE:
        return {}
    hard = {name: resource.getrlimit(getattr(resource, f"RLIMIT_{name.upper()}"))[1] for name in NAMES}
    return {name: limit for name, limit in hard.items() if limit != resource.RLIM_INFINITY}
