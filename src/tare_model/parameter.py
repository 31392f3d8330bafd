"""An engine's parameter: the values that it takes, and what each of them does."""

import re
import shlex
from dataclasses import dataclass, field
from enum import StrEnum

from tare_model.commands import Command, fill
from tare_model.mechanism import Mechanism
from tare_model.requirement import Requirement


@dataclass(frozen=True, kw_only=True)
class Effect:
    """What a parameter's value does. In a parameter that takes a pattern, $value stands for the user's text."""

    # These go where the engine's `run` has $options, and where its `enter` has $setup.
    options: Command = field(default_factory=list)
    setup: Command = field(default_factory=list)
    # The options of other parameters that begin with one of these are left out, since the engine refuses both.
    drops: list[str] = field(default_factory=list)
    # These run beside the engine before the container starts, and in the container once it has. Neither is timed.
    beside: Command = field(default_factory=list)
    inside: Command = field(default_factory=list)
    requires: list[Requirement] = field(default_factory=list)
    # Regular expressions, by fact. They must match what is seen from inside, or the setting has not taken effect.
    facts: dict[str, str] = field(default_factory=dict)
    # It sets a quota of CPU time, whose cost shows only in sustained work.
    quota: bool = False
    # It publishes a port, through which a network benchmark's traffic must come.
    publishes: bool = False
    # The options that let the peer reach a server on $port, or None if there is no way.
    publish: Command | None = field(default_factory=list[str])


class Format(StrEnum):
    """How a typed value is read. $value is then in the form that the kernel shows."""

    TEXT = "text"
    NUMBER = "number"
    # A size in m or g becomes its number of MiB.
    MEBIBYTES = "mebibytes"
    CPU_LIST = "cpu-list"
    # The text is split as a shell would split it, and the words are the options.
    WORDS = "words"


def read_cpu_list(text: str) -> set[int]:
    cpus: set[int] = set()
    for part in text.split(","):
        first, last = int(part.partition("-")[0]), int(part.rpartition("-")[2])
        if first > last:
            raise ValueError(f"{part} runs backwards")
        cpus.update(range(first, last + 1))
    return cpus


def write_cpu_list(cpus: set[int]) -> str:
    """Return them in the kernel's form, such as 0-2."""
    firsts, lasts = (sorted(cpu for cpu in cpus if cpu + step not in cpus) for step in (-1, 1))
    return ",".join(str(low) if low == high else f"{low}-{high}" for low, high in zip(firsts, lasts, strict=True))


def normalize(value: str, form: Format) -> str:
    match form:
        case Format.NUMBER:
            return f"{float(value):g}"
        case Format.MEBIBYTES:
            return str(int(re.sub(r"\D", "", value)) * (1024 if "g" in value.lower() else 1))
        case Format.CPU_LIST:
            return write_cpu_list(read_cpu_list(value))
    return value


@dataclass(frozen=True, kw_only=True)
class Parameter(Effect):
    """It takes either one of its named `values`, or any text that matches its `pattern`."""

    description: str
    default: str | None = None
    values: dict[str, Effect] = field(default_factory=dict)
    pattern: str = ""
    format: Format = Format.TEXT
    example: str = ""
    # Of words: by regular expression, what a word that matches it needs and must show.
    matching: dict[str, Effect] = field(default_factory=dict)
    # With this, `tare explain` turns it off to see what it costs.
    mechanism: Mechanism | None = None

    def fits_pattern(self, value: str) -> bool:
        try:
            return bool(re.fullmatch(self.pattern, value, re.DOTALL) and self.effect_of(value))
        except ValueError:
            return False

    def effect_of(self, value: str) -> Effect:
        if self.values:
            return self.values[value]
        if self.format == Format.WORDS:
            return self.effect_of_words(shlex.split(value))
        value = normalize(value, self.format)
        return Effect(
            options=fill(self.options, {"value": value}),
            setup=fill(self.setup, {"value": value}),
            beside=fill(self.beside, {"value": value}),
            requires=self.requires,
            facts={name: pattern.replace("$value", re.escape(value)) for name, pattern in self.facts.items()},
            quota=self.quota,
        )

    def effect_of_words(self, words: list[str]) -> Effect:
        matched = [each for pattern, each in self.matching.items() if any(re.fullmatch(pattern, w) for w in words)]
        return Effect(
            # A dollar sign of the user's names nothing of Tare's.
            options=[word.replace("$", "$$") for word in words],
            setup=[word for effect in matched for word in effect.setup],
            requires=[requirement for effect in matched for requirement in effect.requires],
            facts={name: pattern for effect in matched for name, pattern in effect.facts.items()},
            quota=any(effect.quota for effect in matched),
        )
