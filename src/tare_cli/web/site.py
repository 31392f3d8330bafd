"""What the server was started with. The page can offer nothing beyond it."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tare_cli.request.target import Target
from tare_model.errors import TareError

# It has a space, which no SSH destination has.
THIS_MACHINE = "this machine"


class NotServed(TareError):
    """The path is outside the served folder, or is not there. The page does not say which."""


@dataclass(frozen=True, kw_only=True)
class Site:
    # It has no symbolic link in it.
    root: Path
    token: str
    # The command that starts Tare.
    program: Sequence[str]
    target: Target
    # These are by the name under which the page offers them.
    study_files: Mapping[str, Path] = field(default_factory=dict)
    # The flag of each command, image and Dockerfile that is offered.
    workloads: Mapping[str, str] = field(default_factory=dict)
    destinations: Sequence[str] = ()
    ssh_config: Path | None = None
    scratch: Path | None = None

    @property
    def machines(self) -> list[str]:
        return [THIS_MACHINE, *self.destinations]

    @property
    def prefix(self) -> str:
        """The path that the page's addresses begin with. It follows from the token, and does not give it away."""
        return f"/~{hashlib.sha256(self.token.encode()).hexdigest()[:16]}"

    @property
    def studies(self) -> list[str]:
        return [*self.target.catalog.studies, *self.study_files]

    def confine(self, path: Path) -> Path:
        """Return the path with its links followed, or raise NotServed if that leaves the served folder."""
        try:
            if (resolved := path.resolve()).is_relative_to(self.root):
                return resolved
        except (OSError, RuntimeError, ValueError):
            pass
        raise NotServed(f"{path.name} is not in the served folder")
