"""The command line of `run`, with each value parsed and nothing looked up yet. Each field has a row in settings.py."""

from dataclasses import dataclass, field
from pathlib import Path

from tare_model.explain_entries import Explain


@dataclass(frozen=True, kw_only=True)
class Flags:
    """None, or an empty list, means that a flag was not given."""

    study: str | None = None
    host: str | None = None
    platforms: list[str] | None = None
    benchmarks: list[str] | None = None
    scale: str | None = None
    era: str | None = None
    sweep: list[str] = field(default_factory=list)

    schedule: str | None = None
    rounds: int | None = None
    precision: float | None = None
    budget: float | None = None
    seed: int | None = None
    timeout: float | None = None

    out: Path | None = None
    name: str | None = None
    reference: str | None = None
    max_loss: float | None = None
    table: bool = False
    scratch: Path | None = None
    dry_run: bool = False

    guest_cpus: int | None = None
    guest_memory: int | None = None
    dom0_cpus: int | None = None
    partition: str | None = None
    kubeconfig: str | None = None
    context: str | None = None

    command: list[str] = field(default_factory=list)
    image: list[Path | str] = field(default_factory=list)
    dockerfile: list[Path] = field(default_factory=list)
    revisions: list[str] = field(default_factory=list)
    label: list[str] = field(default_factory=list)
    setup: list[str] = field(default_factory=list)
    prepare: list[str] = field(default_factory=list)
    env: list[str] = field(default_factory=list)
    compose: list[Path] = field(default_factory=list)
    manifest: Path | None = None
    container: str | None = None
    port: int | None = None
    http: str | None = None
    rate: str | None = None
    http_method: str | None = None
    header: list[str] = field(default_factory=list)
    body: str | None = None
    connections: str | None = None
    duration: float | None = None
    load: str | None = None
    failures: str | None = None
    requests: str | None = None
    max_errors: float | None = None
    warm: bool = False
    packages: list[str] = field(default_factory=list)
    with_nix: list[str] = field(default_factory=list)
    mount: list[Path] = field(default_factory=list)
    bind: list[Path] = field(default_factory=list)
    from_machine: bool = False
    workdir: Path | None = None
    metric: list[str] = field(default_factory=list)
    better: list[str] = field(default_factory=list)
    unit: list[str] = field(default_factory=list)
    combine: list[str] = field(default_factory=list)

    ssh: list[str] = field(default_factory=list)
    peer: str | None = None
    peer_address: str | None = None
    vm: str | None = None
    baseline: Path | None = None
    ssh_config: Path | None = None

    tune: bool = False
    tune_except: list[str] | None = None
    cool_down: float | None = None
    cool_limit: float | None = None
    neighbour: list[str] = field(default_factory=list)
    neighbour_command: list[str] = field(default_factory=list)
    neighbour_image: list[Path | str] = field(default_factory=list)
    neighbour_limits: list[str] = field(default_factory=list)

    like: Path | None = None
    without: list[str] | None = None

    # The command `explain` sets it. It is no flag of `run`.
    explain: Explain | None = None
    # And `size` sets these.
    targets: list[str] = field(default_factory=list)
    find: str = ""

    @property
    def names_images(self) -> bool:
        """Whether a file or a line names the workload's images, so that --image only supplies them."""
        return bool(self.compose or self.manifest or self.container)

    @property
    def has_neighbours(self) -> bool:
        return bool(self.neighbour or self.neighbour_command or self.neighbour_image)

    @property
    def image_count(self) -> int:
        return len(self.image) + len(self.dockerfile)
