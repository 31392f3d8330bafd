"""Finds out how much memory a run can really have."""

from pathlib import Path

from tare_runner.machine.files import meminfo_mib, read_text


def available_memory_mib(root: Path = Path("/")) -> int:
    """Return what the kernel can give without swapping, within the limits of this cgroup and those above it."""
    limits = [meminfo_mib("MemAvailable", root)]
    for line in read_text(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controllers):
            groups = (Path(path), *Path(path).parents)
            texts = (read_text(root / f"sys/fs/cgroup/{controllers}{group}/{name}") for group in groups)
            limits += [int(text) >> 20 for text in texts if text.isdigit()]
    return min(limits)
