"""Refuses to resume a run whose new samples would not be of the same thing as its old ones."""

from collections.abc import Iterator, Mapping
from typing import Any

from tare_model.errors import TareError
from tare_model.journal import Header
from tare_model.serialization import encode
from tare_model.settings import KNOB_NAMES

MAX_LISTED = 8


def find_differences(old: Mapping[str, Any], new: Mapping[str, Any], path: str = "") -> Iterator[str]:
    """Yield a line for each change. A field that a later release has added is no change."""
    for key, before in sorted(old.items()):
        after = new.get(key)
        if isinstance(before, dict) and isinstance(after, dict):
            yield from find_differences(before, after, f"{path}{key}.")
        elif before != after:
            yield f"{path}{key}: {before!s:.100} is now {after!s:.100}"


def require_same(what: str, old: Mapping[str, Any], new: Mapping[str, Any], remedy: str) -> None:
    if changes := list(find_differences(old, new)):
        listed = "".join(f"\n  {line}" for line in changes[:MAX_LISTED])
        raise TareError(
            f"the {what} has changed since this run began, and samples must not be mixed:{listed}\n{remedy}"
        )


def describe_tuning(header: Header) -> dict[str, object]:
    return {"tune": header.request.tune, **{name: header.knobs.get(name) for name in KNOB_NAMES}}


def require_same_setup(old: Header, new: Header) -> None:
    machine_remedy = "Resume it where and as it was started, or begin a new run."
    require_same("machine", encode(old.machine), encode(new.machine), machine_remedy)
    version = f"revision {old.revision}" if old.revision else "that version"
    manifest_remedy = f"Go back to {version} of Tare, or begin a new run."
    require_same("manifest", encode(old.manifest), encode(new.manifest), manifest_remedy)
    if old.request.tune is not None or new.request.tune is not None:
        require_same("tuning", describe_tuning(old), describe_tuning(new), "Set that back, or begin a new run.")
