"""The outcome of one check on a run."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    OK = "ok"
    WARNING = "warning"
    UNKNOWN = "not checked"


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    finding: str
    advice: str = ""
