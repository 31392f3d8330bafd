"""Says how to remove each suspect, in the words of the subject's engine, and how to confirm it first."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from tare_cli.inspection.run_line import LOCAL_PORT, PLACEHOLDER, TERMINAL
from tare_cli.inspection.subject import Kind, Subject
from tare_cli.inspection.suspects import Suspect
from tare_cli.inspection.watch import Observation


@dataclass(frozen=True)
class Remedy:
    """The ways are for Docker and Podman, for Kubernetes, and for a process. {0} is the suspect's detail."""

    advice: str
    engine: str = ""
    pod: str = ""
    process: str = ""


REMEDIES = {
    "cpus": Remedy("Raise the quota, or remove it", "`--cpus`", "`resources.limits.cpu`", "systemd's `CPUQuota=`"),
    "cpuset": Remedy("Allow it more CPUs", "`--cpuset-cpus`", "`resources.limits.cpu`", "`taskset`"),
    "memory": Remedy("Raise the limit", "`--memory`", "`resources.limits.memory`", "systemd's `MemoryMax=`"),
    "storage": Remedy("Put {0} on a volume", "`--volume`", "an `emptyDir` or a persistent volume"),
    "copy-up": Remedy("Give the files in {0} their owners and modes in the image, or put them on a volume"),
    "log": Remedy("Print less", "or log nothing, by `--log-driver=none`", process="or send the output to a file"),
    "nofile": Remedy(
        "Set its limit on open files to {0}",
        "`--ulimit nofile={0}`",
        "`ulimit -n {0}` before its command",
        "`ulimit -n {0}`, or systemd's `LimitNOFILE={0}`",
    ),
    "shm": Remedy(
        "Make /dev/shm larger",
        "`--shm-size={0}m`",
        "an `emptyDir` with `medium: Memory` at /dev/shm",
        "`mount -o remount,size={0}m /dev/shm`",
    ),
    "network": Remedy(
        "Use the host's network, if it may reach every address of the host", "`--network=host`", "`hostNetwork: true`"
    ),
    "seccomp": Remedy(
        "Run it without the filter, if it may make every system call",
        "`--security-opt seccomp=unconfined`",
        "a `seccompProfile` of the type `Unconfined`",
        "no `SystemCallFilter=` in systemd",
    ),
    "apparmor": Remedy(
        "Run it without the profile, if it may do what that denies",
        "`--security-opt apparmor=unconfined`",
        "an `appArmorProfile` of the type `Unconfined`",
    ),
}


@dataclass(frozen=True)
class Confirmation:
    command: str
    # What the user must supply before running it.
    needs: list[str]


def write_remedy(suspect: Suspect, kind: Kind) -> str:
    remedy = REMEDIES[suspect.mechanism]
    way = {Kind.KUBERNETES: remedy.pod, Kind.PROCESS: remedy.process}.get(kind, remedy.engine)
    joint = ", " if way.startswith("or ") else ": "
    return f"{joint.join(filter(None, [remedy.advice, way]))}.".format(suspect.detail or "the folder that it changes")


def name_platform(subject: Subject, seen: Observation) -> str:
    """The limits go in the platform's name, where `explain` can turn each off."""
    parts = ["podman" if subject.kind == Kind.PODMAN else "docker"]
    if quotas := [quota.cpus for quota in seen.last.quotas.values()]:
        parts.append(f"cpus={max(round(min(quotas), 2), 0.01):g}")
    if seen.idle_elsewhere:
        parts.append(f"cpuset=0-{len(seen.allowed_cpus) - 1}" if seen.allowed_cpus[1:] else "cpuset=0")
    # A plain process is often in a group whose limit is nearly all of the machine.
    if limit := seen.last.memory_limits.get(0):
        parts.append(f"memory={limit.size >> 20}m")
    return ":".join(parts)


def list_mechanisms(subject: Subject, suspects: Sequence[Suspect]) -> list[str]:
    """Return the suspects, and the other mechanisms that may hold their cost."""
    # In a container that starts its own command, only a volume can spare the copy-up.
    related = {"copy-up": "storage"}
    if TERMINAL in subject.run_line:
        related["log"] = "tty"
    if subject.kind == Kind.DOCKER and any(word.startswith(LOCAL_PORT) for word in subject.run_line):
        related["network"] = "proxy"
    names = [suspect.mechanism for suspect in suspects]
    return list(dict.fromkeys([*names, *(related[name] for name in names if name in related)]))


def write_confirmation(subject: Subject, seen: Observation, suspects: Sequence[Suspect]) -> Confirmation:
    mechanisms = ",".join(list_mechanisms(subject, suspects))
    words = ["tare", "explain", f"--platforms={name_platform(subject, seen)}", f"--mechanisms={mechanisms}"]
    own_command = f"Replace {PLACEHOLDER} with its command, which is not shown since it may hold a secret."
    if subject.kind == Kind.PROCESS:
        return Confirmation(shlex.join([*words, "--from-machine", "--command", PLACEHOLDER]), [own_command])
    if subject.kind == Kind.KUBERNETES:
        namespace, pod, _ = subject.name.split("/")
        file = f"inspected-{pod}.yaml"
        saving = shlex.join(["kubectl", "get", "pod", f"--namespace={namespace}", "--output=yaml", pod])
        # The file holds the values of the pod's variables.
        command = f"(umask 077 && {saving} >{shlex.quote(file)}) && {shlex.join([*words, f'--manifest={file}'])}"
        stores = "If it uses ConfigMaps or Secrets, add them to that file."
        return Confirmation(command, [stores, "If it is a server, add --http PATH to put it under load."])
    needs = [own_command] if subject.has_own_command else []
    if any(word.startswith("--env=") for word in subject.run_line):
        needs.append("Export the variables that it names.")
    if subject.is_server:
        words.append("--http=/")
        needs.append("If it does not speak HTTP, give --load in place of --http.")
    return Confirmation(shlex.join([*words, "--", subject.kind, "run", *subject.run_line]), needs)
