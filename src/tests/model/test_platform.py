import pytest

from tare_model.engine import Engine, name_engines
from tare_model.errors import UsageError
from tare_model.platform import CONTROL, NATIVE, Platform
from tare_model.serialization import decode

DISK = {"raw": {"options": ["--raw"]}, "device": {"requires": [{"need": "setting", "name": "partition"}]}}
PARAMETERS = {
    "disk": {"description": "Its disk", "default": "raw", "values": DISK},
    "cpus": {"description": "Its CPUs", "pattern": "[0-9.]+", "example": "2", "options": ["--cpus=$value"]},
}
GUEST = {"kind": "guest", "nests": True, "run": ["boot", "$options", "--"], "parameters": PARAMETERS}
DEFINITIONS = {"vm": GUEST, "vm:device": GUEST | {"settings": {"disk": "device"}}, "box": {"kind": "container"}}
ENGINES = name_engines({name: decode(Engine, value) for name, value in DEFINITIONS.items()})


def test_the_control_is_native_and_a_stack_is_its_engines():
    assert NATIVE.engine_names == CONTROL.engine_names == []
    platform = Platform("vm:device:cpus=2+box@10")
    assert (platform.engine_names, platform.container_split) == (["vm:device", "box"], "10")
    assert platform.stack(ENGINES)[0].settings == {"disk": "device", "cpus": "2"}


def test_inside_a_guest_the_users_cluster_stands_for_a_node_of_tares_own():
    theirs = {"kind": "cluster", "requires": [{"need": "setting", "name": "kubeconfig"}]}
    more = {"pod": theirs | {"inGuest": "pod:own"}, "pod:own": {"kind": "cluster"}, "only-outside": theirs}
    engines = ENGINES | name_engines({name: decode(Engine, value) for name, value in more.items()})
    Platform("vm+pod@10").validate(engines)
    assert [engine.name for engine in Platform("vm+pod").stack(engines)] == ["vm", "pod:own"]
    assert [engine.name for engine in Platform("pod").stack(engines)] == ["pod"]
    with pytest.raises(UsageError, match="must be outermost"):
        Platform("vm+only-outside").validate(engines)


@pytest.mark.parametrize(("name", "engines"), [("native@10", []), ("vm@10", ["vm"])])
def test_an_application_can_be_split_with_no_container_engine(name, engines):
    platform = Platform(name)
    platform.validate(ENGINES)
    assert (platform.engine_names, platform.container_split) == (engines, "10")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("vm", ["boot", "--raw", "--"]),
        ("vm:cpus=0.5", ["boot", "--raw", "--cpus=0.5", "--"]),
        ("vm:device", ["boot", "--"]),
        ("vm:device:disk=raw", ["boot", "--raw", "--"]),
    ],
)
def test_a_setting_outranks_the_variants_which_outranks_the_default(name, command):
    assert Platform(name).stack(ENGINES)[0].run_command == command


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("vm:cpu=2", "Did you mean 'cpus'"),
        ("vm:disk=rw", "Did you mean 'raw'"),
        ("vm:cpus=2;reboot", "as in cpus=2"),
        ("vm:cpus=", "as in cpus=2"),
        ("vm:cpus=1:cpus=2", "twice"),
        ("box:cpus=2", "box has no parameters"),
        ("native:cpus=2", "native, which has none"),
        ("vm+native", "unknown platform 'native'"),
        ("box+vm", "nothing runs inside the container engine box"),
        ("vm+vm:disk=device", "vm must be outermost"),
        ("native:control@2", "Use native@N"),
        ("native@x", "needs a number"),
        ("box@0", "needs a number"),
    ],
)
def test_a_name_that_cannot_run_is_refused_with_the_cause(name, message):
    with pytest.raises(UsageError, match=message):
        Platform(name).validate(ENGINES)
