"""Turns the form into the arguments of `tare run`. Each value is a known name, or goes through its own parser."""

import contextlib
import json
import math
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from tare_cli.request.parameters import resolve_parameters
from tare_cli.request.study import DEFAULT_STUDY, choose_study
from tare_cli.web.offers import (
    FURTHER_SETTINGS,
    LOAD_SETTINGS,
    MAIN_SETTINGS,
    list_choices,
    offer_engines,
    offer_numbers,
    offer_parameters,
)
from tare_cli.web.site import Site
from tare_model.benchmark import SCALES, Parameters
from tare_model.errors import UsageError, require_known
from tare_model.flags import Flags
from tare_model.platform import CONTROL, NATIVE, Platform
from tare_model.settings import SETTINGS_BY_NAME
from tare_model.study import Study

FOLDER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}")
LONGEST_VALUE = 500
# An error that is about no field of the form has this name.
WHOLE_FORM = "plan"
FIELDS_OF = {"ssh": ["machines"], "platforms": ["platforms", "more_platforms"]}


def parse_amount(text: str) -> float:
    with contextlib.suppress(ValueError):
        if math.isfinite(float(text)):
            return int(text) if text.removeprefix("-").isdecimal() else float(text)
    raise UsageError(f"'{text}' is not a number")


@dataclass(frozen=True)
class Form:
    site: Site
    fields: Mapping[str, Sequence[str]]
    # By field, what is wrong with it. Reading a field adds to these.
    errors: dict[str, str] = field(default_factory=dict)

    def text(self, name: str) -> str:
        return "".join(self.fields.get(name, [])[:1]).strip()

    def is_ticked(self, name: str, value: str) -> bool:
        return value in self.fields.get(name, [])

    def mentions(self, names: Sequence[str]) -> bool:
        """Return whether any of these fields has a value or an error, so that its part of the form must be open."""
        return any(self.text(name) or name in self.errors for name in names)

    @contextlib.contextmanager
    def blame(self, name: str) -> Iterator[None]:
        try:
            yield
        except UsageError as error:
            self.errors.setdefault(name, str(error))

    def list_fields(self, about: str) -> list[str]:
        """Return the fields that the user filled in for a setting, as `TareError.about` names it."""
        kind, _, name = about.partition(".")
        if kind == "platform" and name in self.text("more_platforms"):
            return ["more_platforms"]
        group = {"benchmark": f"benchmark.{name}.", "platform": f"engine.{name.partition(':')[0]}."}.get(kind)
        if not group:
            return [each for each in FIELDS_OF.get(about, [about]) if self.text(each)]
        filled = [each for each in self.fields if each.startswith(group) and self.text(each)]
        # Of several, any may be at fault.
        return [f"{kind}s.{group.split('.')[1]}"] if filled[1:] else filled

    def find_field(self, about: Sequence[str]) -> str:
        return next((field for each in about for field in self.list_fields(each)), WHOLE_FORM)

    def read_ticked(self, name: str, kind: str, known: Collection[str]) -> list[str]:
        for value in self.fields.get(name, []):
            with self.blame(name):
                require_known(kind, value, known)
        return [value for value in known if self.is_ticked(name, value)]

    @property
    def study_name(self) -> str:
        return self.text("study") or DEFAULT_STUDY

    def read_study(self) -> Study:
        with self.blame("study"):
            require_known("study", self.study_name, self.site.studies)
            argument = str(self.site.study_files.get(self.study_name, self.study_name))
            return choose_study(Flags(study=argument), self.site.target).definition
        return self.site.target.catalog.studies[DEFAULT_STUDY]

    def require_platform(self, name: str, study: Study) -> None:
        engines = self.site.target.catalog.with_named_platforms(study.named_platforms).engines
        Platform(name).validate(engines)
        if "," in name:
            raise UsageError("a value with a comma in it needs [platform.NAME] in a study file")
        for layer in Platform(name).layers:
            if refused := dict(layer.settings).keys() - offer_parameters(engines[layer.engine]).keys():
                raise UsageError(
                    f"the page cannot set {min(refused)}. Put it in a study file, and serve that with --study."
                )

    def read_platforms(self, study: Study) -> list[str]:
        engines, platforms = offer_engines(self.site), []
        for name in self.read_ticked("platforms", "platform", [NATIVE, CONTROL, *engines]):
            settings = []
            for key in offer_parameters(engines[name]) if name in engines else ():
                if value := self.text(f"engine.{name}.{key}"):
                    with self.blame(f"engine.{name}.{key}"):
                        engines[name].with_settings({key: value})
                        self.require_platform(f"{name}:{key}={value}", study)
                    settings.append(f"{key}={value}")
            platforms.append(":".join([name, *settings]))
        for name in self.text("more_platforms").replace(",", " ").split():
            with self.blame("more_platforms"):
                self.require_platform(name, study)
            platforms.append(name)
        return platforms

    def read_settings(self, study: Study) -> list[str]:
        arguments = []
        for name in (*MAIN_SETTINGS, *LOAD_SETTINGS, *FURTHER_SETTINGS):
            setting, text = SETTINGS_BY_NAME[name], self.text(name)
            if not text:
                continue
            with self.blame(name):
                if len(text) > LONGEST_VALUE or not text.isprintable():
                    raise UsageError(f"it must be one line of at most {LONGEST_VALUE} characters")
                if choices := list_choices(self.site, name):
                    require_known(name, text, choices)
                if name in ("rate", "connections") and not parse_amount(text) > 0:
                    raise UsageError("it must be above 0")
                if name == "http" and not text.startswith("/"):
                    raise UsageError("a path begins with /")
                # A label, such as b, has none of a platform's settings.
                if name == "reference" and "=" in text:
                    self.require_platform(text, study)
                setting.parse(text)
                arguments.append(setting.as_argument(text if setting.metavar else True))
        return arguments

    def read_numbers(self, study: Study, benchmarks: Sequence[str]) -> dict[str, Parameters]:
        target, scale = self.site.target, self.text("scale") if self.text("scale") in SCALES else study.scale
        definitions, sizes = target.catalog.benchmarks[target.host], target.machine.capabilities.sizes
        numbers: dict[str, Parameters] = {}
        for name in benchmarks:
            for key in offer_numbers(self.site, definitions[name]):
                if text := self.text(f"benchmark.{name}.{key}"):
                    with self.blame(f"benchmark.{name}.{key}"):
                        if self.study_name in self.site.study_files:
                            raise UsageError(f"{self.study_name} is a file, so its parameters are set in it")
                        number = parse_amount(text)
                        # Each is tried with only the good ones before it, so that it is not blamed for another.
                        tried = numbers.get(name, {}) | {key: number}
                        # Whether no time is allowed depends on the others, so the command judges that.
                        if number or key != "time":
                            resolve_parameters(replace(study, parameters={name: tried}), definitions, scale, sizes)
                        numbers[name] = tried
        return numbers

    def write_study(self, study: Study, benchmarks: Sequence[str]) -> str:
        """Return the study file that the benchmarks' parameters need, or nothing if none is set."""
        if not (numbers := self.read_numbers(study, benchmarks)):
            return ""
        lines = [f"based_on = {json.dumps(self.study_name)}", f"benchmarks = {json.dumps(benchmarks)}"]
        for name, values in numbers.items():
            lines += ["", f"[parameters.{json.dumps(name)}]", *(f"{key} = {value!r}" for key, value in values.items())]
        return "\n".join(lines) + "\n"

    def read_machines(self) -> list[str]:
        if not (machines := self.read_ticked("machines", "machine", self.site.machines)):
            self.errors.setdefault("machines", "choose at least one machine")
        return machines

    def read_start(self) -> float:
        if not (text := self.text("start")):
            return time.time()
        try:
            start = datetime.fromisoformat(text).timestamp()
        except (ValueError, OverflowError):
            self.errors["start"] = f"'{text}' is not a date and time, such as 2031-05-17T22:00"
            return 0
        # The field has no seconds, so this minute still counts.
        if start < time.time() - 60:
            self.errors["start"] = "that time has passed. Leave it empty to start as soon as the machine is free."
        return start
