"""What one row of the table in settings.py says about an option of `run`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from tare_model.request import Request


class Reuse(Enum):
    """What `run --like` does with the value that the earlier run had."""

    # The request does not record it, or code of its own repeats it, as with the flags of a workload.
    NEVER = auto()
    # It is taken, unless the flag is given.
    TAKE = auto()
    # The user must give it again. A folder may be someone else's, and this setting writes to a device, changes the
    # machine or reaches another.
    ASK = auto()


@dataclass(frozen=True)
class Setting:
    # The field of `Flags` that holds it. It is also its key in TOML, and its flag unless `spelling` says otherwise.
    name: str
    # What stands for its value in the help. A switch has none.
    metavar: str
    help: str
    parse: Callable[[str], object] = str
    choices: tuple[str, ...] = ()
    spelling: str = ""
    # The flag may be given several times, and the field is a list.
    repeats: bool = False
    # The types that its key may have in tare.toml. With none, that file cannot set it.
    toml: tuple[type, ...] = ()
    # A study can set it too, in its field of the same name.
    in_study: bool = False
    reuse: Reuse = Reuse.NEVER
    # `--without` can leave it out of `--like`.
    droppable: bool = False
    # The setting that it only qualifies. It is reused, and left out, together with that one.
    qualifies: str = ""
    # It can move the figures, so the report lists it and `compare` names a change in it.
    provenance: bool = False
    # What the report calls it, the unit that follows its value, and what it says when the setting was not given.
    label: str = ""
    unit: str = ""
    unset: str = "none"
    # Finds the flag's value in a request, where that is not the field of the same name.
    read: Callable[[Request], object] | None = None

    @property
    def flag(self) -> str:
        return self.spelling or f"--{self.name.replace('_', '-')}"

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ")

    @property
    def is_recorded(self) -> bool:
        return self.reuse != Reuse.NEVER

    def value_in(self, request: Request) -> object:
        """Return the value that the flag had in a run, or None if it was not given."""
        value = self.read(request) if self.read else request.option(self.name)
        return None if value is False or value == [] else value

    def as_argument(self, value: object) -> str:
        """Return the argument that gives it this value."""
        if value is True:
            return self.flag
        return f"{self.flag}={','.join(value) if isinstance(value, list) else value}"

    def as_arguments(self, value: object) -> list[str]:
        """Return them for a flag that may be repeated."""
        return list(map(self.as_argument, value if self.repeats and isinstance(value, list) else [value]))

    def describe(self, request: Request) -> str:
        """Return its value in a run, in words."""
        value = self.value_in(request)
        if value is None:
            return self.unset
        if isinstance(value, list):
            return ", ".join(value)
        if isinstance(value, float):
            return f"{value:g}{self.unit}"
        return "yes" if value is True else f"{value}{self.unit}"
