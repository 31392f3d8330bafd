"""hyperfine's second schema, and its scans of parameters."""

import json

import pytest
from test_import_meaning import TABLES, percentages_of, read  # noqa: F401

from tare_model.errors import TareError

SECOND = (TABLES / "hyperfine-2.json").read_text()
# ruff: noqa: F811


def export(*results):
    """Each result is a command, its time and its parameters."""
    listed = [{"command": command, "times": [time, time], "parameters": values} for command, time, values in results]
    return json.dumps({"results": listed})


def scan(native, docker):
    """Docker takes a quarter longer at size 1, and twice as long at size 10."""
    times = {"1": (1, 1.25), "10": (10, 20)}
    return [
        (command.format(size=size), time, {"size": size})
        for size in times
        for command, time in zip((native, docker), times[size], strict=True)
    ]


def test_the_second_schema_gives_each_commands_name_and_times(read):
    assert percentages_of(read(SECOND)) == {"command": 67}
    assert percentages_of(read(SECOND.replace('"name": "docker",', "")), "docker run job") == {"command": 67}
    in_milliseconds = SECOND.replace('1.50, "unit": "second"', '1500, "unit": "millisecond"')
    assert read(in_milliseconds).series == read(SECOND).series


def test_a_scan_compares_the_commands_at_each_value(read):
    assert percentages_of(read(TABLES / "hyperfine-scan.json")) == {"command size=1": 91, "command size=4": 91}


@pytest.mark.parametrize(
    ("native", "docker", "platform"),
    [
        ("native-{size}", "docker-{size}", "docker"),
        ("native (size={size})", "docker (size={size})", "docker"),
        ("./job {size}", "docker run --cpus 1 job {size}", "docker run --cpus 1 job {size}"),
    ],
)
def test_a_command_that_holds_the_parameter_is_one_platform(read, native, docker, platform):
    results = read(export(*scan(native, docker)))
    assert percentages_of(results, platform) == {"command size=1": 80, "command size=10": 50}


def test_a_scan_in_hyperfines_csv_is_read_in_the_same_way(read):
    rows = [f"{command},{time},0,0,0,0,0,0,{values['size']}" for command, time, values in scan("native", "docker")]
    results = read("\n".join(["command,mean,stddev,median,user,system,min,max,parameter_size", *rows]))
    assert percentages_of(results) == {"command size=1": 80, "command size=10": 50}


def test_a_parameter_with_the_reference_among_its_values_is_the_platform(read):
    results = [
        (f"run {name} {values['size']}", time, values | {"engine": name})
        for name, time, values in scan("bare", "docker")
    ]
    with pytest.raises(TareError, match=r"scans size, engine.*--baseline"):
        read(export(*results))
    assert percentages_of(read(export(*results), baseline="bare")) == {"command size=1": 80, "command size=10": 50}


def test_one_command_over_one_parameter_has_a_platform_for_each_value(read):
    results = read(export(("make -j1", 8, {"jobs": "1"}), ("make -j2", 4, {"jobs": "2"})))
    assert percentages_of(results, "make -j2") == {"command": 200}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (SECOND.replace('"exit_code": 0', '"exit_code": 1', 1), "'native' failed"),
        (SECOND.replace('"schema_version": 2', '"schema_version": 3'), "schema_version is 3"),
        (SECOND.replace("second", "byte"), "byte cannot be converted"),
        (SECOND.replace('{"time_wall_clock"', '{"cpu_cycles"'), "time_wall_clock is missing"),
        (export(*scan("native", "native")), "two commands are called 'native'"),
    ],
    ids=range(5),
)
def test_a_fault_is_named(read, content, said):
    with pytest.raises(TareError, match=said):
        read(content)
