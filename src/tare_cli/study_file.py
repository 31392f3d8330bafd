"""A user's own study: a TOML file. See docs/studies.md."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tare_cli import toml_file
from tare_model.errors import UsageError, require_known
from tare_runner.parsers import decode

KEYS = {
    "description": str,
    "based_on": str,
    "benchmarks": list,
    "platforms": list,
    "scale": str,
    "rounds": int,
    "margin": float,
    "dom0_cpus": int,
    "guest_cpus": int,
    "parameters": dict,
    "application": dict,
}
LARGEST = 1 << 20


def is_file(name: str) -> bool:
    return "/" in name or "." in name


def read(path: Path, studies: Mapping[str, Any]) -> dict[str, Any]:
    """The study that the file is based on, with what the file says in its place."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST + 1)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None
    with toml_file.naming(path):
        if len(data) > LARGEST:
            raise UsageError("it is over 1 MiB, so it is no study")
        given = toml_file.load(decode(data), KEYS)
        if "application" in given and not given.keys().isdisjoint(["benchmarks", "parameters"]):
            raise UsageError("an application runs in its own root, so the file can have no benchmarks or parameters")
        if given.keys().isdisjoint(["based_on", "benchmarks", "application"]):
            raise UsageError('it needs benchmarks, as in benchmarks = ["sysbench-cpu"], or a study in based_on')
        require_known("study", base := given.get("based_on", "quick"), studies)
        for key, most in (("rounds", 1_000_000), ("margin", 100), ("dom0_cpus", 10_000), ("guest_cpus", 10_000)):
            if not 0 < given.get(key, 1) < most:
                raise UsageError(f"{key} must be above 0 and below {most}, and is {given[key]}")
        for name, table in given.get("parameters", {}).items():
            if not isinstance(table, dict):
                raise UsageError(f"{name} must be in a benchmark's table, such as [parameters.sysbench-cpu]")
            if misplaced := sorted(table.keys() & KEYS.keys()):
                raise UsageError(f"{misplaced[0]} must come before the first [parameters...] table")
    at_paper_scale = {
        key: value for key, value in studies[base]["atPaperScale"].items() if key != "rounds" or key not in given
    }
    return {**studies[base], **given, "atPaperScale": at_paper_scale, "text": decode(data)}
