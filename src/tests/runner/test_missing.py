"""What is said when a command ends with status 127."""

import pytest

from tare_runner.schedule.missing import describe_missing


@pytest.mark.parametrize(
    ("printed", "advice"),
    [
        ("bash: line 1: ./bench.sh: No such file or directory\n", "--mount ."),
        ("sh: 1: ./bench.sh: not found\n", "--mount ."),
        ("bash: line 1: pyhton: command not found\n", "Check its spelling"),
        ("sh: pyhton: not found\n", "Check its spelling"),
        ("bash: line 1: ./bench.sh: cannot execute: required file not found\n", "CRLF"),
        ("/usr/bin/env: 'python3\\r': No such file or directory\n", "CRLF"),
    ],
)
def test_the_advice_fits_what_was_missing(printed, advice):
    assert advice in describe_missing(printed).remedy
