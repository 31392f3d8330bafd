"""Which keys of a Compose file are followed, and which do nothing. Any other would change the measurement."""

from collections.abc import Iterator, Mapping
from typing import Any

from tare_model.errors import UsageError

FOLLOWED = {
    *("name", "image", "command", "entrypoint", "environment", "user", "working_dir", "volumes", "ports"),
    *("healthcheck", "depends_on", "cpus", "cpuset", "mem_limit", "container_name", "hostname", "links", "profiles"),
}
# They concern building, or what happens outside a measurement.
WITHOUT_EFFECT = {
    *("build", "expose", "init", "labels", "platform", "pull_policy", "restart", "stdin_open"),
    *("stop_grace_period", "stop_signal"),
}
# Below these keys, only what is listed here is allowed. A * stands for any name.
NESTED: dict[str, Any] = {
    "deploy": {"resources": {"limits": {"cpus": None, "memory": None}}, "restart_policy": None, "labels": None},
    "networks": {"*": {"aliases": None}},
}
DEFINITION = {"*": {"name": None, "labels": None}}


def list_unknown(table: Any, allowed: Mapping[str, Any] | None, place: str) -> Iterator[str]:
    if allowed is None or not isinstance(table, dict):
        return
    for key, value in table.items():
        if key in allowed or "*" in allowed:
            yield from list_unknown(value, allowed.get(key, allowed.get("*")), f"{place}.{key}")
        elif not key.startswith("x-") and (key, value) not in (("driver", "local"), ("driver", "bridge")):
            yield f"{place}.{key}"


def list_unsupported(service: Mapping[str, Any]) -> Iterator[str]:
    place = f"services.{service['name']}"
    yield from list_unknown(service, dict.fromkeys(FOLLOWED | WITHOUT_EFFECT) | NESTED, place)
    for volume in service.get("volumes", []):
        if volume["type"] not in ("bind", "volume"):
            yield f"{place}.volumes of the type {volume['type']}"
    for port in service.get("ports", []):
        if port["protocol"] != "tcp":
            yield f"{place}.ports for {port['protocol']}"


def require_supported(file: Mapping[str, Any]) -> None:
    keys = [key for service in file["services"] for key in list_unsupported(service)]
    keys += [key for section in ("volumes", "networks") for key in list_unknown(file[section], DEFINITION, section)]
    if keys:
        raise UsageError(
            f"Tare does not support {', '.join(dict.fromkeys(keys))}, and its figures would be of something else. "
            "Measure a copy of the file without that."
        )
