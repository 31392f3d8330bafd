"""Turns the keys of a service into settings of an engine and options of `docker run`."""

import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from tare_cli.workload.compose_parser import Table

# By key, its option. A service works without these, so `explain` may turn them off.
TUNING = {
    name: f"--{name.replace('_', '-')}"
    for name in ("cap_drop", "cpu_period", "cpu_quota", "cpu_rt_period", "cpu_rt_runtime", "cpu_shares", "pids_limit")
} | {
    "shm_size": "--shm-size",
    "oom_score_adj": "--oom-score-adj",
    "oom_kill_disable": "--oom-kill-disable",
    "mem_reservation": "--memory-reservation",
    "mem_swappiness": "--memory-swappiness",
}
NEEDED = {
    name: f"--{name.replace('_', '-')}"
    for name in ("cap_add", "dns", "dns_search", "domainname", "group_add", "hostname", "mac_address", "privileged")
} | {
    "cgroup": "--cgroupns",
    "device_cgroup_rules": "--device-cgroup-rule",
    "dns_opt": "--dns-option",
    "read_only": "--read-only",
    "sysctls": "--sysctl",
    "userns_mode": "--userns",
    "uts": "--uts",
}
# Other modules follow these.
ELSEWHERE = {
    *("build", "command", "configs", "container_name", "depends_on", "entrypoint", "env_file", "environment", "expose"),
    *("extra_hosts", "healthcheck", "image", "links", "network_mode", "networks", "ports", "profiles", "restart"),
    *("scale", "secrets", "stdin_open", "tmpfs", "user", "volumes", "volumes_from", "working_dir"),
}
# They do nothing to a running container. For `init`, Tare's own first process reaps orphans.
WITHOUT_EFFECT = {
    "annotations",
    "attach",
    "develop",
    "init",
    "labels",
    "pull_policy",
    "stop_grace_period",
    "stop_signal",
}
LOCAL_LOG_OPTIONS = ("max-size", "max-file", "compress", "mode", "max-buffer-size")


def spell(option: str, value: Any) -> Iterator[str]:
    values = [f"{key}={item}" for key, item in value.items()] if isinstance(value, dict) else value
    for each in values if isinstance(values, list) else [values]:
        yield option if each is True else f"{option}={each}"


