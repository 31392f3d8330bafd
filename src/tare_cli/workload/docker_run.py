"""Reads a `docker run` or `podman run` line into a Compose project of one service."""

import argparse
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from tare_cli.workload.compose_options import NEEDED, TUNING
from tare_cli.workload.compose_parser import Project, Table, read_text, resolve_table
from tare_model.errors import UsageError, errors_in

ENGINES = ("docker", "podman")
# By key of a service, the options that give it.
KEYS = {key: [option] for key, option in (TUNING | NEEDED).items()} | {
    "container_name": ["--name"],
    "cpu_shares": ["--cpu-shares", "-c"],
    "cpus": ["--cpus"],
    "cpuset": ["--cpuset-cpus"],
    "devices": ["--device"],
    "entrypoint": ["--entrypoint"],
    "env_file": ["--env-file"],
    "environment": ["--env", "-e"],
    "expose": ["--expose"],
    "extra_hosts": ["--add-host"],
    "hostname": ["--hostname", "-h"],
    "ipc": ["--ipc"],
    "mem_limit": ["--memory", "-m"],
    "memswap_limit": ["--memory-swap"],
    "network_mode": ["--network", "--net"],
    "pid": ["--pid"],
    "ports": ["--publish", "-p"],
    "restart": ["--restart"],
    "runtime": ["--runtime"],
    "security_opt": ["--security-opt"],
    "tmpfs": ["--tmpfs"],
    "tty": ["--tty", "-t"],
    "ulimits": ["--ulimit"],
    "user": ["--user", "-u"],
    "volumes": ["--volume", "-v"],
    "working_dir": ["--workdir", "-w"],
    # These are no keys, and are turned into some.
    "detach": ["--detach", "-d"],
    "driver": ["--log-driver"],
    "options": ["--log-opt"],
    "mounts": ["--mount"],
    "test": ["--health-cmd"],
    "disable": ["--no-healthcheck"],
    **{key: [f"--health-{key.replace('_', '-')}"] for key in ("interval", "retries", "start_period", "timeout")},
    "unused_switch": ["--rm", "--interactive", "-i", "--init", "--quiet", "-q", "--replace"],
    "unused": ["--label", "-l", "--platform", "--pull", "--stop-signal", "--stop-timeout"],
}
SWITCHES = ("detach", "disable", "oom_kill_disable", "privileged", "read_only", "tty", "unused_switch")
LISTS = (
    *("cap_add", "cap_drop", "device_cgroup_rules", "devices", "dns", "dns_opt", "dns_search", "env_file"),
    *("environment", "expose", "extra_hosts", "group_add", "mounts", "options", "ports", "security_opt", "sysctls"),
    *("tmpfs", "ulimits", "volumes"),
)


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(message)


def split_line(line: str) -> list[str]:
    try:
        return shlex.split(line.replace("\\\n", " "))
    except ValueError as error:
        raise UsageError(f"it cannot be split into words: {str(error).lower()}") from None


def drop_engine(words: list[str]) -> list[str]:
    """Return the words after `run`."""
    engine, *rest = (words[1:] if words[:1] == ["sudo"] else words) or [""]
    rest = rest[1:] if rest[:1] == ["container"] else rest
    if os.path.basename(engine) not in ENGINES or rest[:1] != ["run"]:
        raise UsageError("it must begin with `docker run` or `podman run`. For another command, use --command")
    return rest[1:]


def hide_values(line: str) -> str:
    """Return the line with only the names of its variables. A result folder keeps it, and a value may be a secret."""
    hidden = [re.sub(r"(?s)^((?:--env=|-[dit]*e=?)[\w.-]+)=.*", r"\1", word) for word in split_line(line)]
    return shlex.join(
        word.partition("=")[0] if re.fullmatch(r"--env|-[dit]*e", before) else word
        for before, word in zip(["", *hidden], hidden, strict=False)
    )


