"""An ordinary user at a terminal, on a machine with Debian's sudo and a password."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

import pytest

from harness import CHECKOUT, call, copy_checkout, journal, needs_debian_mirror, needs_root, slow, table, wait_for
from own_store import OWNER, PASSWORD, ROOT, Machine, make_machine
from terminal import Terminal, on_terminal

pytestmark = [needs_root, pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="unpacks Debian's sudo")]
PROMPT = r"tare-test\$ "
RUN = "./tare run --platforms=docker --scale=smoke"


@pytest.fixture
def machine(scratch: Path) -> Machine:
    machine = make_machine(scratch)
    machine.install_sudo()
    return machine


@pytest.fixture
def shell(machine: Machine) -> Iterator[Terminal]:
    """It starts when the test first types. The machine must be ready by then."""
    interactive = ["PS1=tare-test$ ", "TERM=dumb", "sh", "-c", f"cd {machine.folder}/tare; sh -i 2>&1; true"]
    with on_terminal("sh", "-c", 'read -r _; exec "$@"', "sh", *machine.enter(OWNER), *interactive) as terminal:
        yield terminal


def log_in(shell: Terminal, line: str) -> None:
    shell.type("\n")
    shell.answer(PROMPT, line)


def agree(shell: Terminal, reason: str, limit: float = 120) -> None:
    shell.answer(rf"{reason}\n.*\[Y/n] ", "", limit)
    shell.answer("[Pp]assword.*: ", PASSWORD)


def test_from_a_private_store_sudo_gives_the_machines_root_that_store(machine: Machine, shell: Terminal) -> None:
    machine.install_nix(machine.folder / "bin", ROOT)
    # The lock's Nix must be in the user's store too.
    private = machine.home(OWNER) / ".local/share/tare/nix"
    shutil.copytree(machine.folder / "nix/store", private / "store", symlinks=True)
    call("chown", "-R", f"{OWNER}:{OWNER}", machine.home(OWNER))
    report = """sh -c 'echo "$1"; cat /proc/self/uid_map; stat -c %u /nix/store; pwd' - 'two  words'"""
    machine.write_checkout(f'sh "$TARE_CHECKOUT/nix/pkgs/setup/as-root.sh" {report} | sed "s/^/piped: /"')
    log_in(shell, "./tare; exit")
    shell.answer("[Pp]assword.*: ", PASSWORD)
    lines = [line.split(": ")[1].strip() for line in shell.finish().splitlines() if "piped: " in line]
    assert [lines[0], lines[1].split()[2], *lines[2:]] == [
        "two  words",
        "4294967295",
        str(OWNER),
        f"{machine.folder}/tare",
    ]
    assert machine.owners_in_store() == {ROOT} and not list(machine.folder.glob("nix/store/*-tare"))
    assert list((machine.folder / "tmp").iterdir()) == []


def test_check_offers_sudo_for_the_integration_tests_alone(machine: Machine, shell: Terminal) -> None:
    (machine.folder / "tare/checks/nixos").mkdir(parents=True)
    shutil.copytree(CHECKOUT / "nix/pkgs/setup", machine.folder / "tare/nix/pkgs/setup")
    shutil.copy(CHECKOUT / "checks/all.sh", machine.folder / "tare/checks")
    for name in ("tare", "checks/linters.sh", "checks/summary.sh", "checks/nixos/evaluate.sh"):
        (machine.folder / "tare" / name).write_text('#!/bin/sh\necho "as $(id -u): $*"\n')
        (machine.folder / "tare" / name).chmod(0o755)
    log_in(shell, "sh checks/all.sh; exit")
    agree(shell, "most integration tests need root, and are skipped without it.")
    steps = [line for line in shell.finish().splitlines() if line.startswith("as ")]
    assert steps[0].startswith("as 0: nix shell") and "checks/integration" in steps[0]
    assert f"as {OWNER}: nix flake check --keep-going --print-build-logs" in steps
    assert all(step.startswith(f"as {OWNER}: ") for step in steps[1:])


@slow
@needs_debian_mirror
def test_a_user_with_no_nix_and_no_apt_measures_as_root_and_keeps_the_rest(machine: Machine, shell: Terminal) -> None:
    machine.remove_apt()
    checkout = copy_checkout(machine.folder / "tare")
    call("chown", "-R", f"{OWNER}:{OWNER}", checkout)
    log_in(shell, f"{RUN} --benchmarks=sysbench-cpu --rounds=1 --out=agreed")
    agree(shell, "this run needs root for docker.", limit=1800)
    shell.expect("report: agreed/report.html", limit=1800)
    assert sorted(row["platform"] for row in table(checkout / "agreed/samples.csv")) == ["docker", "native"]
    assert journal(checkout / "agreed", "run")[0]["machine"]["privilege"] == "root"
    assert set(call("find", checkout, machine.home(OWNER), "-printf", "%U\n").stdout.split()) == {str(OWNER)}
    assert os.listdir(machine.folder / "nix") == []

    shell.answer(PROMPT, f"{RUN} --benchmarks=sysbench-cpu --rounds=1 --out=declined")
    shell.answer(r"\[Y/n] ", "n")
    shell.expect("skipped docker: it needs root", limit=600)

    # Ctrl-C, `tare stop` and `kill -9` all reach the part that is root.
    long_run = checkout / "long"
    shell.answer(PROMPT, f"{RUN} --benchmarks=sysbench-cpu --rounds=1000 --out=long")
    for stop in ("\x03", "\x1abg\n./tare stop long; wait\n", "\x1akill -9 %%; wait\n"):
        samples = len(journal(long_run, "sample"))
        shell.answer(r"\[Y/n] ", "y")
        wait_for(lambda: len(journal(long_run, "sample")) > samples)  # noqa: B023
        shell.type(stop[0])
        if stop[1:]:
            shell.expect(PROMPT)
            shell.type(stop[1:])
        wait_for(lambda: not list(machine.home(ROOT).glob(".local/state/tare/workspaces/tare-*")), limit=60)
        shell.type("./tare resume long\n")
    shell.answer(r"\[Y/n] ", "n")
    shell.expect("the machine has changed")
