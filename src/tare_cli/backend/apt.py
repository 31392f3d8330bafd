"""The lock's own apt and Debian keyring, so that the machine needs neither."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tare_cli.backend import nix
from tare_model.errors import TareError

# The machine's settings are read for their proxies and passwords. These would refresh its caches, or name its release.
UNWANTED = (
    "APT::Update::Pre-Invoke",
    "APT::Update::Post-Invoke",
    "APT::Update::Post-Invoke-Success",
    "APT::Default-Release",
)


class Apt:
    """apt with private, empty state, for any suite and architecture."""

    def __init__(self, folder: Path, mirror: str, release: Mapping[str, Any], arch: str, sources: bool) -> None:
        self.tools = tools = nix.build('lab.pkgs.set "apt"')
        self.lists = folder / "lists"
        (self.lists / "partial").mkdir(parents=True)
        (folder / "empty").mkdir()
        (folder / "status").touch()
        keyring = tools / "usr/share/keyrings/debian-archive-keyring.gpg"
        archive = f"[signed-by={keyring}] {mirror} {release['suite']} {' '.join(release['components'])}\n"
        (folder / "sources.list").write_text(f"deb {archive}deb-src {archive}" if sources else f"deb {archive}")
        settings = {
            "Dir::State": folder,
            "Dir::State::status": folder / "status",
            "Dir::Cache": folder,
            "Dir::Log": folder,
            "Dir::Etc::SourceList": folder / "sources.list",
            "Dir::Etc::SourceParts": folder / "empty",
            "Dir::Etc::Preferences": folder / "status",
            "Dir::Etc::PreferencesParts": folder / "empty",
            "Dir::Bin::Methods": tools / "usr/lib/apt/methods",
            "Dir::Bin::apt-key": tools / "bin/apt-key",
            "Dir::Bin::dpkg": tools / "bin/dpkg",
            "Dir::dpkg::cputable": tools / "usr/share/dpkg/cputable",
            "Dir::dpkg::tupletable": tools / "usr/share/dpkg/tupletable",
            "APT::System": "Debian dpkg interface",
            "APT::Key::gpgvcommand": tools / "bin/gpgv",
            # The folder is closed to the user _apt, which only Debian has.
            "APT::Sandbox::User": "root",
            "APT::Architecture": arch,
            "APT::Architectures": arch,
            "APT::Install-Recommends": "false",
            "APT::Update::Error-Mode": "any",
            "Acquire::Languages": "none",
        }
        (folder / "apt.conf").write_text("".join(f"#clear {name};\n" for name in UNWANTED))
        self.options = ["-c", str(folder / "apt.conf"), *(f"-o{key}={value}" for key, value in settings.items())]

    def __call__(self, program: str, *arguments: str) -> str:
        # apt-key, which checks the signature, is a script that finds apt-config on the PATH.
        env = os.environ | {"PATH": f"{self.tools}/bin:{os.environ['PATH']}", "LC_ALL": "C"}
        process = subprocess.run([program, *self.options, *arguments], capture_output=True, text=True, env=env)
        if process.returncode:
            raise TareError(f"{program} {arguments[0]} failed:\n{process.stdout[-1000:]}{process.stderr}")
        return process.stdout


def update_from_any_mirror(folder: Path, release: Mapping[str, Any], arch: str, sources: bool) -> Apt:
    """Return an apt with the lists of the first mirror that has the release. An old one is only in Debian's archive."""
    failures = []
    for number, mirror in enumerate(nix.list_mirrors()):
        apt = Apt(folder / str(number), mirror, release, arch, sources)
        try:
            apt("apt-get", "update")
        except TareError as error:
            failures.append(str(error))
        else:
            return apt
    raise TareError(f"no mirror gave Debian's {release['suite']}. Set TARE_MIRROR to one.\n{''.join(failures)}")
