"""Turns the form into the arguments of `tare run`. Each value is a known name, or goes through its own parser."""

import contextlib
import json
import math
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from tare_cli.request.parameters import resolve_parameters, settable_parameters
from tare_cli.request.study import DEFAULT_STUDY, choose_study
from tare_cli.web.site import Site
from tare_model.benchmark import SCALES, Benchmark, Parameters
from tare_model.engine import Engine
from tare_model.errors import UsageError, require_known
from tare_model.flags import Flags
from tare_model.parameter import Format, Parameter
from tare_model.platform import CONTROL, NATIVE, Platform
from tare_model.requirement import Need
from tare_model.settings import SETTINGS_BY_NAME
from tare_model.study import Study

# These are all the settings that the page can give. None of them takes a path, a machine or a command.
MAIN_SETTINGS = ("name", "scale", "rounds")
FURTHER_SETTINGS = (
    *("precision", "budget", "reference", "schedule", "neighbour", "era"),
    *("guest_cpus", "guest_memory", "timeout", "seed", "tune"),
)
FOLDER_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}")
LONGEST_VALUE = 500


def offer_engines(site: Site) -> dict[str, Engine]:
    """Return those that get a box to tick. A variant can be typed, or made of its engine's parameters."""
    engines = site.target.catalog.engines
    return {name: engine for name, engine in engines.items() if ":" not in name and not engine.needs(Need.SETTING)}


def offer_parameters(engine: Engine) -> dict[str, Parameter]:
    """Words that go to the engine as they are could mount or run anything, so they are for a study file."""
    return {name: parameter for name, parameter in engine.parameters.items() if parameter.format != Format.WORDS}


def offer_numbers(site: Site, benchmark: Benchmark) -> list[str]:
    sizes = site.target.machine.capabilities.sizes
    return sorted(
        {name for scale in benchmark.scales for name in settable_parameters(benchmark, scale, sizes)} - {"seconds"}
    )


def list_choices(site: Site, setting: str) -> Sequence[str]:
    return {"scale": SCALES, "era": site.target.catalog.eras}.get(setting, SETTINGS_BY_NAME[setting].choices)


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

    def read_ticked(self, name: str, kind: str, known: Collection[str]) -> list[str]:
        for value in self.fields.get(name, []):
            with self.blame(name):
                require_known(kind, value, known)
        return [value for value in known if self.is_ticked(name, value)]

    @property
    def study_name(self) -> str:
        return self.text("study") or DEFAULT_STUDY

    @property
    def study_argument(self) -> str:
        return str(self.site.study_files.get(self.study_name, self.study_name))

    def read_study(self) -> Study:
        with self.blame("study"):
            require_known("study", self.study_name, self.site.studies)
            return choose_study(Flags(study=self.study_argument), self.site.target).definition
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
        for name in (*MAIN_SETTINGS, *FURTHER_SETTINGS):
            setting, text = SETTINGS_BY_NAME[name], self.text(name)
            if not text:
                continue
            with self.blame(name):
                if len(text) > LONGEST_VALUE or not text.isprintable():
                    raise UsageError(f"it must be one line of at most {LONGEST_VALUE} characters")
                if choices := list_choices(self.site, name):
                    require_known(name, text, choices)
                if name == "reference":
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
                        numbers.setdefault(name, {})[key] = parse_amount(text)
                        resolve_parameters(replace(study, parameters={name: numbers[name]}), definitions, scale, sizes)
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
