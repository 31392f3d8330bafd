"""Reads a Kubernetes Pod, or the template of a Deployment, into a Compose project whose services share a network."""

import base64
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tare_cli.workload.compose_parser import Project, Table, read_yaml, resolve_table
from tare_model.errors import UsageError, errors_in

WITH_PODS = ("Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job")
FACTORS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12} | {
    f"{u}i": 1024**n for n, u in enumerate("KMGT", 1)
}
# What is followed, or concerns only where and when a cluster runs the pod. Any other key is listed as left out.
POD_KEYS = {
    *("containers", "initContainers", "volumes", "hostNetwork", "hostAliases", "securityContext", "restartPolicy"),
    *("affinity", "nodeName", "nodeSelector", "tolerations", "topologySpreadConstraints", "priorityClassName"),
    *("imagePullSecrets", "terminationGracePeriodSeconds", "schedulerName"),
}
CONTAINER_KEYS = {
    *("name", "image", "command", "args", "workingDir", "env", "envFrom", "ports", "resources", "volumeMounts"),
    *("securityContext", "readinessProbe", "restartPolicy", "imagePullPolicy", "stdin", "tty"),
    *("terminationMessagePath", "terminationMessagePolicy"),
}
SECURITY_KEYS = {
    *("runAsUser", "runAsGroup", "runAsNonRoot", "privileged", "readOnlyRootFilesystem", "capabilities"),
    *("allowPrivilegeEscalation", "seccompProfile", "supplementalGroups"),
}


def read_quantity(value: Any) -> float:
    if not (found := re.fullmatch(r"(\d+\.?\d*(?:e\d+)?|\.\d+)([a-zA-Z]*)", str(value))) or found[2] not in FACTORS:
        raise UsageError(f"{value!r} is no quantity, such as 500m or 256Mi")
    return float(found[1]) * FACTORS[found[2]]


