"""A running platform's own cgroup: whether it has a quota of CPU time, and how long it has been held back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from tare_runner.sandbox.channel import Channel

# A quota is renewed this often, in seconds, unless an engine is told otherwise.
QUOTA_PERIOD = 0.1
READ_STAT = ["sh", "-c", 'cat "/sys/fs/cgroup$(sed -n "s/^0:://p" /proc/self/cgroup)/cpu.stat"']


def parse_counters(text: str) -> dict[str, float]:
    """Return, in seconds, what the agent's `counters` printed: the time throttled, and the stalls by resource."""
    found = re.findall(r"/(cpu|memory|io)\.pressure:some .* total=(\d+)$", text, re.MULTILINE)
    found += re.findall(r":(throttled)_usec (\d+)$", text, re.MULTILINE)
    return {name: int(microseconds) / 1e6 for name, microseconds in found}


def parse_periods(text: str) -> dict[str, float]:
    """Return how many periods of its quota the cgroup has run in, and in how many it was throttled."""
    names = {"periods": "periods", "throttled": "throttled_periods"}
    return {
        names[name]: int(count) for name, count in re.findall(r"^nr_(periods|throttled) (\d+)$", text, re.MULTILINE)
    }


@dataclass
class Cgroup:
    channel: Channel
    limit: float
    # What the platform looks like from inside.
    facts: Mapping[str, str]
    before: dict[str, float] = field(default_factory=dict)

    @property
    def has_quota(self) -> bool:
        return self.facts.get("cpu_limit", "none") != "none"

    def read_counters(self) -> dict[str, float]:
        if self.facts.get("own_cgroup") != "yes":
            return {}
        counters = parse_counters(self.channel.job(["counters"], self.limit).output)
        return counters | (parse_periods(self.channel.job(READ_STAT, self.limit).output) if self.has_quota else {})

    def start_counting(self) -> None:
        self.before = self.read_counters()

    def count(self) -> dict[str, float]:
        return {name: round(after - self.before.get(name, 0), 6) for name, after in self.read_counters().items()}
