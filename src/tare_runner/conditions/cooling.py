"""The CPUs' temperature, and --cool-down: waiting for it to fall."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tare_model.errors import Stopped, TareError
from tare_runner.machine import read
from tare_runner.progress import duration

DEFAULT_LIMIT, PAUSE = 600.0, 1.0


def thermometers(root: Path) -> dict[str, str]:
    """By path, the name of each that measures the CPUs. A disk's or a radio's says nothing about them."""
    found: dict[str, str] = {}
    for chip in sorted(root.glob("sys/class/hwmon/*")):
        if (name := read(chip / "name")) in ("coretemp", "k10temp", "zenpower"):
            labels = {path: read(str(path).removesuffix("input") + "label") for path in chip.glob("temp*_input")}
            # Where AMD gives both, Tctl is Tdie plus an offset for the fans.
            found |= {str(p): name for p, label in labels.items() if label != "Tctl" or "Tdie" not in labels.values()}
    zones = {str(path): read(path.with_name("type")) for path in sorted(root.glob("sys/class/thermal/*/temp"))}
    found |= {path: name for path, name in zones.items() if re.search("(?i)cpu|soc|core|cluster|pkg|package", name)}
    return found or {path: name for path, name in zones.items() if name == "acpitz"}


def hottest(root: Path) -> tuple[float, str] | None:
    """Degrees Celsius, and the sensor's name. One that is switched off reads zero or less."""
    readings = ((read(path), name) for path, name in thermometers(root).items())
    return max(((int(text) / 1000, name) for text, name in readings if text.isdigit() and int(text)), default=None)


@dataclass(frozen=True)
class Cooling:
    celsius: float
    limit: float
    root: Path = Path("/")

    def temperature(self) -> float:
        if not (found := hottest(self.root)):
            raise Stopped("the thermometer that --cool-down needs can no longer be read")
        return found[0]

    def wait(self, say: Callable[[str], None]) -> dict[str, float]:
        """Until it is cool or the limit has passed. Returns the `celsius` that it came to, and the `seconds`."""
        started = time.monotonic()
        if (now := self.temperature()) > self.celsius:
            say(f"waiting up to {duration(self.limit)} to cool from {now:g} °C to {self.celsius:g} °C")
        while now > self.celsius and (left := started + self.limit - time.monotonic()) > 0:
            time.sleep(min(PAUSE, left))
            now = self.temperature()
        return {"celsius": now, "seconds": round(time.monotonic() - started, 3)}

    def require_reachable(self, say: Callable[[str], None]) -> None:
        """Otherwise every measurement would wait for the whole limit."""
        if not hottest(self.root):
            raise TareError(
                "--cool-down needs a thermometer for the CPUs, and this machine shows none. A virtual machine has "
                "none; on bare metal, load the module coretemp (Intel) or k10temp (AMD)."
            )
        if (now := self.wait(say)["celsius"]) > self.celsius:
            raise TareError(
                f"after {duration(self.limit)} of waiting the CPUs are at {now:g} °C, and not {self.celsius:g} °C. "
                "Cool the machine better, or begin a run with a higher --cool-down or --cool-limit."
            )
