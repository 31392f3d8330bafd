"""--cool-down: waits for the CPUs' temperature to fall."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tare_model.errors import Stopped, TareError
from tare_model.parsing import format_limit
from tare_runner.machine.thermometers import hottest

DEFAULT_LIMIT, PAUSE = 600.0, 1.0


@dataclass(frozen=True)
class Cooling:
    celsius: float
    limit: float
    root: Path = Path("/")

    def temperature(self) -> float:
        if not (reading := hottest(self.root)):
            raise Stopped("the thermometer that --cool-down needs can no longer be read")
        return reading[0]

    def wait(self, say: Callable[[str], None]) -> tuple[float, float]:
        """Wait until it is cool or the limit has passed. Return the temperature reached, and the seconds waited."""
        started = time.monotonic()
        if (now := self.temperature()) > self.celsius:
            say(f"waiting up to {format_limit(self.limit)} to cool from {now:g} °C to {self.celsius:g} °C")
        while now > self.celsius and (left := started + self.limit - time.monotonic()) > 0:
            time.sleep(min(PAUSE, left))
            now = self.temperature()
        return now, round(time.monotonic() - started, 3)

    def require_reachable(self, say: Callable[[str], None]) -> None:
        """Refuse a temperature that this machine does not reach, since every measurement would wait for the limit."""
        if not hottest(self.root):
            raise TareError(
                "--cool-down needs a thermometer for the CPUs, and this machine shows none. A virtual machine has "
                "none; on bare metal, load the module coretemp (Intel) or k10temp (AMD)."
            )
        if (now := self.wait(say)[0]) > self.celsius:
            raise TareError(
                f"after {format_limit(self.limit)} of waiting the CPUs are at {now:g} °C, and not "
                f"{self.celsius:g} °C. Cool the machine better, or begin a run with a higher --cool-down or "
                "--cool-limit."
            )
