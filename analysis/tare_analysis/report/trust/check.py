"""The outcome of one check on a run."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    UNKNOWN = "not checked"


@dataclass(frozen=True)
class Check:
    name: str
    state: Status
    finding: str
    advice: str = ""
