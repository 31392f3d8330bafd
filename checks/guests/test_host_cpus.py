"""What a guest is told of its host's CPUs, and the facts that compare the two, on mock /proc and /sys trees."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
CPUS = "sys/devices/system/cpu"
# A machine is its sockets, a socket its cores, and a core the numbers of its CPUs.
Sockets = list[list[list[int]]]
DESKTOP: Sockets = [[[0, 4], [1, 5], [2, 6], [3, 7]]]
SERVER: Sockets = [[[0, 1], [4, 5]], [[2, 3], [10, 11]]]
HYBRID: Sockets = [[[0, 1], [2, 3], [4], [5]]]
PI: Sockets = [[[0], [1], [2], [3]]]


@dataclass(frozen=True)
class MockMachine:
    root: Path

    def write(self, files: Mapping[str, object]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(f"{text}\n")

    def set_cpus(self, sockets: Sockets, allowed: str = "0-63") -> None:
        self.write({"proc/self/status": f"Cpus_allowed:\tff\nCpus_allowed_list:\t{allowed}"})
        for socket, cores in enumerate(sockets):
            for core in cores:
                files = {"physical_package_id": socket, "thread_siblings_list": ",".join(map(str, core))}
                self.write({f"{CPUS}/cpu{cpu}/topology/{name}": files[name] for cpu in core for name in files})

    def run(self, script: str, arguments: Iterable[object]) -> str:
        env = {"PATH": f"{self.root}/bin:{os.environ['PATH']}", "MACHINE_ROOT": str(self.root), "LC_ALL": "C"}
        command = ["sh", str(CHECKOUT / script), *map(str, arguments)]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
        assert done.stderr == ""
        return done.stdout.strip()

    def ask(self, *arguments: object) -> str:
        return self.run("guests/scripts/host-cpu.sh", arguments)

    def read_facts(self) -> dict[str, str]:
        return dict(line.split("=", 1) for line in self.run("nix/sandbox/cpu-facts.sh", [self.root]).splitlines())

    def describe_mitigations(self, states: Mapping[str, str]) -> str:
        self.write({f"{CPUS}/vulnerabilities/{name}": state for name, state in states.items()})
        return self.read_facts()["mitigations"]


@pytest.fixture
def machine(tmp_path: Path) -> MockMachine:
    machine = MockMachine(tmp_path)
    # Nix's sandbox may have no /bin/sh.
    script = f"#!{shutil.which('sh')}\n{(CHECKOUT / 'nix/sandbox/list-cpus.sh').read_text()}"
    machine.write({"bin/tare-list-cpus": script, "proc/cpuinfo": ""})
    (tmp_path / "bin/tare-list-cpus").chmod(0o755)
    machine.set_cpus([])
    return machine


@pytest.mark.parametrize(
    ("sockets", "allowed", "count", "place"),
    [
        (DESKTOP, "0-7", 8, "8,sockets=1,cores=4,threads=2 0 4 1 5 2 6 3 7"),
        (DESKTOP, "0-7", 2, "2,sockets=1,cores=2,threads=1 2 3"),
        (DESKTOP, "1,2,5-6", 4, "4,sockets=1,cores=2,threads=2 1 5 2 6"),
        # SMT was turned off, and the second threads are offline.
        (PI, "0-7", 4, "4,sockets=1,cores=4,threads=1 0 1 2 3"),
        (SERVER, "0-11", 8, "8,sockets=2,cores=2,threads=2 0 1 4 5 2 3 10 11"),
        (SERVER, "0-11", 2, "2,sockets=1,cores=2,threads=1 2 10"),
        (PI, "0", 1, "1,sockets=1,cores=1,threads=1 0"),
    ],
)
def test_a_guest_gets_the_topology_of_the_cpus_that_it_is_pinned_to(
    machine: MockMachine, sockets: Sockets, allowed: str, count: int, place: str
) -> None:
    machine.set_cpus(sockets, allowed)
    assert machine.ask("place", count) == place


@pytest.mark.parametrize(
    ("sockets", "count", "files"),
    [
        (DESKTOP, 6, {}),
        (DESKTOP, 9, {}),
        (SERVER, 3, {}),
        (HYBRID, 6, {}),
        ([], 1, {}),
        (PI, 4, {"sys/devices/cpu_atom/cpus": "2-3"}),
        (PI, 4, {f"{CPUS}/cpu0/cpu_capacity": 446, f"{CPUS}/cpu3/cpu_capacity": 1024}),
    ],
)
def test_a_guest_that_cannot_be_told_the_truth_is_not_pinned(
    machine: MockMachine, sockets: Sockets, count: int, files: dict[str, object]
) -> None:
    machine.set_cpus(sockets)
    machine.write(files)
    assert machine.ask("place", count) == ""


@pytest.mark.parametrize(
    ("cpuinfo", "model", "features"),
    [
        (
            "flags\t\t: fpu sse2 smep avx2 aes topoext",
            "host,migratable=off,host-cache-info=on,topoext=on",
            "aes avx2 sse2",
        ),
        ("flags\t\t: fpu acpi pcid est\nvmx flags\t: ept", "host,migratable=off,host-cache-info=on", "pcid"),
        ("Features\t: fp asimd crc32", "host", "fp asimd crc32"),
    ],
)
def test_the_model_and_the_features_follow_the_cpu(
    machine: MockMachine, cpuinfo: str, model: str, features: str
) -> None:
    machine.write({"proc/cpuinfo": f"processor\t: 0\n{cpuinfo}\n\nprocessor\t: 1\n{cpuinfo}"})
    assert (machine.ask("model"), machine.read_facts()["cpu_features"]) == (model, features)


def test_a_guest_gets_the_hosts_arguments_about_mitigations_and_no_others(machine: MockMachine) -> None:
    chosen = "mitigations=auto,nosmt nopti spectre_v2=retpoline,generic nospec_store_bypass_disable retbleed=off"
    machine.write({"proc/cmdline": f"root=UUID=1 {chosen} quiet special=1 password=mds -- pti=on"})
    assert machine.ask("mitigations") == chosen
    machine.write({"proc/cmdline": "root=/dev/sda"})
    assert machine.ask("mitigations") == ""


def test_the_topology_counts_only_the_cpus_that_may_be_used(machine: MockMachine) -> None:
    machine.set_cpus(SERVER, "0-2")
    assert machine.read_facts() == {"cpu_topology": "2 sockets, 2 cores, 3 threads"}


def test_what_cannot_be_seen_is_no_fact(machine: MockMachine) -> None:
    assert machine.read_facts() == {}


def test_a_guest_that_pays_what_its_host_pays_has_the_same_mitigations(machine: MockMachine) -> None:
    host = {
        "itlb_multihit": "KVM: Mitigation: VMX disabled",
        "l1tf": "Mitigation: PTE Inversion; VMX: conditional cache flushes, SMT vulnerable",
        "mds": "Mitigation: Clear CPU buffers; SMT vulnerable",
        "srbds": "Mitigation: Microcode",
        "tsa": "Vulnerable; SMT vulnerable",
        "vmscape": "Mitigation: IBPB before exit to userspace",
    }
    guest = {
        "itlb_multihit": "Not affected",
        "l1tf": "Mitigation: PTE Inversion",
        "mds": "Mitigation: Clear CPU buffers; SMT Host state unknown",
        "srbds": "Unknown: Dependent on hypervisor status",
        "tsa": "Vulnerable",
        "vmscape": "Not affected",
    }
    for states in (host, guest):
        assert machine.describe_mitigations(states) == "l1tf (PTE Inversion), mds (Clear CPU buffers)"


@pytest.mark.parametrize(
    ("state", "fact"),
    [
        ("Mitigation: Enhanced / Automatic IBRS; BHI: Not affected", "spectre_v2 (Enhanced / Automatic IBRS)"),
        ("Mitigation: Retpolines; BHI: Not affected; RSB filling", "spectre_v2 (Retpolines; RSB filling)"),
        ("Vulnerable: Safe RET, no microcode", "spectre_v2 (Vulnerable: Safe RET, no microcode)"),
        ("Not affected", "none"),
    ],
)
def test_a_mitigation_is_named_by_its_method(machine: MockMachine, state: str, fact: str) -> None:
    assert machine.describe_mitigations({"spectre_v2": state}) == fact
