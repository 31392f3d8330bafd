"""tare.toml: how a host is told what to run when nobody is at its keyboard."""

import base64
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_cli.toml_file import parse_toml, read_text
from tare_model.errors import TareError, UsageError, errors_in
from tare_model.settings import SETTINGS, SWITCH, TEXT

# On NixOS, the module writes this one.
NIXOS_CONFIG = Path("/etc/tare.toml")
CARD_CONFIG = Path("/boot/tare.toml")
COMPLAINT_FILE = "tare-error.txt"
# These keys become flags of `tare run`, which checks their values.
RUN_SETTINGS = {setting.name: setting for setting in SETTINGS if setting.toml}
# These are the fields of Config.
APPLIANCE_KEYS = {
    "study": TEXT,
    "results": TEXT,
    "ssh_key": TEXT,
    "start_at_boot": SWITCH,
    "power_off": SWITCH,
    "xen": SWITCH,
}
KEYS = {name: setting.toml for name, setting in RUN_SETTINGS.items()} | APPLIANCE_KEYS


@dataclass(frozen=True)
class Config:
    results: Path
    study: str = "quick"
    flags: list[str] = field(default_factory=list)
    ssh_key: str = ""
    start_at_boot: bool = True
    power_off: bool = False
    xen: bool = False


def find_config() -> Path:
    # A NixOS image names a file on its FAT partition, which need not exist.
    if (on_card := os.environ.get("TARE_CARD_CONFIG")) and Path(on_card).exists():
        return Path(on_card)
    return NIXOS_CONFIG if NIXOS_CONFIG.exists() else CARD_CONFIG


def write_complaint(config_path: Path, error: TareError) -> None:
    """Write the error beside tare.toml, since the card may be all that its owner can read."""
    config_path.with_name(COMPLAINT_FILE).write_text(f"{error}\n")
    os.sync()


def is_public_key(line: str) -> bool:
    match = re.match(r"((?:ssh|ecdsa|sk)-\S+) ((?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/=]{4})?)(\s|$)", line)
    if not match or len(match[2]) < 68:
        return False
    try:
        # A key's data begins with its type, after a length of four bytes.
        return base64.b64decode(match[2])[4:].startswith(match[1].encode())
    except ValueError:
        return False


def parse_config(text: str) -> dict[str, Any]:
    table = parse_toml(text, KEYS, may_be_empty=["ssh_key"])
    keys = [line.strip() for line in table.get("ssh_key", "").splitlines() if line.strip()]
    if not all(map(is_public_key, keys)):
        raise UsageError("ssh_key must be the whole line of a public key file, such as ~/.ssh/id_ed25519.pub")
    if table.get("xen") and (clashing := [key for key in ("tune", "neighbour") if table.get(key)]):
        raise UsageError(f"xen cannot go with {clashing[0]}, which would hold only for the boot without Xen")
    return table | {"ssh_key": "\n".join(keys)}


def read_config(path: Path) -> Config:
    with errors_in(path):
        table = parse_config(read_text(path)) if path.exists() else {}
    flags = [
        argument
        for key, value in table.items()
        if key in RUN_SETTINGS and value is not False
        for argument in RUN_SETTINGS[key].as_arguments(value)
    ]
    values = {key: value for key, value in table.items() if key in APPLIANCE_KEYS}
    if values.get("study", "").lower().endswith(".toml"):
        values["study"] = str(path.parent / values["study"])
    return Config(path.parent / values.pop("results", "results"), flags=flags, **values)
