"""What an engine says of a parameter that can be turned off, to see what it costs."""

from dataclasses import dataclass, field

from tare_model.serialization import stored_as

# As a parameter's value, it takes back what a variant or a named platform has set.
DEFAULT = "default"
# As the value that turns a mechanism off, it leaves that value to a look at the workload.
CHOSEN = ""
# Turning one of these off gives up more than turning off any before it. None stands for every other mechanism.
BY_PRICE = (
    *("copy-up", "nofile", "shm", "dns", "threads", "tty", "files", "platform", "runtime", "mtu", "slirp", "proxy"),
    *("log", "storage", None, "cgroups", "network", "netstack", "apparmor", "seccomp", "kernel"),
)


def price_of(parameter: str) -> int:
    return BY_PRICE.index(parameter if parameter in BY_PRICE else None)


@dataclass(frozen=True, kw_only=True)
class Mechanism:
    # What a sentence calls it, such as "the overlay layer".
    title: str
    # What to do, such as "write to a volume"; how, in the engine's own words; and what is lost by that.
    advice: str
    how: str
    gives_up: str = field(metadata=stored_as("givesUp"))
    # The value that turns it off. A limit has none, and is taken away.
    off: str = DEFAULT
    # If it has any, it is in use only at these values. None stands for a parameter that is not set.
    on: list[str | None] = field(default_factory=list)
    # Regular expressions, by fact, that match where it is in use.
    facts: dict[str, str] = field(default_factory=dict)
    # If they do not match, the machine cannot give it, for this reason. With no reason, it is simply not in use.
    lacking: str = ""
    # The parameters that need it. While one of them is set, it cannot be turned off alone.
    carries: list[str] = field(default_factory=list)
    # The mechanisms that go with it, and so cannot be turned off as well.
    replaces: list[str] = field(default_factory=list)
    # Only a start shows whether the machine can turn it off.
    may_fail: bool = field(default=False, metadata=stored_as("mayFail"))
    # Unless its parameter is set, the engine itself turns it off wherever the machine can.
    automatic: bool = False
    # The part of its cost to a user's own workload that turning it off does not remove.
    misses: str = ""
    # What turning it off compares, where that is less than its name suggests.
    compares: str = ""
