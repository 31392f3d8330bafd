"""How a command starts: as which user, in which folder and with which variables."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

# An engine sets this where the image does not.
DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclass(frozen=True, kw_only=True)
class Process:
    # Outside an image there is none, and the command keeps the agent's user, variables and, with no other, its folder.
    user: str | None = None
    folder: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    # Tare's stopwatch, and a command of the user's, come between these two.
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    # It does not start if it could write to one of these folders.
    read_only: list[str] = field(default_factory=list, repr=False)

    @classmethod
    def in_debian(cls, nix_paths: Sequence[str]) -> "Process":
        return cls(environment=cls.of_image({}, nix_paths).environment)

    @classmethod
    def of_image(cls, config: dict[str, Any], nix_paths: Sequence[str] = ()) -> "Process":
        """Return the image's own process, with the programs of the Nix packages first on its PATH."""
        variables = (variable.partition("=") for variable in config.get("Env") or [])
        environment = {"PATH": DEFAULT_PATH} | {name: value for name, _, value in variables}
        environment["PATH"] = ":".join([*(f"{path}/bin" for path in nix_paths), environment["PATH"]])
        return cls(
            user=config.get("User") or "",
            folder=config.get("WorkingDir") or "/",
            environment=environment,
            after=[*(config.get("Entrypoint") or []), *(config.get("Cmd") or [])],
        )

    def running(self, command: str | None) -> "Process":
        """Return it with a line of shell, if there is one, in place of the image's own command."""
        return replace(self, after=[command]) if command else self

    @property
    def is_root(self) -> bool:
        return (self.user or "").partition(":")[0] in ("", "0", "root")

    def encode(self) -> bytes:
        """Return the file that instruments/workloads/start.c reads."""
        records = [
            *([] if self.user is None else [f"u{self.user}"]),
            *([f"d{self.folder}"] if self.folder else []),
            *(f"e{name}={value}" for name, value in self.environment.items()),
            *(f"r{folder}" for folder in self.read_only),
            *(f"b{word}" for word in self.before),
            *(f"a{word}" for word in self.after),
        ]
        return "".join(f"{record}\0" for record in records).encode(errors="surrogateescape")
