"""Which kernel modules a run unloads. The kernel is a folder, and the system call a function that edits it."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from tare_runner.conditions import modules


@dataclass
class Kernel:
    root: Path

    def load(self, name: str, *users: str, outside_uses: int = 0) -> None:
        with (self.root / "proc/modules").open("a") as table:
            table.write(f"{name} 4096 {outside_uses} {''.join(f'{user},' for user in users) or '-'} Live 0x0\n")

    def delete(self, name: str) -> None:
        rows = (self.root / "proc/modules").read_text().splitlines(keepends=True)
        (row,) = (row for row in rows if row.split()[0] == name)
        if row.split()[2] == "0" and not modules.read_users(self.root)[name] & self.loaded():
            (self.root / "new").write_text("".join(other for other in rows if other != row))
            (self.root / "new").rename(self.root / "proc/modules")

    def loaded(self) -> set[str]:
        return set(modules.read_users(self.root))

    def add_process(self, pid: int, *interfaces: str) -> None:
        for folder in ("ns", "net"):
            (self.root / f"proc/{pid}/{folder}").mkdir(parents=True)
        (self.root / f"proc/{pid}/ns/net").symlink_to(f"net:[{pid}]")
        (self.root / f"proc/{pid}/net/dev").write_text("".join(f"  {name}: 0 0\n" for name in ("lo", *interfaces)))

    def start_engine(self) -> None:
        for name, *users in (["llc", "stp", "bridge"], ["stp", "bridge"], ["bridge"], ["veth"], ["xt_conntrack"]):
            self.load(name, *users)


@pytest.fixture
def kernel(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Kernel:
    kernel = Kernel(tmp_path)
    for folder in ("run", "proc/self/ns"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "proc/self/ns/pid").symlink_to(modules.FIRST_PID_NAMESPACE)
    kernel.add_process(1, "eth0")
    kernel.load("overlay")
    monkeypatch.setattr(modules, "delete_module", kernel.delete)
    monkeypatch.setattr(modules, "PATIENCE", 1.0)
    return kernel


def test_what_an_engine_loaded_goes_even_after_a_failure_and_the_rest_stays(kernel: Kernel) -> None:
    with pytest.raises(RuntimeError), modules.unloading(kernel.root):
        kernel.start_engine()
        kernel.load("usbhid")
        raise RuntimeError
    assert kernel.loaded() == {"overlay", "usbhid"}
    assert os.listdir(kernel.root / "run") == []


def test_a_module_that_someone_else_has_begun_to_use_stays(kernel: Kernel) -> None:
    with modules.unloading(kernel.root):
        kernel.start_engine()
        kernel.load("fuse", outside_uses=1)
        kernel.add_process(2, "eth0")
    assert kernel.loaded() == {"overlay", "fuse", "llc", "stp", "bridge", "veth"}


def test_a_new_network_namespace_with_no_process_may_hold_interfaces_too(kernel: Kernel) -> None:
    with modules.unloading(kernel.root):
        kernel.load("veth")
        (kernel.root / "proc/1/mountinfo").write_text("9 1 0:4 net:[77] /run/netns/own rw - nsfs nsfs rw\n")
    assert kernel.loaded() == {"overlay", "veth"}


def test_of_two_runs_the_last_unloads_what_both_loaded(kernel: Kernel) -> None:
    first, second = modules.unloading(kernel.root), modules.unloading(kernel.root)
    first.__enter__()
    kernel.load("veth")
    with second:
        kernel.load("tun")
        first.__exit__(None, None, None)
        modules.recover(kernel.root)
        assert kernel.loaded() == {"overlay", "veth", "tun"}
    assert kernel.loaded() == {"overlay"}


def test_in_a_container_nothing_is_unloaded(kernel: Kernel) -> None:
    (kernel.root / "proc/self/ns/pid").unlink()
    (kernel.root / "proc/self/ns/pid").symlink_to("pid:[4026532999]")
    with modules.unloading(kernel.root):
        kernel.load("veth")
    assert kernel.loaded() == {"overlay", "veth"}


def test_after_kill_9_the_guardian_unloads(kernel: Kernel) -> None:
    if not (run := os.fork()):
        with modules.unloading(kernel.root):
            kernel.start_engine()
            os.kill(os.getpid(), signal.SIGKILL)
    os.waitpid(run, 0)
    deadline = time.monotonic() + 60
    while (kernel.root / modules.RECORD).exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    assert kernel.loaded() == {"overlay"}


def test_without_a_guardian_the_next_command_unloads(kernel: Kernel) -> None:
    os.close(modules.join_record(kernel.root))
    kernel.start_engine()
    modules.recover(kernel.root)
    assert kernel.loaded() == {"overlay"}
