"""Estimates how much of the watched time passed in some of the kernel's functions, on the CPU and off it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from tare_cli.inspection.watch import Look, Observation

# With fewer than these, one chance sighting would pass for a large share.
LEAST_SAMPLES, LEAST_HITS, LEAST_LOOKS = 30, 5, 3
LEAST_CPUS = 0.02


@dataclass(frozen=True)
class Functions:
    """A stack matches if it has a function of the first pattern, and none of the second."""

    pattern: str
    but: str = ""

    def matches(self, stack: frozenset[str]) -> bool:
        has_one, has_other = (any(map(re.compile(each).fullmatch, stack)) for each in (self.pattern, self.but))
        return has_one and not has_other

    def count(self, stacks: Iterable[frozenset[str]]) -> int:
        return sum(map(self.matches, stacks))


def has_profile(seen: Observation) -> bool:
    return len(seen.samples) >= LEAST_SAMPLES and seen.cpu_seconds / seen.seconds >= LEAST_CPUS


def find_share_of_looks(seen: Observation, test: Callable[[Look], object]) -> float:
    count = sum(bool(test(look)) for look in seen.looks)
    return count / len(seen.looks) if count >= LEAST_LOOKS else 0


def find_activity(seen: Observation) -> float:
    """Return for what share of the time it ran or wanted to. Work that waits for a CPU is slowed in proportion."""
    return min(max(seen.cpu_seconds / seen.seconds, find_share_of_looks(seen, lambda look: look.running)), 1)


def find_share(seen: Observation, functions: Functions) -> float | None:
    """Return nothing if it was seen too seldom to tell."""
    hits = functions.count(seen.samples) if has_profile(seen) else 0
    running = find_activity(seen) * hits / len(seen.samples) if hits >= LEAST_HITS else 0
    return min(running + find_share_of_looks(seen, lambda look: functions.matches(look.blocked_in)), 1) or None