@dataclass
class Options:
    """What one service's keys come to."""

    name: str
    # By ulimit, the most that the machine allows, where it has such a bound.
    ceilings: Mapping[str, int]
    settings: dict[str, str] = field(default_factory=dict)
    tuning: list[str] = field(default_factory=list)
    needed: list[str] = field(default_factory=list)
    joins: dict[str, str] = field(default_factory=dict)
    engine_keys: set[str] = field(default_factory=set)
    changes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def limits(self) -> dict[str, str]:
        return self.settings | ({"options": shlex.join(self.tuning)} if self.tuning else {})

    def leave_out(self, what: str) -> None:
        self.changes.append(f"{self.name} runs without {what}")

    def read(self, table: Table) -> None:
        resources = table.get("deploy", {}).get("resources", {})
        limits, reserved = resources.get("limits", {}), resources.get("reservations", {})
        deployed = {"cpus": limits.get("cpus"), "mem_limit": limits.get("memory"), "pids_limit": limits.get("pids")}
        deployed["mem_reservation"] = reserved.get("memory")
        if reserved.get("devices") or reserved.get("generic_resources"):
            self.problems.append("it reserves a GPU or another device. Leave that out, and give a platform gpus=all")
        given = {key: value for key, value in (*table.items(), *deployed.items()) if value}
        for key, value in given.items():
            if key in ELSEWHERE or key in WITHOUT_EFFECT or key in ("deploy", "platform") or key.startswith("x-"):
                continue
            before = (len(self.settings), len(self.tuning), len(self.needed), len(self.joins))
            self.read_key(key, value)
            if before != (len(self.settings), len(self.tuning), len(self.needed), len(self.joins)):
                self.engine_keys.add(key)

    def read_key(self, key: str, value: Any) -> None:
        match key:
            case _ if key in TUNING:
                self.tuning += spell(TUNING[key], value)
            case _ if key in NEEDED:
                self.needed += spell(NEEDED[key], value)
            case "cpus" if value < 1000 and abs(round(value, 2) - value) < 1e-6:
                self.settings["cpus"] = f"{round(value, 2):g}"
            case "cpus":
                self.tuning.append(f"--cpus={value:g}")
            case "cpuset" if re.fullmatch(r"\d{1,4}([-,]\d{1,4})*", value):
                self.settings["cpuset"] = value
            case "mem_limit" if int(value) >= 6 << 20:
                self.read_memory(int(value))
            case "cpuset" | "mem_limit":
                self.problems.append(f"{key} cannot be {value}. It is a list such as 0-3, or a size from 6m up")
            case "tty":
                self.settings["tty"] = "on"
            case "memswap_limit":
                self.tuning.append(f"--memory-swap={value}")
            case "ulimits":
                for name, limit in value.items():
                    self.read_ulimit(name, limit)
            case "logging":
                self.read_logging(value.get("driver", ""), value.get("options", {}))
            case "security_opt":
                for option in value:
                    self.read_security(*re.split("[:=]", option, maxsplit=1))
            case "devices":
                self.needed += (f"--device={':'.join(filter(None, each.values()))}" for each in value)
            case "blkio_config":
                self.read_block_limits(value)
            case "ipc" | "pid" if value.startswith("service:"):
                self.joins[key] = value.removeprefix("service:")
            case "ipc" | "pid" if not value.startswith("container:"):
                self.needed.append(f"--{key}={value}")
            case "runtime" if value in ("runc", "crun"):
                self.settings["runtime"] = value
            case "runtime" | "ipc" | "pid":
                self.problems.append(f"{key} is {value}, which is not among the things that Tare starts")
            case _:
                self.leave_out(key)

    def read_ulimit(self, name: str, limit: int | dict[str, int]) -> None:
        wanted = [limit.get("soft", 0), limit.get("hard", 0)] if isinstance(limit, dict) else [limit]
        most = self.ceilings.get(name)
        allowed = [each if most is None or 0 <= each <= most else most for each in wanted]
        if allowed != wanted:
            self.changes.append(
                f"the ulimit {name} of {self.name} is at most {most}, which is all that this machine allows"
            )
        self.tuning.append(f"--ulimit={name}={':'.join(map(str, allowed))}")

    def read_memory(self, size: int) -> None:
        if size % (1 << 20):
            self.tuning.append(f"--memory={size}")
        else:
            self.settings["memory"] = f"{size >> 20}m"

    def read_logging(self, driver: str, options: dict[str, str]) -> None:
        if driver not in ("", "json-file", "local", "none"):
            self.leave_out(f"the log driver {driver}, which has nowhere to send to, and logs to a file")
            return
        self.tuning += [f"--log-driver={driver}"] if driver else []
        for name, value in options.items():
            if name in LOCAL_LOG_OPTIONS:
                self.tuning.append(f"--log-opt={name}={value}")
            else:
                self.leave_out(f"the log option {name}")

    def read_security(self, kind: str, value: str = "") -> None:
        if kind in ("seccomp", "apparmor") and value == "unconfined":
            self.settings[kind] = "off"
        elif kind == "apparmor":
            self.leave_out(f"the AppArmor profile {value}, and with the engine's own")
        elif kind == "no-new-privileges":
            self.tuning += [] if value == "false" else ["--security-opt=no-new-privileges"]
        # A profile for seccomp is a file, so it comes with the mounts.
        elif kind != "seccomp":
            self.needed.append(f"--security-opt={kind}={value}")

    def read_block_limits(self, limits: Table) -> None:
        for key, value in limits.items():
            option = f"--{'blkio-' if key.startswith('weight') else ''}{key.replace('_', '-')}"
            pairs = [":".join(map(str, each.values())) for each in value] if isinstance(value, list) else value
            self.tuning += spell(option, pairs)
