"""Every flag of every command is given twice, so a new flag is tested as soon as it is added."""

import pytest

from tare_cli.main import COMMANDS, build_parser, parse_arguments
from tare_model.flag_parser import FlagParser


def list_actions(command):
    COMMANDS[command].add_arguments(parser := FlagParser())
    return parser._actions


FLAGS = [
    pytest.param(command, action, id=f"{command} {action.option_strings[0]}")
    for command in COMMANDS
    for action in list_actions(command)
    if action.option_strings and action.nargs != 0
]
PARSER = build_parser()
# Most flags take a number.
VALUES = {"neighbour_limits": ["cpus=1", "cpus=2"]}


def give(command, action, *values):
    required = [each for each in list_actions(command) if each.required and each.dest != action.dest]
    words = [word for each in required for word in [*each.option_strings, "1"]]
    words += [f"{action.option_strings[0]}={value}" for value in values]
    return getattr(PARSER.parse_args([command, *words]), action.dest)


@pytest.mark.parametrize(("command", "action"), FLAGS)
def test_a_flag_that_is_given_twice_keeps_both_values_or_is_refused_by_name(command, action, capsys):
    first, second = list(action.choices or VALUES.get(action.dest, ["1", "2"]))[:2]
    alone = [give(command, action, value) for value in (first, second)]
    if isinstance(alone[0], list):
        assert give(command, action, first, second) == alone[0] + alone[1]
        return
    assert give(command, action, first, first) == alone[0]
    with pytest.raises(SystemExit) as refusal:
        give(command, action, first, second)
    assert refusal.value.code == 2 and f"{action.option_strings[0]} takes one value" in capsys.readouterr().err


def test_a_value_that_equals_the_default_is_not_dropped_either(capsys):
    default = parse_arguments(["serve"]).port
    with pytest.raises(SystemExit):
        parse_arguments(["serve", f"--port={default}", "--port=1"])
    assert f"both '{default}' and '1'" in capsys.readouterr().err


def test_lists_add_up_with_each_name_once(plan):
    request = plan(
        "--platforms=podman,docker", "--platforms=docker,kvm", "--benchmarks=cpu", "--benchmarks=disk"
    ).request
    assert (request.platforms, request.benchmarks) == (["native", "podman", "docker", "kvm"], ["cpu", "disk"])
