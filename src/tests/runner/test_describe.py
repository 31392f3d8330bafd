"""What Tare makes of the kernel's files on machines that the tests do not run on."""

import pytest

from tare_runner.machine import describe

UML = "processor\t: 0\nvendor_id\t: User Mode Linux\nmodel name\t: UML\nmode\t\t: skas\n"
HARDWARE = "processor\t: 0\nvendor_id\t: AuthenticAMD\nmodel name\t: AMD EPYC 7B13\n"


def pretend(monkeypatch: pytest.MonkeyPatch, files: dict[str, str]) -> None:
    monkeypatch.setattr(describe, "read_text", lambda path: files.get(str(path), ""))


@pytest.mark.parametrize(("cpuinfo", "is_emulated"), [(UML, True), (HARDWARE, False)])
def test_user_mode_linux_is_emulated(monkeypatch: pytest.MonkeyPatch, cpuinfo: str, is_emulated: bool) -> None:
    pretend(monkeypatch, {"/proc/cpuinfo": cpuinfo})
    assert describe.is_emulated() == is_emulated


@pytest.mark.parametrize(("enforce", "mode"), [("1", "enforcing"), ("0", "permissive"), ("", None)])
def test_the_mode_of_selinux_is_recorded(monkeypatch: pytest.MonkeyPatch, enforce: str, mode: str | None) -> None:
    pretend(monkeypatch, {"/sys/fs/selinux/enforce": enforce})
    assert describe.kernel_tuning().get("selinux") == mode
