"""tare.toml: how a host is told what to run when nobody is at its keyboard."""

import base64
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_cli import toml_file
from tare_model.errors import TareError, UsageError
from tare_runner.parsers import decode

ETC = Path("/etc/tare.toml")
COMPLAINT = "tare-error.txt"
# These become flags of `tare run`, which checks their values.
FLAGS = {
    "platforms": list,
    "benchmarks": list,
    "scale": str,
    "rounds": int,
    "seed": int,
    "scratch": str,
    "partition": str,
    "kubeconfig": str,
    "context": str,
    "guest_cpus": int,
    "guest_memory": int,
    "dom0_cpus": int,
    "tune": bool,
    "tune_except": list,
    "cool_down": str,
    "cool_limit": str,
    "neighbour": str,
}
OWN = {"study": str, "results": str, "ssh_key": str, "start_at_boot": bool, "power_off": bool, "xen": bool}


@dataclass(frozen=True)
class Settings:
    results: Path
    study: str = "quick"
    flags: list[str] = field(default_factory=list)
    ssh_key: str = ""
    start_at_boot: bool = True
    power_off: bool = False
    xen: bool = False


def location() -> Path:
    """On NixOS the module writes it."""
    return ETC if ETC.exists() else Path("/boot/tare.toml")


def complain(path: Path, error: TareError) -> None:
    """Beside the settings, since the card is all that its owner may be able to read."""
    path.with_name(COMPLAINT).write_text(f"{error}\n")
    os.sync()


def is_public_key(line: str) -> bool:
    """A key's data begins with its type, after a length."""
    found = re.match(r"((?:ssh|ecdsa|sk)-\S+) ((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/=]{4})?)(\s|$)", line)
    try:
        return bool(found and len(found[2]) >= 68 and base64.b64decode(found[2])[4:].startswith(found[1].encode()))
    except ValueError:
        return False


def checked(text: str) -> dict[str, Any]:
    given = toml_file.load(text, FLAGS | OWN, may_be_empty="ssh_key")
    keys = [line.strip() for line in given.get("ssh_key", "").splitlines() if line.strip()]
    if not all(map(is_public_key, keys)):
        raise UsageError("ssh_key must be the whole line of a public key file, such as ~/.ssh/id_ed25519.pub")
    if given.get("xen") and (clashing := [key for key in ("tune", "neighbour") if given.get(key)]):
        raise UsageError(f"xen cannot go with {clashing[0]}, which would hold only for the boot without Xen")
    return given | {"ssh_key": "\n".join(keys)}


def as_flag(key: str, value: object) -> str:
    flag = f"--{key.replace('_', '-')}"
    return flag if value is True else f"{flag}={','.join(value) if isinstance(value, list) else value}"


def read(path: Path) -> Settings:
    with toml_file.naming(path):
        given = checked(decode(path.read_bytes())) if path.exists() else {}
    flags = [as_flag(key, value) for key, value in given.items() if key in FLAGS and value is not False]
    own = {key: value for key, value in given.items() if key in OWN}
    if own.get("study", "").lower().endswith(".toml"):
        own["study"] = str(path.parent / own["study"])
    return Settings(path.parent / own.pop("results", "results"), flags=flags, **own)
