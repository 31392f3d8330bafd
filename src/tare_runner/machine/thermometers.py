"""The temperature of the CPUs."""

import re
from pathlib import Path

from tare_runner.machine.files import read_text


def find_thermometers(root: Path) -> dict[str, str]:
    """Return, by path, the name of each thermometer of the CPUs. A disk's or a radio's says nothing about them."""
    names: dict[str, str] = {}
    for chip in sorted(root.glob("sys/class/hwmon/*")):
        if (name := read_text(chip / "name")) in ("coretemp", "k10temp", "zenpower"):
            labels = {path: read_text(str(path).removesuffix("input") + "label") for path in chip.glob("temp*_input")}
            # Where AMD gives both, Tctl is Tdie plus an offset for the fans.
            has_die = "Tdie" in labels.values()
            names |= {str(path): name for path, label in labels.items() if label != "Tctl" or not has_die}
    zones = {str(path): read_text(path.with_name("type")) for path in sorted(root.glob("sys/class/thermal/*/temp"))}
    names |= {path: name for path, name in zones.items() if re.search("(?i)cpu|soc|core|cluster|pkg|package", name)}
    return names or {path: name for path, name in zones.items() if name == "acpitz"}


def hottest(root: Path) -> tuple[float, str] | None:
    """Return degrees Celsius, and the sensor's name. A sensor that is switched off reads zero or less."""
    readings = ((read_text(path), name) for path, name in find_thermometers(root).items())
    return max(((int(text) / 1000, name) for text, name in readings if text.isdigit() and int(text)), default=None)
