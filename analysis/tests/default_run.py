"""Simulates a default run: a pilot of sliced rounds, and then more for the benchmarks that have an open figure."""

import random
from typing import NamedTuple

from journals import header, read

from tare_model.contrast import Contrast, Term

PLATFORMS = ["native", "native:control", "podman", "podman:rootless", "docker", "nspawn"]
OVERLAYS = ("podman", "podman:rootless", "docker")
# The most rounds stand for the budget.
PILOT, MOST_ROUNDS, SLICES = 10, 14, 20


class Work(NamedTuple):
    subject: str
    label: str
    unit: str
    native: float
    # The value on an overlay and a bridge, as a multiple of native's.
    factor: float
    # The deviation of a round's value. With these, ten rounds give intervals of 1 to 6%, as they do on two cores.
    noise: float


WORK = {
    "cpu": Work("CPU", "Finding primes", "1/s", 3900, 1, 0.014),
    "memory": Work("memory", "Writing to memory", "MiB/s", 21000, 1, 0.028),
    "cached": Work("disk", "Cached file writes", "1/s", 180000, 0.9, 0.032),
    "fsync": Work("disk", "Writes with fsync", "1/s", 2100, 1, 0.014),
    "create": Work("disk", "Creating files", "1/s", 42000, 0.65, 0.045),
    "server": Work("disk", "A file server's work", "MB/s", 900, 0.8, 0.045),
    "direct": Work("disk", "Direct reads", "IO/s", 60000, 1, 0.045),
    "send": Work("network", "Sending over TCP", "bit/s", 42e9, 0.88, 0.056),
    "receive": Work("network", "Receiving over TCP", "bit/s", 41e9, 0.88, 0.056),
    "udp": Work("network", "Sending over UDP", "bit/s", 4e9, 0.7, 0.056),
    "ping": Work("network", "A round trip", "ms", 0.03, 1.87, 0.012),
    "startup": Work("start-up", "Starting and stopping", "s", 0.0015, 260, 0.04),
}


def direction(work):
    return "lower" if work.unit in ("s", "ms") else "higher"


def measure(work, platform, docker_keeps, noise, chance):
    keeps = (docker_keeps if platform == "docker" else 1) * chance.lognormvariate(0, noise * work.noise)
    value = work.native * (work.factor if platform in OVERLAYS else 1)
    return value * keeps if direction(work) == "higher" else value / keeps


def is_open(values, request):
    pairs = ([Term(1, values[name]), Term(-1, values["native"])] for name in PLATFORMS[2:])
    return not all(request.stop.is_settled(Contrast(terms, pilot=request.stop.pilot).estimate) for terms in pairs)


def default_run(seed=1, docker_keeps=1.0, noise=1.0, sliced=True):
    """Return a journal's entries. Unless it is sliced, the run is the first release's: four rounds and no more."""
    chance, rounds = random.Random(seed), PILOT if sliced else 4
    schedule = {"schedule": "slices", "budget": 300} if sliced else {}
    first = header(
        PLATFORMS, rounds=rounds, study="quick", benchmarks=list(WORK), machine={"virtual": True}, **schedule
    )
    first["manifest"]["benchmarks"] = {
        name: {
            "subject": work.subject,
            "metrics": {"value": {"unit": work.unit, "better": direction(work), "label": work.label}},
            "scales": {"quick": {}},
            "peer": {} if work.subject == "network" else None,
        }
        for name, work in WORK.items()
    }
    samples, request = [], read([first]).request
    for name, work in WORK.items():
        values = {platform: {} for platform in PLATFORMS}
        for number in range(1, (MOST_ROUNDS if sliced else rounds) + 1):
            if number > rounds and not is_open(values, request):
                break
            # The machine's speed in this round, which pairing cancels.
            speed = chance.lognormvariate(0, 0.03)
            for platform in PLATFORMS:
                value = values[platform][number] = speed * measure(work, platform, docker_keeps, noise, chance)
                where = {"case": platform, "benchmark": name, "round": number}
                samples.append(
                    {"type": "sample", **where, "values": {"value": value}, "seconds": 0.4, "slices": SLICES * sliced}
                )
    return [first, *samples, {"type": "end"}]