@dataclass
class Pod:
    spec: Table
    # By kind and name, the ConfigMaps and Secrets of the file.
    stores: dict[tuple[str, str], dict[str, str]]
    is_job: bool
    project: Table = field(default_factory=lambda: {"services": {}, "volumes": {}, "configs": {}})
    changes: list[str] = field(default_factory=list)
    # The contents of the project's configs. They bypass Compose, which takes neither an empty nor a binary one.
    files: dict[str, str] = field(default_factory=dict)

    def leave_out(self, owner: str, keys: set[str]) -> None:
        self.changes += [f"{owner} runs without {', '.join(sorted(keys))}"] if keys else []

    def find_store(self, kind: str, reference: Table) -> dict[str, str]:
        name = reference.get("name") or reference["secretName"]
        if (kind, name) not in self.stores and not reference.get("optional"):
            raise UsageError(f"the {kind} {name} is not in the file. Add it there, after a line of ---")
        return self.stores.get((kind, name), {})

    def read_environment(self, container: Table) -> dict[str, str]:
        values: dict[str, str] = {}
        for source in container.get("envFrom", []):
            kind, key = ("Secret", "secretRef") if "secretRef" in source else ("ConfigMap", "configMapRef")
            values |= {
                source.get("prefix", "") + name: each for name, each in self.find_store(kind, source[key]).items()
            }
        for variable in container.get("env", []):
            name, origin = variable["name"], variable.get("valueFrom", {})
            if not origin:
                values[name] = substitute(check_text(variable.get("value"), f"the variable {name}"), values)
            elif reference := origin.get("secretKeyRef") or origin.get("configMapKeyRef"):
                store = self.find_store("Secret" if "secretKeyRef" in origin else "ConfigMap", reference)
                if reference["key"] in store or not reference.get("optional"):
                    values[name] = store[reference["key"]]
            else:
                self.leave_out(container["name"], {f"the variable {name}"})
        if binary := [name for name, value in values.items() if re.search("[\0\udc80-\udcff]", value)]:
            raise UsageError(f"the variable {binary[0]} of {container['name']} is not text. Mount it as a file")
        return values

    def add_mount(self, mount: Table, table: Table) -> None:
        name, target, part = mount["name"], mount["mountPath"], mount.get("subPath", "")
        # A StatefulSet's claims are not among its volumes.
        volume: Table = next((each for each in self.spec.get("volumes", []) if each["name"] == name), {})
        # A volume that names no kind is an emptyDir too.
        is_empty_dir = bool(volume) and volume.keys() <= {"name", "emptyDir"}
        place = {"target": target, "read_only": mount.get("readOnly", False)}
        if reference := volume.get("secret") or volume.get("configMap"):
            store = self.find_store("Secret" if "secret" in volume else "ConfigMap", reference)
            for item in reference.get("items") or [{"key": key, "path": key} for key in store]:
                if part in ("", item["path"]):
                    source = f"file{len(self.files)}"
                    self.project["configs"][source], self.files[source] = {"content": source}, store[item["key"]]
                    use = {"source": source, "target": target if part else f"{target}/{item['path']}"}
                    table["configs"].append(use | {"mode": item.get("mode", reference.get("defaultMode", 0o644))})
        elif "hostPath" in volume:
            table["volumes"].append({"type": "bind", "source": f"{volume['hostPath']['path']}/{part}", **place})
        elif (empty := volume.get("emptyDir") or {}).get("medium") == "Memory":
            size = {"size": int(read_quantity(empty["sizeLimit"]))} if "sizeLimit" in empty else {}
            table["volumes"].append({"type": "tmpfs", "target": target, "tmpfs": size})
            self.changes += [f"each container has its own {name}"] if self.spec["containers"][1:] else []
        else:
            self.changes += [] if is_empty_dir else [f"the volume {name} is a new folder on the scratch disk"]
            self.project["volumes"][source := re.sub(r"\W", "_", f"{name}{part}")] = {}
            table["volumes"].append({"type": "volume", "source": source, "volume": {"nocopy": True}, **place})

    def read_security(self, container: Table) -> Table:
        given = (self.spec.get("securityContext") or {}) | (container.get("securityContext") or {})
        self.leave_out(container["name"], given.keys() - SECURITY_KEYS)
        profile = given.get("seccompProfile", {}).get("type", "Unconfined")
        self.leave_out(container["name"], {"its own seccomp profile"} if profile == "Localhost" else set())
        user = ":".join(str(given.get(key, "")) for key in ("runAsUser", "runAsGroup")).rstrip(":")
        return {
            "user": user,
            "privileged": given.get("privileged"),
            "read_only": given.get("readOnlyRootFilesystem"),
            "cap_add": given.get("capabilities", {}).get("add"),
            "cap_drop": given.get("capabilities", {}).get("drop"),
            "group_add": given.get("supplementalGroups"),
            # Unlike Docker, Kubernetes filters no system calls unless it is asked to.
            "security_opt": [
                *(["seccomp=unconfined"] if profile == "Unconfined" else []),
                *(["no-new-privileges"] if given.get("allowPrivilegeEscalation") is False else []),
            ],
        }

    def read_resources(self, container: Table) -> Table:
        resources = container.get("resources") or {}
        limits = resources.get("limits") or {}
        if devices := limits.keys() - {"cpu", "memory", "ephemeral-storage"}:
            advice = "Leave that out. A platform with gpus=all has the GPUs"
            raise UsageError(f"{container['name']} asks for {min(devices)}, which a pod cannot do here. {advice}")
        self.leave_out(container["name"], {"resources.requests"} if resources.get("requests") else set())
        return {"cpus": read_quantity(limits.get("cpu", 0)), "mem_limit": int(read_quantity(limits.get("memory", 0)))}

    def add_container(self, container: Table, is_init: bool) -> None:
        name, services = container["name"], self.project["services"]
        self.leave_out(name, container.keys() - CONTAINER_KEYS)
        environment, probe = self.read_environment(container), container.get("readinessProbe") or {}
        self.leave_out(
            name, {"its readinessProbe, and is ready once its port is open"} if probe and "exec" not in probe else set()
        )
        ports = [
            f"{each['containerPort']}/{each.get('protocol', 'tcp').lower()}" for each in container.get("ports", [])
        ]
        table: Table = {
            "image": container["image"],
            "entrypoint": [substitute(word, environment) for word in container.get("command", [])],
            "command": [substitute(word, environment) for word in container.get("args", [])],
            "working_dir": container.get("workingDir"),
            "environment": environment,
            "ports": ports,
            "healthcheck": {"test": ["CMD", *probe["exec"]["command"]]} if "exec" in probe else {"disable": True},
            "stdin_open": container.get("stdin"),
            "tty": container.get("tty"),
            "volumes": [],
            "configs": [],
            "depends_on": {
                other: {"condition": each["x-awaited"]} for other, each in services.items() if "x-awaited" in each
            },
            **self.read_security(container),
            **self.read_resources(container),
        }
        if self.spec.get("hostNetwork"):
            table["network_mode"] = "host"
        elif services:
            table["network_mode"] = f"service:{next(iter(services))}"
        else:
            aliases = self.spec.get("hostAliases", [])
            table["extra_hosts"] = [f"{host}={each['ip']}" for each in aliases for host in each["hostnames"]]
        if is_init:
            is_sidecar = container.get("restartPolicy") == "Always"
            table["x-awaited"] = "service_started" if is_sidecar else "service_completed_successfully"
        for mount in container.get("volumeMounts", []):
            self.add_mount(mount, table)
        services[name] = {key: value for key, value in table.items() if value}


