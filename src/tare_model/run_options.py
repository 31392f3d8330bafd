"""The parameters that every engine with Docker's options has, beside those of its definition.

Most have no fixed value that turns them off. `tare explain` chooses one by looking at the workload.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import quote, unquote

from tare_model.mechanism import CHOSEN, Mechanism
from tare_model.parameter import Effect, Format, Parameter, normalize

PATHS = r"/[^;:]+(;/[^;:]+)*"
# Opening a file for writing copies it up, and changes nothing in it.
COPY_UP = """find "$$@" -xdev -type f -exec sh -c 'for file; do true >>"$$file"; done' sh {} + 2>/dev/null; sync -f /"""
# The shell stays in the folder that the mount covers.
TO_MEMORY = """for folder; do ! cd "$$folder" || { mount -t tmpfs - "$$PWD" && cp -a . "$$PWD"; } || exit; done"""


def join_paths(paths: Iterable[str]) -> str:
    """Return them as a value in a platform's name, where many signs have a meaning."""
    return ";".join(map(quote, paths))


def split_paths(value: str) -> list[str]:
    """Return them as words of a command, in which a dollar sign is written twice."""
    return [unquote(path).replace("$", "$$") for path in value.split(";")]


def limit_files(value: str) -> Effect:
    soft, _, hard = value.partition("-")
    return Effect(options=[f"--ulimit=nofile={soft}:{hard or soft}"], facts={"open_files": re.escape(soft)})


def size_shm(value: str) -> Effect:
    return Effect(options=[f"--shm-size={normalize(value, Format.MEBIBYTES)}m"])


def show_cpus(value: str) -> Effect:
    return Effect(options=[f"--cpuset-cpus=0-{int(value) - 1}"], facts={"cpus": value})


def add_volumes(value: str) -> Effect:
    # The engine fills a volume that has no source with the image's files, before the container starts.
    return Effect(options=[f"--volume={path}" for path in split_paths(value)])


def copy_up(value: str) -> Effect:
    return Effect(inside=["sh", "-c", COPY_UP, "sh", *split_paths(value)])


def move_to_memory(value: str) -> Effect:
    # The capability is one of gVisor's own kernel, and gives nothing on the machine.
    return Effect(options=["--cap-add=SYS_ADMIN"], inside=["sh", "-c", TO_MEMORY, "sh", *split_paths(value)])


@dataclass(frozen=True, kw_only=True)
class ComputedParameter(Parameter):
    compute: Callable[[str], Effect]
    format: Format = Format.WORDS

    def effect_of(self, value: str) -> Effect:
        return self.compute(value)


LOG = Parameter(
    description="Whether the engine's log driver keeps what the container prints",
    values={
        "on": Effect(),
        "off": Effect(options=["--log-driver=none"], drops=["--log-opt="], facts={"log_driver": "none"}),
    },
    mechanism=Mechanism(
        title="the log driver",
        off="off",
        facts={"log_driver": "(?!none$).+"},
        advice="print less, or run without a log",
        how="`--log-driver=none`, or `logging: {driver: none}` in Compose",
        gives_up="none in isolation, but the engine keeps no log of the container",
    ),
)

TTY = Parameter(
    description="Whether your own workload prints to a terminal, as with `--tty`",
    values={"on": Effect(options=["--entrypoint=$programs/tare-terminal"]), "off": Effect()},
    mechanism=Mechanism(
        title="the terminal",
        off="off",
        on=["on"],
        advice="run without a terminal",
        how="leave out `--tty`, or `tty:` in Compose",
        gives_up="none in isolation, but programs print no colours, and hold their output back until they have a block",
        compares="The terminal was read in the container, so its output passed one pipe more than with `--tty`.",
    ),
)

OF_CONTAINERS = {
    "log": LOG,
    "tty": TTY,
    "nofile": ComputedParameter(
        description="The limit on open files, as SOFT or SOFT-HARD",
        pattern=r"[1-9]\d{1,9}(-[1-9]\d{1,9})?",
        example="1024",
        compute=limit_files,
        mechanism=Mechanism(
            title="the limit on open files",
            off=CHOSEN,
            advice="set the limit on open files",
            how="`--ulimit nofile=$value`, or `ulimits:` in Compose",
            gives_up="none in isolation",
        ),
    ),
    "shm": ComputedParameter(
        description="The size of /dev/shm, in m or g",
        pattern=r"[1-9]\d{0,6}[mg]",
        example="1g",
        compute=size_shm,
        mechanism=Mechanism(
            title="the size of /dev/shm",
            off=CHOSEN,
            advice="enlarge /dev/shm",
            how="`--shm-size=$value`, or `shm_size:` in Compose",
            gives_up="none in isolation, and what is not used takes no memory",
        ),
    ),
    "threads": ComputedParameter(
        description="How many CPUs the container sees, and so how many threads most programs start",
        pattern=r"[1-9]\d{0,3}",
        example="2",
        compute=show_cpus,
        mechanism=Mechanism(
            title="running on more CPUs than the quota has",
            off=CHOSEN,
            may_fail=True,
            advice="start only as many threads as the quota has CPUs",
            how="$value",
            gives_up="none in isolation, and the quota stays",
        ),
    ),
    "dns": Parameter(
        description="Whether the container asks the name servers that its engine gives it",
        values={"on": Effect(), "off": Effect(options=["--volume=/dev/null:/etc/resolv.conf:ro"])},
        mechanism=Mechanism(
            title="the wait for name servers",
            off=CHOSEN,
            advice="do not wait for those name servers",
            how="name one that answers by `--dns`, or the hosts themselves by `--add-host`",
            gives_up="none in isolation",
            compares="No name server can be reached from Tare's platforms. Without dns, a lookup fails at once.",
        ),
    ),
    "copy-up": ComputedParameter(
        description="The image's files and folders to copy up before the workload starts, with ; between them",
        pattern=PATHS,
        example="/srv/app",
        compute=copy_up,
        mechanism=Mechanism(
            title="the copy-up of the image's files",
            off=CHOSEN,
            advice="leave the image's files unchanged",
            how="give $value the final owner, mode and contents in the image, as by `COPY --chown`, and drop the step "
            "that changes them",
            gives_up="none in isolation",
            compares="Without copy-up, the files were copied up before the timing, and the workload did the same work.",
        ),
    ),
    "volumes": ComputedParameter(
        description="The folders to put on volumes, with ; between them",
        pattern=PATHS,
        example="/srv/app",
        compute=add_volumes,
    ),
}

OF_GVISOR = {
    "log": LOG,
    "tty": TTY,
    "files": ComputedParameter(
        description="The folders to copy into gVisor's memory before the workload starts, with ; between them",
        pattern=PATHS,
        example="/srv/app",
        compute=move_to_memory,
        mechanism=Mechanism(
            title="the access to files through gVisor",
            off=CHOSEN,
            advice="keep the files in gVisor's memory",
            how="`$value`, and copy them there as the container starts",
            gives_up="none in isolation, but the files take memory and end with the container",
        ),
    ),
    "kernel": Parameter(
        description="Whether gVisor's own kernel takes the system calls, or the machine's",
        values={"on": Effect(), "off": Effect(options=["--runtime=crun"], facts={"runtime": "crun"})},
        mechanism=Mechanism(
            title="the kernel of gVisor",
            off="off",
            replaces=["files", "platform", "netstack"],
            advice="run without gVisor",
            how="leave out `--runtime=runsc`",
            gives_up="the workload calls the machine's kernel itself, which is what gVisor is there to prevent",
        ),
    ),
}
