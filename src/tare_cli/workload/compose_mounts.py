"""A service's volumes, bind mounts, secrets and configs. Each becomes a new file or folder on the scratch disk."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tare_cli.workload.compose_options import Options
from tare_cli.workload.compose_parser import Project, Table, look_up
from tare_model.container import VOLUMES, Volume
from tare_model.errors import UsageError

# In a service's image, the files and folders that its bind mounts start from.
BOUND = "/.tare/binds"
MACHINES_OWN = ("/dev", "/proc", "/sys", "/run", "/var/run", "/var/lib/docker", "/var/lib/containers")


def is_part_of_machine(path: Path) -> bool:
    """Return whether it is no folder of files, as Docker's socket is."""
    is_special = path.exists() and not path.is_dir() and not path.is_file()
    is_users = path.is_relative_to("/dev/shm") or path.is_relative_to("/run/user") or path.is_file()
    return is_special or path == Path("/") or (not is_users and any(map(path.is_relative_to, MACHINES_OWN)))


@dataclass
class Mounts:
    project: Project
    options: Options
    # The names of all services' volumes so far, by their sources. The first service to have one fills it.
    names: dict[str, str]
    volumes: dict[str, Volume] = field(default_factory=dict)
    tmpfs: dict[str, str] = field(default_factory=dict)
    # The user's files, and the texts of secrets and configs, by where they go in the image.
    copies: dict[str, Path] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    modes: dict[str, int] = field(default_factory=dict)

    def read(self, table: Table) -> None:
        for name, _, mode in (each.partition(":") for each in table.get("volumes_from", [])):
            if name not in self.project.table["services"]:
                raise UsageError(f"volumes_from names {name}:{mode}, which is no service")
            for mount in self.project.table["services"][name].get("volumes", []):
                self.read_volume(mount | ({"read_only": True} if mode == "ro" else {}), name)
        for mount in table.get("volumes", []):
            self.read_volume(mount, self.options.name)
        for target, _, flags in (each.partition(":") for each in table.get("tmpfs", [])):
            self.tmpfs[self.check(target)] = flags
        for section, folder in (("secrets", "/run/secrets"), ("configs", "/")):
            for use in table.get(section, []):
                self.read_file(use, self.project.table[section][use["source"]], folder)
        for found in (re.fullmatch(r"seccomp[:=](?!unconfined$)(.+)", each) for each in table.get("security_opt", [])):
            if found:
                name = self.bind(self.project.folder / found[1], "", read_only=True, must_exist=True)
                self.options.needed.append(f"--security-opt=seccomp={VOLUMES}/{name}")
                self.options.engine_keys.add("security_opt")

    def check(self, target: str) -> str:
        # Docker takes a relative target from the root.
        if not re.fullmatch(r"(/(?!\.\.(/|$))[^/:$\n]+)+", whole := f"/{target.strip('/')}"):
            raise UsageError(f"nothing can be mounted at {target!r}")
        return whole

    def add(self, source: str, target: str, origin: str | None, read_only: bool) -> str:
        """With no origin, it starts as a copy of what is bound. Return its name."""
        is_first = source not in self.names
        name = self.names.setdefault(source, str(len(self.names)))
        origin = f"{BOUND}/{name}" if origin is None else origin
        earlier = self.volumes.get(target)
        origin = origin if is_first or (earlier and earlier.name == name and earlier.origin) else ""
        self.volumes[target] = Volume(name=name, target=target, origin=origin, read_only=read_only)
        if read_only and target:
            self.options.engine_keys.add("read-only mounts")
        return name

    def bind(self, given: Path, target: str, read_only: bool, must_exist: bool = False) -> str:
        source = given.resolve()
        if must_exist and not source.exists():
            raise UsageError(f"{given} does not exist")
        name = self.add(str(source), target, None, read_only)
        # Docker makes an empty folder for a source that does not exist.
        if self.volumes[target].origin and source.exists():
            self.copies[f"{BOUND}/{name}"] = source
        return name

    def read_volume(self, mount: Table, owner: str) -> None:
        kind, source, read_only = mount["type"], mount.get("source", ""), mount.get("read_only", False)
        declared = self.project.table.get("volumes", {}).get(source, {}) if kind == "volume" else {}
        driver = declared.get("driver_opts", {})
        if "bind" in driver.get("o", "").split(","):
            kind, source = "bind", str(self.project.folder / driver.get("device", ""))
        if kind == "bind" and is_part_of_machine(Path(source).resolve()):
            self.options.leave_out(f"{source}, which is a part of the machine")
            return
        target = self.check(mount["target"])
        if kind == "bind":
            self.bind(Path(source), target, read_only)
        elif kind == "tmpfs":
            given = mount.get("tmpfs", {})
            flags = [f"{key}={value:o}" if key == "mode" else f"{key}={value}" for key, value in given.items()]
            self.tmpfs[target] = ",".join(flags)
        elif kind == "volume" and "subpath" not in mount.get("volume", {}):
            if declared.get("external") or driver or declared.get("driver", "local") != "local":
                self.options.changes.append(f"the volume {source} is a new folder on the scratch disk")
            origin = f"{BOUND}/nothing" if mount.get("volume", {}).get("nocopy") else target
            if "x-mode" in declared:
                origin = f"{BOUND}/mode-{declared['x-mode']:o}"
                self.texts[f"{origin}/"], self.modes[f"{origin}/"] = "", declared["x-mode"]
            self.add(source or f"{owner}:{target}", target, origin, read_only)
        else:
            raise UsageError(f"the mount at {target} is a subpath or a {kind}, which Tare cannot make")

    def read_file(self, use: Table, declared: Table, folder: str) -> None:
        name = use["source"]
        target = self.check(str(Path(folder, use.get("target") or name)))
        if "file" in declared:
            self.bind(Path(declared["file"]), target, read_only=True, must_exist=True)
        elif declared.get("external"):
            raise UsageError(f"{name} is external, which only a swarm can supply. Give it a `file`")
        else:
            text = look_up(declared["environment"], self.project.folder) if "environment" in declared else None
            volume = self.add(f"{folder}:{name}", target, None, read_only=True)
            self.texts[f"{BOUND}/{volume}"] = declared.get("content", "") if text is None else text
            if (mode := use.get("mode", 0)) & 0o111:
                self.modes[f"{BOUND}/{volume}"] = 0o755
            if use.keys() & {"uid", "gid"} or (mode and not mode & 0o004):
                self.options.changes.append(f"{target} belongs to root, and all may read it")