def substitute(word: str, values: dict[str, str]) -> str:
    """Kubernetes fills in $(NAME) where it knows the name, and reads $$ as $."""
    return re.sub(r"\$\$|\$\((\w+)\)", lambda found: values.get(found[1], found[0]) if found[1] else "$", word)


def read_store(document: Table) -> dict[str, str]:
    encoded, plain = ("data", "stringData") if document["kind"] == "Secret" else ("binaryData", "data")
    values = {}
    for section in (encoded, plain):
        for key, value in (document.get(section) or {}).items():
            owner = f"{key} of the {document['kind']} {document['metadata']['name']}"
            text = check_text(value, owner)
            values[key] = decode_base64(text, owner, plain) if section == encoded else text
    return values


def decode_base64(text: str, owner: str, plain_section: str) -> str:
    try:
        return base64.b64decode("".join(text.split()), validate=True).decode(errors="surrogateescape")
    except ValueError:
        raise UsageError(f"{owner} is not base64. Plain text belongs under {plain_section}") from None


def check_text(value: Any, owner: str) -> str:
    """A cluster refuses a bare `yes` or 1.10 too, and YAML has by now lost how it was spelled."""
    if value is not None and not isinstance(value, str):
        raise UsageError(f"{owner} must be text. Put it in quotes")
    return value or ""


def drop_nulls(value: Any) -> Any:
    """Kubernetes reads a key with no value as absent, and templates leave many."""
    if isinstance(value, dict):
        return {key: drop_nulls(each) for key, each in value.items() if each is not None}
    return list(map(drop_nulls, value)) if isinstance(value, list) else value


def read_pod(documents: list[Table]) -> Pod:
    documents = [item for each in documents if each for item in each.get("items", [each])]
    if len(found := [each for each in documents if each.get("kind") in WITH_PODS]) != 1:
        raise UsageError(f"it must hold one Pod or Deployment, and holds {len(found)}")
    kind, outer = found[0]["kind"], drop_nulls(found[0]["spec"])
    spec = outer if kind == "Pod" else outer["template"]["spec"]
    stores = [each for each in documents if each.get("kind") in ("ConfigMap", "Secret")]
    is_job = spec.get("restartPolicy", "Always") != "Always"
    pod = Pod(spec, {(each["kind"], each["metadata"]["name"]): read_store(each) for each in stores}, is_job)
    pod.changes += [f"one of its {outer['replicas']} replicas runs"] if outer.get("replicas", 1) != 1 else []
    pod.leave_out("the pod", spec.keys() - POD_KEYS)
    for section in ("initContainers", "containers"):
        for container in spec.get(section, []):
            pod.add_container(container, section == "initContainers")
    return pod


def read_manifest(path: Path) -> Project:
    documents = read_yaml(path)
    with errors_in(path):
        try:
            pod = read_pod(documents)
        except KeyError as error:
            raise UsageError(f"it lacks the key {error}") from None
        except (AttributeError, TypeError, ValueError):
            raise UsageError("a value has the wrong type. `kubectl apply --dry-run=client -f` says which") from None
        project = resolve_table(pod.project, path.parent)
    for source, content in pod.files.items():
        project.table["configs"][source]["content"] = content
    # Any user may write to an emptyDir, and fsGroup opens a claim in much the same way.
    for volume in project.table.get("volumes", {}).values():
        volume["x-mode"] = 0o777
    for container in pod.spec["containers"]:
        project.table["services"][container["name"]] |= {"x-job": pod.is_job, "restart": "always"}
    return Project(project.table, project.folder, pod.changes)