def parse_words(words: Sequence[str]) -> Table:
    parser = Parser(add_help=False, allow_abbrev=False)
    for key, options in KEYS.items():
        action = "store_true" if key in SWITCHES else "append" if key in LISTS else "store"
        parser.add_argument(*options, dest=key, action=action)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    given, unknown = parser.parse_known_args(words)
    if any(word.partition("=")[0] == "--gpus" for word in unknown):
        raise UsageError("leave --gpus out, and give the platform gpus=all, as in --platforms docker:gpus=all")
    if unknown:
        raise UsageError(f"Tare does not know {', '.join(word.partition('=')[0] for word in unknown)}")
    if not given.command:
        raise UsageError("it names no image")
    return {key: value for key, value in vars(given).items() if value not in (None, False) and "unused" not in key}


def read_variables(settings: Sequence[str], files: Sequence[str], folder: Path) -> dict[str, str]:
    """Unlike Compose, `docker run` takes each line of a file as it is, with its quotes."""
    lines: list[str] = []
    for file in files:
        with errors_in(file):
            lines += (line.lstrip() for line in read_text(folder / file).splitlines())
    pairs = (line.partition("=") for line in [*(each for each in lines if each and each[0] != "#"), *settings])
    return {name: value if mark else os.environ[name] for name, mark, value in pairs if mark or name in os.environ}


def read_mount(text: str) -> Table:
    names = {"src": "source", "dst": "target", "destination": "target", "ro": "readonly"}
    fields = {names.get(key, key): value for key, _, value in (part.partition("=") for part in text.split(","))}
    mount: Table = {"type": "volume", "read_only": fields.pop("readonly", "false") not in ("false", "0")}
    if "tmpfs-size" in fields:
        mount["tmpfs"] = {"size": fields.pop("tmpfs-size")}
    if unknown := fields.keys() - {"type", "source", "target"}:
        raise UsageError(f"Tare does not know {min(unknown)} of --mount")
    return mount | fields


def read_ulimit(text: str) -> tuple[str, Any]:
    if not (found := re.fullmatch(r"(\w+)=(-?\d+)(?::(-?\d+))?", text)):
        raise UsageError(f"--ulimit takes NAME=SOFT or NAME=SOFT:HARD, and was given {text}")
    return found[1], {"soft": int(found[2]), "hard": int(found[3] or found[2])}


def read_line(line: str, folder: Path) -> Project:
    table = parse_words(drop_engine(split_line(line)))
    table["image"], *table["command"] = table["command"]
    table["environment"] = read_variables(table.get("environment", []), table.pop("env_file", []), folder)
    table["volumes"] = [*table.get("volumes", []), *map(read_mount, table.pop("mounts", []))]
    table["ulimits"] = dict(map(read_ulimit, table.get("ulimits", [])))
    table["logging"] = {"options": dict(each.partition("=")[::2] for each in table.pop("options", []))}
    table["logging"] |= {"driver": table.pop("driver")} if "driver" in table else {}
    checks = ("test", "disable", "interval", "retries", "start_period", "timeout")
    table["healthcheck"] = {key: table.pop(key) for key in checks if key in table}
    if "entrypoint" in table:
        table["entrypoint"] = list(filter(None, [table["entrypoint"]]))
    networks = {}
    if (mode := table.setdefault("network_mode", "bridge")) not in (
        "bridge",
        "default",
        "host",
        "none",
    ) and ":" not in mode:
        table["networks"], networks = [table.pop("network_mode")], {mode: {"external": True}}
    # One that serves nothing and stays in the foreground is a job, which is timed to its end.
    is_job = not (table.pop("detach", False) or table.get("ports") or table.get("expose"))
    sources = (
        each.get("source", "") if isinstance(each, dict) else each.rpartition(":/")[0] for each in table["volumes"]
    )
    volumes: Table = {source: {} for source in sources if re.fullmatch(r"\w[\w.-]*", source)}
    project = resolve_table({"services": {"main": table}, "volumes": volumes, "networks": networks}, folder)
    project.table["services"]["main"]["x-job"] = is_job
    return project
