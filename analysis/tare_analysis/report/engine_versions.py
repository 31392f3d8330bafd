"""Names the versions of the engines that a run measured."""

import re

from tare_analysis.provenance import collect_facts
from tare_model.entries import Launch
from tare_model.journal import Journal

# The packages that are an engine, among all that it needs.
TITLES = {
    "docker.io": "Docker",
    "podman": "Podman",
    "runsc": "gVisor",
    "systemd-container": "systemd-nspawn",
    "lxc": "LXC",
    "bubblewrap": "bubblewrap",
    "apptainer": "Apptainer",
    "kubernetes-node": "Kubernetes",
    "qemu-system-x86": "QEMU",
    "qemu-system-arm": "QEMU",
}


def shorten_version(version: str) -> str:
    """Return it without Debian's epoch, revision and marks. gVisor's is a date, behind a 0.0."""
    return re.sub(r"^\d+:|^0\.0~", "", version).replace("+", "-").replace("~", "-").partition("-")[0]


def describe_engines(journal: Journal) -> str:
    """Return a sentence, or nothing if no engine was launched."""
    engines, found = journal.header.manifest.engines, []
    own = collect_facts(journal).get("engine_version", {})
    for name in dict.fromkeys(launch.case for launch in journal.select(Launch)):
        for engine in journal.cases[name].platform.launched_names(engines):
            versions = engines[engine].versions if engine in engines else {}
            found += [f"{TITLES[each]} {shorten_version(versions[each])}" for each in TITLES if each in versions]
            found += [f"{engine} {own[name]}"] if own.get(name) else []
    return f"Engines: {', '.join(sorted(set(found), key=str.lower))}." if found else ""
