import pytest

from tare_model.commands import fill
from tare_model.engine import Engine, Kind, StockMechanism
from tare_model.errors import UsageError
from tare_model.parameter import Effect, Format, Parameter, normalize

ENGINE = Engine(
    name="box",
    kind=Kind.CONTAINER,
    run=["box", "$options"],
    parameters={
        "memory": Parameter(
            description="A limit",
            pattern=r"\d+[mg]",
            format=Format.MEBIBYTES,
            options=["--memory=${value}m"],
            facts={"memory_limit": "$value MiB"},
        ),
        "cpuset": Parameter(description="CPUs", pattern=r"[\d,-]+", format=Format.CPU_LIST),
        "network": Parameter(description="A network", values={"bridge": Effect(), "host": Effect()}),
        "options": Parameter(
            description="Options", pattern="-.*", format=Format.WORDS, matching={"--cpus.*": Effect(quota=True)}
        ),
    },
    stock={"filtering": StockMechanism(facts={"filter": "on"}, unless=["network=host"])},
)


@pytest.mark.parametrize(
    ("text", "form", "shown"),
    [
        ("0.50", Format.NUMBER, "0.5"),
        (".5", Format.NUMBER, "0.5"),
        ("2.0", Format.NUMBER, "2"),
        ("2G", Format.MEBIBYTES, "2048"),
        ("256 MiB", Format.MEBIBYTES, "256"),
        ("2,0,1,5", Format.CPU_LIST, "0-2,5"),
        ("0-1,1-3", Format.CPU_LIST, "0-3"),
    ],
)
def test_a_value_takes_the_form_that_the_kernel_shows(text, form, shown):
    assert normalize(text, form) == shown


@pytest.mark.parametrize("settings", [{"cpuset": "3-1"}, {"options": "--env='open"}, {"memory": "256"}])
def test_a_value_that_cannot_be_read_is_refused(settings):
    with pytest.raises(UsageError, match="box cannot take"):
        ENGINE.with_settings(settings)


def test_a_limit_that_is_not_enforced_is_named_with_what_was_seen():
    limited = ENGINE.with_settings({"memory": "1g"})
    assert limited.run_command == ["box", "--memory=1024m"]
    assert limited.find_ineffective_setting({"memory_limit": "1024 MiB"}) == ""
    cause = limited.find_ineffective_setting({"memory_limit": "none"})
    assert cause == "memory=1g did not take effect: from inside, memory limit is none"


def test_free_options_pass_as_they_are_and_may_imply_a_quota():
    engine = ENGINE.with_settings({"options": "--env 'A=$state b' --cpus=1"})
    assert fill(engine.run_command, {"state": "/state"}) == ["box", "--env", "A=$state b", "--cpus=1"]
    assert engine.has_quota and not ENGINE.with_settings({"options": "--init"}).has_quota


@pytest.mark.parametrize(
    ("settings", "seen", "missing"),
    [
        ({}, "on", []),
        ({}, "off", ["filtering"]),
        ({"network": "bridge"}, "off", ["filtering"]),
        ({"network": "host"}, "off", []),
    ],
)
def test_a_mechanism_is_missing_unless_the_user_chose_to_do_without_it(settings, seen, missing):
    assert ENGINE.with_settings(settings).find_missing_mechanisms({"filter": seen}) == missing
