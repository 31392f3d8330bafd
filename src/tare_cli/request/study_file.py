"""Reads a study of the user's own from a TOML file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tare_cli.request.named_platforms import read_named_platforms
from tare_cli.request.study_flags import FLAG_KEYS, hide_secrets, read_study_flags
from tare_cli.toml_file import KeyTypes, parse_toml, read_text
from tare_cli.workload.application import parse_application
from tare_cli.workload.definition import Workload
from tare_cli.workload.service import parse_service
from tare_model.benchmark import SCALES
from tare_model.catalog import Catalog
from tare_model.errors import UsageError, errors_in, require_known
from tare_model.flags import Flags
from tare_model.parsing import parse_share
from tare_model.platform import Platform
from tare_model.setting import Setting
from tare_model.settings import SETTINGS, TEXT
from tare_model.study import Study, merge_parameters

STUDY_SETTINGS = [setting for setting in SETTINGS if setting.in_study]
OWN_KEYS: KeyTypes = {
    **{setting.name: setting.toml for setting in STUDY_SETTINGS},
    "description": TEXT,
    "based_on": TEXT,
    "paths_from": TEXT,
    "margin": (float,),
    "parameters": (dict,),
    "platform": (dict,),
    "application": (dict,),
    "service": (dict,),
    "load": (dict,),
}
KEYS: KeyTypes = {**OWN_KEYS, **FLAG_KEYS}
DEFAULT_BASE = "quick"
PATH_KEYS = ("image", "dockerfile", "mount", "bind", "with_nix", "workdir", "revisions", "neighbour_image")


@dataclass(frozen=True)
class ChosenStudy:
    name: str
    host: str
    definition: Study
    # Only a study file has these.
    text: str | None = None
    workload: Workload | None = None
    flags: Flags = field(default_factory=Flags)
    # The user chose its platforms, so they also hold when workloads are compared.
    names_platforms: bool = False

    def override(self, **changes: Any) -> "ChosenStudy":
        return replace(self, definition=replace(self.definition, **changes))


def is_file_name(name: str) -> bool:
    return "/" in name or "." in name


def read_study_file(path: Path, catalog: Catalog, host: str) -> ChosenStudy:
    """Read it and check all of it, even a part that a flag replaces."""
    with errors_in(path):
        text = read_text(path)
        table = parse_toml(text, KEYS)
        require_consistent(table)
        named = read_named_platforms(table.get("platform", {}), catalog.engines)
        study = replace(merge_with_base(table, catalog.studies), named_platforms=named)
        if "platforms" not in table:
            study = replace(study, platforms=[*study.platforms, *map(Platform, named)])
        require_defined(study, catalog.with_named_platforms(named), host)
        folder = find_base_folder(table, path)
        flags, names_platforms = read_study_flags(table, folder), "platforms" in table or bool(named)
        text = hide_secrets(anchor_paths(text, table, folder), flags)
        return ChosenStudy(path.stem, host, study, text, parse_workload(table, folder), flags, names_platforms)


def parse_workload(table: Mapping[str, Any], folder: Path) -> Workload | None:
    if "service" in table:
        return parse_service(table["service"], table.get("load", {"http": "/"}), folder)
    with errors_in("application"):
        return parse_application(table["application"], folder) if "application" in table else None


def find_base_folder(table: Mapping[str, Any], path: Path) -> Path:
    if not Path(table.get("paths_from", "/")).is_absolute():
        raise UsageError(f"paths_from must begin with /, and is {table['paths_from']!r:.60}")
    return Path(table.get("paths_from", path.parent))


def anchor_paths(text: str, table: Mapping[str, Any], folder: Path) -> str:
    """Return a text that means the same in any folder, since the report's command runs a copy of it."""
    keys = {*table, *table.get("service", {}), *table.get("application", {})}
    if "paths_from" in table or keys.isdisjoint(PATH_KEYS):
        return text
    return f"paths_from = {json.dumps(str(folder.absolute()), ensure_ascii=False)}\n{text}"


def read_anchored_text(path: Path) -> str:
    """Return the file's text for a copy that is run in its place."""
    with errors_in(path):
        table = parse_toml(text := read_text(path), KEYS)
        return anchor_paths(text, table, find_base_folder(table, path))


