"""Finds what the user has named: in their Docker or Podman, among this node's pods, or by its PID."""

import json
import re
import shutil
from dataclasses import replace
from typing import Any

from tare_cli.inspection import pods
from tare_cli.inspection.processes import is_alive, read_task
from tare_cli.inspection.run_line import describe_run
from tare_cli.inspection.subject import Kind, Subject
from tare_cli.workload.named_images import ANSWER_SECONDS, ENGINES, call
from tare_model.errors import UsageError
from tare_runner.machine.files import find_field, read_text

IDENTIFIER = re.compile(r"\b[0-9a-f]{64}\b")


def ask_engine(engine: str, kind: str, name: str) -> tuple[dict[str, Any], str]:
    """Return its description of a container or an image, or else why it gave none."""
    has_it, said = call([engine, kind, "inspect", "--", name], ANSWER_SECONDS)
    return (json.loads(said)[0], "") if has_it else ({}, f'{engine} says "{said}"')


def read_container(engine: str, described: dict[str, Any]) -> Subject:
    name, state, settings = described["Name"].lstrip("/"), described["State"], described["HostConfig"]
    if state["Status"] != "running":
        killed = " The kernel killed it for lack of memory." if state.get("OOMKilled") else ""
        raise UsageError(f"{name} is not running. Its state is '{state['Status']}'.{killed}")
    pid = state["Pid"]
    monitor = task.parent if (task := read_task(f"/proc/{pid}")) else 0
    # An engine in a VM or on another machine gives a PID of that machine, which may exist here too.
    if described["Id"] not in read_text(f"/proc/{monitor}/cmdline") + read_text(f"/proc/{pid}/cgroup"):
        raise UsageError(
            f"{engine} runs {name} on another machine or in a VM, or its processes are hidden from this user. "
            "Run this where the container runs, as root."
        )
    subject = Subject(
        # Podman may be installed under the name of Docker.
        kind=Kind.PODMAN if "OCIRuntime" in described else Kind.DOCKER,
        name=name,
        pid=pid,
        monitor=monitor,
        network_mode="bridge" if settings["NetworkMode"] == "default" else settings["NetworkMode"],
        log_driver=settings["LogConfig"]["Type"],
        runtime=described.get("OCIRuntime") or settings["Runtime"],
    )
    return describe_run(subject, described, ask_engine(engine, "image", described["Image"])[0])


def search(name: str) -> tuple[Subject | None, list[str]]:
    """Return the container if there is one, and what each place without it has answered."""
    answers = []
    for engine in filter(shutil.which, ENGINES):
        described, answer = ask_engine(engine, "container", name)
        if described:
            return read_container(engine, described), []
        answers.append(answer)
    return pods.find_container(name), answers or ["there is no docker or podman on the PATH"]


def find_container(name: str) -> Subject:
    subject, answers = search(name)
    if subject is None:
        raise UsageError(
            f"there is no container {name}: {'; '.join(answers)}; and no pod on this machine has that name. "
            "Only root sees pods, and the containers of root's Podman. For a process, give --pid."
        )
    return subject


def find_identifier(pid: int) -> str:
    """Return the ID of the container that the process is in, from its cgroup or else from its monitor."""
    found: list[str] = IDENTIFIER.findall(read_text(f"/proc/{pid}/cgroup"))
    while not found and (task := read_task(f"/proc/{pid}")):
        pid = task.parent
        if pods.is_monitor(pid):
            found = IDENTIFIER.findall(read_text(f"/proc/{pid}/cmdline"))
    return found[-1] if found else ""


def find_process(pid: int) -> Subject:
    if not is_alive(pid):
        raise UsageError(f"there is no process {pid}")
    status = read_text(f"/proc/{pid}/status")
    if (process := find_field(status, "Tgid")) != str(pid):
        raise UsageError(f"{pid} is a thread. Give the PID of its process, {process}")
    if (identifier := find_identifier(pid)) and (container := search(identifier)[0]):
        return replace(container, pid=pid, is_whole=False)
    return Subject(kind=Kind.PROCESS, name=find_field(status, "Name"), pid=pid, is_whole=False)
