"""One container of a workload, whether it came from a Compose file, a `docker run` line or a manifest."""

from dataclasses import dataclass, field

from tare_model.serialization import OMIT_IF_EMPTY

# In a container that fills the volumes, and in options, this stands for the folder that holds them.
VOLUMES = "/.tare/volumes"


@dataclass(frozen=True, kw_only=True)
class Volume:
    # Containers that share a volume have the same name for it.
    name: str
    # It has none if only the engine reads it, as with a seccomp profile.
    target: str
    # The file or folder of the image that it starts as a copy of, or nothing if another container fills it.
    origin: str = ""
    read_only: bool = field(default=False, metadata=OMIT_IF_EMPTY)


@dataclass(frozen=True, kw_only=True)
class Network:
    """A container's place on one of the workload's own networks."""

    name: str
    # The options of `docker network create`.
    options: list[str] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    # The options that give the container a fixed address.
    addresses: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Container:
    """What a result folder records of it. Its command, variables and secrets are in a private layer of its image."""

    name: str
    # Containers that run the same image have the same name for it.
    image: str
    # Every name that the others may call it by.
    host_names: list[str]
    # The TCP ports inside it that a load can reach.
    ports: list[int] = field(default_factory=list)
    # By a port inside, such as 80/tcp, the number at which a load reaches it.
    published: dict[str, int] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # The ports that it is known to listen on, published or not.
    listens: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    volumes: list[Volume] = field(default_factory=list)
    # By folder, the options of its mount.
    tmpfs: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # Settings of an engine's parameters, which a platform's name outranks. `explain` can turn each off.
    limits: dict[str, str] = field(default_factory=dict)
    # Options of `docker run` without which it may not work, so they stay on every variant.
    options: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    networks: list[Network] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # With no networks: host, none or bridge.
    network_mode: str = field(default="", metadata=OMIT_IF_EMPTY)
    # By kind of namespace, which is network, ipc or pid, the container whose namespace it shares.
    joins: dict[str, str] = field(default_factory=dict, metadata=OMIT_IF_EMPTY)
    # Further lines of its /etc/hosts, as NAME:ADDRESS.
    extra_hosts: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # The user's keys that only Docker and Podman follow, and a phrase for each thing that no platform has as written.
    engine_keys: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    changes: list[str] = field(default_factory=list, metadata=OMIT_IF_EMPTY)
    # The containers that must have been started before it, and those that must be ready.
    after_start: list[str] = field(default_factory=list)
    after_ready: list[str] = field(default_factory=list)
    # It is ready only once it has ended well.
    completes: bool = False
    # It may be a job, so ending well is no failure.
    may_end: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    keeps_input_open: bool = field(default=False, metadata=OMIT_IF_EMPTY)
    ready_within: float = 60
