"""Writes the `docker run` line of a running container, without anything that may be a secret.

Only the settings that are named here are copied. Variables keep their names alone, and a command becomes a placeholder.
Labels, health checks and the options of a log driver, which may hold a token, are left out.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tare_cli.inspection.subject import Subject

Table = dict[str, Any]
PLACEHOLDER, TERMINAL, LOCAL_PORT = "COMMAND", "--tty", "--publish=127.0.0.1::"
DEFAULT_SHM_BYTES = (0, 65_536_000, 64 << 20)
# Podman adds these to every container.
ENGINES_VARIABLES = {"container", "HOME", "HOSTNAME", "TERM", "PATH"}


def list_settings(settings: Table) -> Iterator[str]:
    if settings["NetworkMode"] in ("host", "none"):
        yield f"--network={settings['NetworkMode']}"
    if settings.get("ShmSize", 0) not in DEFAULT_SHM_BYTES:
        yield f"--shm-size={settings['ShmSize']}"
    if settings["LogConfig"]["Type"] in ("local", "none"):
        yield f"--log-driver={settings['LogConfig']['Type']}"
    for limit in settings.get("Ulimits") or []:
        if limit["Name"].lower().endswith("nofile"):
            yield f"--ulimit=nofile={limit['Soft']}:{limit['Hard']}"
    for option in settings.get("SecurityOpt") or []:
        if option in ("seccomp=unconfined", "apparmor=unconfined"):
            yield f"--security-opt={option}"
    yield from (f"--tmpfs={folder}" for folder in settings.get("Tmpfs") or {})


def list_mounts(mounts: list[Table]) -> Iterator[str]:
    for mount in sorted(mounts, key=lambda mount: str(mount["Destination"])):
        if mount["Type"] in ("bind", "volume"):
            source = mount.get("Name") or mount["Source"]
            yield f"--volume={source}:{mount['Destination']}{'' if mount['RW'] else ':ro'}"


def list_ports(bindings: Table) -> Iterator[str]:
    """Of the addresses, only loopback is kept, since its clients come through Docker's userland proxy."""
    for port, places in sorted(bindings.items()):
        is_local = places and all(place["HostIp"].startswith("127.") for place in places)
        yield f"{LOCAL_PORT if is_local else '--publish='}{port.removesuffix('/tcp')}"


def list_words(value: list[str] | str | None) -> list[str]:
    """Podman 4 gives an entrypoint as one string."""
    return (value if isinstance(value, str) else " ".join(value or [])).split()


def describe_run(subject: Subject, container: Table, image: Table) -> Subject:
    config, defaults = container["Config"], image.get("Config") or {}
    variables = {each.partition("=")[0] for each in {*(config.get("Env") or [])} - {*(defaults.get("Env") or [])}}
    ports = list(list_ports(container["HostConfig"].get("PortBindings") or {}))
    words = [
        *list_settings(container["HostConfig"]),
        *list_mounts(container.get("Mounts") or []),
        *ports,
        *([TERMINAL] if config.get("Tty") else []),
        *(f"--env={name}" for name in sorted(variables - ENGINES_VARIABLES)),
    ]
    for key, option in (("User", "--user"), ("WorkingDir", "--workdir")):
        if config.get(key) and config[key] not in (defaults.get(key), "/"):
            words.append(f"{option}={config[key]}")
    is_own = {key: list_words(config.get(key)) != list_words(defaults.get(key)) for key in ("Entrypoint", "Cmd")}
    words += ["--entrypoint="] if is_own["Entrypoint"] else []
    words += [config["Image"], PLACEHOLDER] if any(is_own.values()) else [config["Image"]]
    return replace(subject, run_line=words, has_own_command=any(is_own.values()), is_server=bool(ports))
