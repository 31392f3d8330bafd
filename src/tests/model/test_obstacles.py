from dataclasses import replace

import pytest

from fake_machine import MACHINE, make_request
from tare_model.case import Case
from tare_model.engine import Engine, Kind
from tare_model.obstacles import Severity, case_obstacle, is_worth_fetching
from tare_model.other_machines import Baseline
from tare_model.platform import Platform
from tare_model.requirement import Need, Requirement


def obstacle(*requires, kind=Kind.GUEST, platform="it", request=None, neighbour="", **capabilities):
    engines = {
        "it": Engine(kind=kind, name="it", requires=list(requires), remedy="Mend it."),
        "outer": Engine(kind=Kind.GUEST, name="outer"),
    }
    machine = replace(MACHINE, id="this", capabilities=replace(MACHINE.capabilities, **capabilities))
    return case_obstacle(
        replace(Case.of_platform(platform, "native"), neighbour=neighbour),
        engines,
        machine,
        make_request(**request or {}),
    )


@pytest.mark.parametrize(
    ("requirement", "unmet", "met", "severity"),
    [
        (Requirement(Need.ROOT), {"is_root": False}, {}, Severity.BLOCKED),
        (Requirement(Need.DEVICE, "/dev/x"), {"device_problems": {"/dev/x": "it is gone"}}, {}, Severity.BLOCKED),
        (Requirement(Need.MODULE, "veth"), {"missing_modules": ["veth"]}, {}, Severity.UNTRIED),
        (Requirement(Need.SETTING, "partition"), {}, {"request": {"partition": "/dev/x"}}, Severity.UNNAMED),
        (Requirement(Need.BOOT_TEST, "x"), {}, {"boot_tests": {"x": ""}}, Severity.UNTRIED),
        (Requirement(Need.BOOT_TEST, "x"), {"boot_tests": {"x": "hung"}}, {"boot_tests": {"x": ""}}, Severity.BLOCKED),
    ],
)
def test_each_requirement_is_an_obstacle_until_it_is_met(requirement, unmet, met, severity):
    assert obstacle(requirement, **unmet).severity == severity and obstacle(requirement, **met) is None


def test_an_engine_that_cannot_be_downloaded_is_skipped_with_its_own_remedy_and_not_built():
    requires = [Requirement(Need.DOWNLOAD, "fetcher")]
    engine = Engine(kind=Kind.CLUSTER, name="it", requires=requires, remedy="Install the fetcher.", installed=False)
    engines, platform = {"it": engine, "outer": Engine(kind=Kind.GUEST, name="outer")}, Platform("outer+it")
    assert (
        case_obstacle(Case.of_platform(platform, "native"), engines, MACHINE, make_request()).remedy
        == "Install the fetcher."
    )
    assert not is_worth_fetching(platform, engines, MACHINE)
    assert is_worth_fetching(platform, engines | {"it": replace(engine, installed=True)}, MACHINE)


def test_the_gravest_obstacle_is_the_one_that_is_named():
    requires = Requirement(Need.BOOT_TEST, "x"), Requirement(Need.SETTING, "partition"), Requirement(Need.ROOT)
    assert obstacle(*requires, is_root=False).cause == "it needs root"
    assert obstacle(*requires).cause == "it needs --partition"


def test_an_engine_inside_a_guest_has_root_there():
    assert obstacle(Requirement(Need.ROOT), platform="outer+it", is_root=False) is None
    assert obstacle(Requirement(Need.IMPOSSIBLE, cause="never"), platform="outer+it").cause == "never"


def test_a_hypervisor_needs_its_boot_and_a_native_from_this_machine():
    def cause(baseline_machine=None, **capabilities):
        baseline = baseline_machine and Baseline(machine=replace(MACHINE, id=baseline_machine))
        found = obstacle(Requirement(Need.HYPERVISOR, "h"), request={"baseline": baseline}, **capabilities)
        return found and found.cause

    assert cause("this") == "this machine is not booted under h"
    assert cause(hypervisor="h") == "it cannot run in the same boot as native"
    assert "another machine" in cause("that", hypervisor="h")
    assert cause("this", hypervisor="h") is None


def test_a_failed_boot_test_does_not_change_what_is_fetched():
    engines = {"it": Engine(kind=Kind.GUEST, requires=[Requirement(Need.BOOT_TEST, "x")])}
    machine = replace(MACHINE, capabilities=replace(MACHINE.capabilities, boot_tests={"x": "hung"}))
    assert is_worth_fetching(Platform("it"), engines, machine)


@pytest.mark.parametrize(
    ("requirement", "met"),
    [
        (Requirement(Need.SETTING, "kubeconfig"), {"kubeconfig": "file"}),
        (Requirement(Need.SETTING, "partition"), {"partition": "/dev/x"}),
        (Requirement(Need.SETTING, "vm"), {}),
        (Requirement(Need.HYPERVISOR, "h"), {"baseline": Baseline(machine=replace(MACHINE, id="this"))}),
    ],
)
def test_a_platform_that_cannot_be_started_twice_has_no_neighbour(requirement, met):
    assert "cannot start a second" in obstacle(requirement, request=met, neighbour="cpu", hypervisor="h").cause


def test_a_guest_and_its_neighbour_must_fit_in_memory():
    small = {"memory_mib": 2000, "sizes": {"beyond_caches": 256}}
    assert obstacle(neighbour="memory", **small).remedy == "Give --guest-memory less than 1232."
    assert obstacle(neighbour="memory", request={"guest_memory": 1200}, **small) is None
    assert obstacle(kind=Kind.CONTAINER, neighbour="memory", **small) is None
