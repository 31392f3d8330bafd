"""Renews a Debian lock. apt verifies the archive's signature and resolves; this writes the result down."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import Any

from debian.deb822 import Packages, Release, Sources

from tare_cli import temporary
from tare_cli.backend.apt import Apt, update_from_any_mirror
from tare_model.errors import TareError
from tare_runner.ticker import ticking

# A point release has reached the snapshot archive this long after its date.
SNAPSHOT_DELAY = timedelta(days=2)


def resolve_packages(apt: Apt, wanted: Sequence[str]) -> list[Packages]:
    chosen = re.findall(
        r"^Inst (\S+) \((\S+)",
        apt("apt-get", "install", "--simulate", "-oAPT::Cmd::Pattern-Only=true", *wanted),
        re.MULTILINE,
    )
    text = apt("apt-cache", "show", *(f"{name}={version}" for name, version in chosen))
    return list(Packages.iter_paragraphs(text.splitlines(), use_apt_pkg=False))


def pin_packages(packages: Iterable[Packages]) -> dict[str, dict[str, Any]]:
    """Return each package's pin, with the packages that apt chose for its dependencies."""
    by_name = {package["Package"]: package for package in packages}
    provider = {name: name for name in by_name}
    for name, package in sorted(by_name.items()):
        for (provided,) in package.relations["provides"]:
            provider.setdefault(provided["name"], name)

    def depends(package: Packages) -> list[str]:
        groups = package.relations["pre-depends"] + package.relations["depends"]
        alternatives = ([relation["name"] for relation in group] for group in groups)
        return sorted({next(provider[name] for name in names if name in provider) for names in alternatives})

    return {
        name: {
            "version": package["Version"],
            "file": package["Filename"],
            "sha256": package["SHA256"],
            "depends": depends(package),
        }
        for name, package in sorted(by_name.items())
    }


def pin_source(apt: Apt, name: str) -> dict[str, Any]:
    """Return the pin of a source package's upstream archive."""
    text = apt("apt-cache", "showsrc", "--only-source", name)
    for source in Sources.iter_paragraphs(text.splitlines(), use_apt_pkg=False):
        for file in source["Checksums-Sha256"]:
            if ".orig.tar." in file["name"] and not file["name"].endswith(".asc"):
                place = f"{source['Directory']}/{file['name']}"
                return {"version": source["Version"], "file": place, "sha256": file["sha256"], "depends": []}
    raise TareError(f"the mirror has no source package {name} with an upstream archive")


def resolve_pins(
    release: Mapping[str, Any], arch: str, names: Sequence[str]
) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """Return the pins of the packages and all that they need, and the release as the mirror has it."""
    sources = sorted(name for name in names if name.startswith("src:"))
    with temporary.folder() as folder:
        apt = update_from_any_mirror(folder, release, arch, bool(sources))
        pins = pin_packages(resolve_packages(apt, [name for name in names if name not in sources]))
        pins |= {name: pin_source(apt, name.removeprefix("src:")) for name in sources}
        signed = Release(next(apt.lists.glob("*Release")).read_text())
    snapshot = parsedate_to_datetime(signed["Date"]) + SNAPSHOT_DELAY
    return pins, {**release, "version": signed["Version"], "snapshot": snapshot.strftime("%Y%m%dT000000Z")}


@ticking("asking apt")
def renew_lock(lock: Path, wanted: Mapping[str, Sequence[str]]) -> list[str]:
    """Rewrite the lock in a folder, once every architecture has resolved, and return what changed."""
    release = json.loads((lock / "release.json").read_text())
    pins = {}
    for arch, names in wanted.items():
        pins[arch], release = resolve_pins(release, arch, names)
    (lock / "release.json").write_text(json.dumps(release, indent=2) + "\n")

    changes = []
    for arch, new in pins.items():
        path = lock / f"{arch}.json"
        old = json.loads(path.read_text()) if path.exists() else {}
        for name in sorted(old.keys() | new.keys()):
            before, after = (side.get(name, {}).get("version", "absent") for side in (old, new))
            if before != after:
                changes.append(f"{lock.name} {arch} {name}: {before} -> {after}")
        lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in new.items())
        path.write_text(f"{{\n{lines}\n}}\n")
    return changes
