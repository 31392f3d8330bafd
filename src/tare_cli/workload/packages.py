"""Pins the Debian packages that a workload adds to its root."""

import json
import re

from tare_cli.backend import nix
from tare_model.errors import TareError, UsageError


def pin_packages(packages: list[str], arch: str, era: str) -> tuple[dict[str, dict[str, str]], str]:
    """Return the pins, and the date of the archive that has them.

    The whole root is pinned, so that its packages fit each other whatever the mirror holds today.
    """
    # It needs python3-debian, which a host image lacks.
    from tare_cli.backend.apt_lock import resolve_pins

    release = json.loads((nix.source_tree() / nix.LOCKS / era / "release.json").read_text())
    essential = [name for names in nix.evaluate("lab.workloadPackages").values() for name in names]
    try:
        pins, release = resolve_pins(release, arch, [*essential, *packages])
    except TareError as error:
        if unknown := re.search(r"Unable to locate package (\S+)|Package '(\S+)' has no installation", str(error)):
            debian = era.replace("-", " ").title()
            raise UsageError(f"{debian} has no package {unknown[1] or unknown[2]} for {arch}") from None
        raise
    # The list grows as it is read, until it has all that its packages need.
    for name in essential:
        essential += [needed for needed in pins.get(name, {}).get("depends", []) if needed not in essential]
    files = {name: {key: pin[key] for key in ("version", "file", "sha256")} for name, pin in pins.items()}
    return {name: pin | ({"essential": "yes"} if name in essential else {}) for name, pin in files.items()}, release[
        "snapshot"
    ]