def require_consistent(table: Mapping[str, Any]) -> None:
    for platform in table.get("platform", {}).values():
        if isinstance(platform, dict) and (misplaced := sorted(platform.keys() & OWN_KEYS.keys())):
            raise UsageError(f"{misplaced[0]} must come before the first [platform...] table")
    if any("max_errors" in table.get(name, {}) for name in ("service", "load")):
        raise UsageError("max_errors must come before the first table, at the top of the file")
    if ("service" in table) != ("load" in table or ("service" in table and "http" in table)):
        raise UsageError("[service] and [load] go together: the first is the server, and the second sends it requests")
    if "service" in table and not table.keys().isdisjoint(["benchmarks", "parameters", "application"]):
        raise UsageError(
            "a service runs in its own root, so the file can have no benchmarks, parameters or application"
        )
    has_command = not table.keys().isdisjoint(["command", "image", "dockerfile"])
    if has_command and ("benchmarks" in table or "parameters" in table):
        raise UsageError("a command runs in its own root, so the file can have no benchmarks or parameters")
    if "application" in table and ("benchmarks" in table or "parameters" in table):
        raise UsageError("an application runs in its own root, so the file can have no benchmarks or parameters")
    if not has_command and table.keys().isdisjoint(["based_on", "benchmarks", "application", "platform", "service"]):
        raise UsageError('it needs benchmarks, as in benchmarks = ["sysbench-cpu"], or a study in based_on')
    for name, parameters in table.get("parameters", {}).items():
        if not isinstance(parameters, dict):
            raise UsageError(f"{name} must be in a benchmark's table, such as [parameters.sysbench-cpu]")
        # [load] is a table, and the driving stack has a number of that name.
        if misplaced := sorted(parameters.keys() & OWN_KEYS.keys() - {"load"}):
            raise UsageError(f"{misplaced[0]} must come before the first [parameters...] table")


def require_in_range(key: str, value: float, limit: int) -> None:
    if not 0 < value < limit:
        raise UsageError(f"{key} must be above 0 and below {limit}, and is {value}")


def parse_setting(setting: Setting, value: Any) -> Any:
    """Return a key's value as its flag would give it."""
    if isinstance(value, list | bool):
        return value
    # Of the numbers, only a share may be zero.
    if not isinstance(value, str) and setting.parse is not parse_share:
        require_in_range(setting.name, value, 1_000_000)
    if setting.choices:
        require_known(setting.name, str(value), setting.choices)
    with errors_in(setting.name):
        return setting.parse(str(value))


def merge_with_base(table: Mapping[str, Any], studies: Mapping[str, Study]) -> Study:
    base_name = table.get("based_on", DEFAULT_BASE)
    require_known("study", base_name, studies)
    base = studies[base_name]
    inherited = {name: each for name, each in base.parameters.items() if name in table.get("benchmarks", [name])}
    study = replace(
        base,
        description=table.get("description", base.description),
        margin=table.get("margin", base.margin),
        parameters=merge_parameters(inherited, table.get("parameters", {})),
        **{each.name: parse_setting(each, table[each.name]) for each in STUDY_SETTINGS if each.name in table},
    )
    if "margin" in table:
        require_in_range("margin", study.margin, 100)
    # The file's own number of rounds holds at paper scale too.
    at_paper_scale = replace(base.at_paper_scale, rounds=None) if "rounds" in table else base.at_paper_scale
    if "rounds" in table:
        study = replace(study, budget=None)
    return replace(study, platforms=list(map(Platform, study.platforms)), at_paper_scale=at_paper_scale)


def require_defined(study: Study, catalog: Catalog, host: str) -> None:
    require_known("scale", study.scale, SCALES)
    for name in [*study.benchmarks, *study.parameters]:
        require_known("benchmark", name, catalog.benchmarks[host])
    for platform in study.platforms:
        platform.validate(catalog.engines)
    if unused := sorted(study.parameters.keys() - set(study.benchmarks)):
        raise UsageError(f"it has parameters for {unused[0]}, which is not among its benchmarks")
