"""Tells whether two runs measured the same workload. If they did not, a slower native is no sign of a slower day."""

import json

from tare_analysis.results import Results
from tare_model.serialization import encode
from tare_model.workload import PinnedWorkload

# What a reader calls each field of a pinned workload. One that is not here counts too, as a setting.
PARTS = {
    "command": "command",
    "parts": "commands",
    "service": "load",
    "pattern": "metrics",
    "folder": "working folder",
    "compose": "services",
    "pins": "packages",
    "nix_paths": "packages",
}
# These say where the workload was found, or repeat what other fields say.
INCIDENTAL = ("definition", "image", "files", "contents", "flags", "snapshot", "versions", "readyWithin")


def describe_fields(workload: PinnedWorkload) -> dict[str, str]:
    """The mounted folders get numbers for names, since two checkouts of one workload lie in different places."""
    texts = {name: json.dumps(value) for name, value in encode(workload).items() if name not in INCIDENTAL}
    for number, folder in enumerate(name for name in workload.versions if name.startswith("/")):
        spelling = json.dumps(folder)[1:-1]
        texts = {name: text.replace(spelling, f"<mount {number}>") for name, text in texts.items()}
    return texts


def list_unequal(old: dict[str, str], new: dict[str, str]) -> list[str]:
    return [name for name in old | new if old.get(name) != new.get(name)]


def list_workload_changes(old: Results, new: Results) -> list[str]:
    """Return the parts of the user's own workload that differ. Tare's benchmarks and imported tables have none."""
    before, after = old.request.workload, new.request.workload
    if not (before and after):
        return []
    parts = [PARTS.get(name, "settings") for name in list_unequal(describe_fields(before), describe_fields(after))]
    if old.request.era != new.request.era and not after.image:
        parts.append("packages")
    copies = [(each.files, each.mounts, each.image and each.image.digest) for each in (before, after)]
    if copies[0] != copies[1]:
        # Without digests of their contents, copies that differ in any way must be taken for other files.
        parts += list_unequal(before.contents, after.contents) if before.contents and after.contents else ["files"]
    return list(dict.fromkeys(parts))
