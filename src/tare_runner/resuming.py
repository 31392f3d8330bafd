"""Refuses to resume a run whose new samples would not be of the same thing as its old ones."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tare_model.errors import TareError
from tare_model.journal import FORMAT, Header
from tare_model.manifest import Manifest
from tare_model.serialization import encode
from tare_model.settings import KNOB_NAMES
from tare_model.setup import compare_json
from tare_runner.parsers import parser_files

MAX_LISTED = 8
# These modules take part in turning any tool's output into values.
SHARED_MODULES = (
    "parsers",
    "patterns",
    "readings",
    "conversion",
    "stopwatch",
    "own_output",
    "application_log",
    "totals",
)


def fingerprint_parsers(manifest: Manifest) -> dict[str, str]:
    """Return, by tool, a hash of the code that reads its output."""
    shared = b"".join(Path(__file__).with_name(f"{name}.py").read_bytes() for name in SHARED_MODULES)
    files, tools = parser_files(), sorted({benchmark.tool for benchmark in manifest.benchmarks.values()})
    sources = {tool: files[tool].read_bytes() if tool in files else b"" for tool in tools}
    return {tool: hashlib.sha256(shared + source).hexdigest()[:16] for tool, source in sources.items()}


def describe_way_back(header: Header) -> str:
    """Return the remedy for a run that this Tare cannot go on with."""
    commit, _, changes = header.revision.partition(", ")
    version = f"revision {commit} of Tare" if commit else "the version of Tare that began it"
    return f"Go back to {version}{', with the uncommitted changes that it had' if changes else ''}, or begin a new run."


def require_same(what: str, old: Mapping[str, Any], new: Mapping[str, Any], remedy: str) -> None:
    if changes := compare_json(old, new):
        listed = "".join(f"\n  {line}" for line in changes[:MAX_LISTED])
        raise TareError(
            f"the {what} has changed since this run began, and samples must not be mixed:{listed}\n{remedy}"
        )


def describe_tuning(header: Header) -> dict[str, object]:
    return {"tune": header.request.method.tune, **{name: header.knobs.get(name) for name in KNOB_NAMES}}


def require_current_format(header: Header) -> None:
    require_same("journal's format", {"format": header.format}, {"format": FORMAT}, describe_way_back(header))


def require_same_setup(old: Header, new: Header) -> None:
    machine_remedy = "Resume it where and as it was started, or begin a new run."
    require_same("machine", encode(old.machine), encode(new.machine), machine_remedy)
    require_same("manifest", encode(old.manifest), encode(new.manifest), describe_way_back(old))
    require_same("parser", old.parsers, new.parsers, describe_way_back(old))
    if old.request.method.tune is not None or new.request.method.tune is not None:
        require_same("tuning", describe_tuning(old), describe_tuning(new), "Set that back, or begin a new run.")
