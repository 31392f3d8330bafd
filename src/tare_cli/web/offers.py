"""What the form offers: settings, engines and their parameters, and those of benchmarks."""

from collections.abc import Sequence

from tare_cli.request.parameters import settable_parameters
from tare_cli.web.site import Site
from tare_model.benchmark import SCALES, Benchmark
from tare_model.engine import Engine
from tare_model.parameter import Format, Parameter
from tare_model.requirement import Need
from tare_model.settings import SETTINGS_BY_NAME

# These are all the settings that the page can give. None of them takes a path, a machine or a command.
MAIN_SETTINGS = ("name", "scale", "rounds", "neighbour")
LOAD_SETTINGS = ("port", "http", "rate", "connections", "duration")
FURTHER_SETTINGS = (
    *("precision", "budget", "reference", "max_loss", "schedule", "era"),
    *("guest_cpus", "guest_memory", "timeout", "seed", "tune"),
)
# Of the benchmarks' parameters, these have a unit that their name does not give.
UNITS = {"time": " s", "warmup": " s", "omit": " s"}


def offer_engines(site: Site) -> dict[str, Engine]:
    """Return those that get a box to tick. A variant can be typed, or made of its engine's parameters."""
    engines = site.target.catalog.engines
    return {name: engine for name, engine in engines.items() if ":" not in name and not engine.needs(Need.SETTING)}


def offer_parameters(engine: Engine) -> dict[str, Parameter]:
    """Words that go to the engine as they are could mount or run anything, so they are for a study file."""
    return {name: parameter for name, parameter in engine.parameters.items() if parameter.format != Format.WORDS}


def offer_numbers(site: Site, benchmark: Benchmark) -> dict[str, str]:
    """Return each parameter with its default at each scale, in words."""
    sizes, defaults = site.target.machine.capabilities.sizes, dict[str, list[str]]()
    for scale in (scale for scale in SCALES if scale in benchmark.scales):
        for name, value in settable_parameters(benchmark, scale, sizes).items():
            defaults.setdefault(name, []).append(f"{value:.12g}{UNITS.get(name, '')} at {scale} scale")
    return {name: ", ".join(texts) for name, texts in sorted(defaults.items()) if name != "seconds"}


def list_choices(site: Site, setting: str) -> Sequence[str]:
    return {"scale": SCALES, "era": site.target.catalog.eras}.get(setting, SETTINGS_BY_NAME[setting].choices)
