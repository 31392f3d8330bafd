"""The flags and keys of Tare's own HTTP load."""

import re

import pytest

from tare_model.errors import UsageError
from tare_model.serialization import encode

SERVER = ["--command=serve", "--port=80"]


def test_a_port_makes_the_command_a_server_with_six_metrics(plan):
    workload = plan(*SERVER).request.workload
    assert (workload.name, workload.definition.port) == ("service", 80)
    assert list(workload.definition.metrics) == ["throughput", "p50", "p90", "p99", "p999", "errors"]


@pytest.mark.parametrize(
    "text",
    [
        'command = "serve"\nport = 80\nhttp = "/a"\nrate = 2.5\nheader = "Authorization: secret"',
        '[service]\ncommand = "serve"\nport = 80\n[load]\nhttp = "/a"\nrate = 2.5\nheader = ["Authorization: secret"]',
    ],
)
def test_a_study_file_gives_the_same_load_and_keeps_no_secret(plan, study, text):
    typed = plan(*SERVER, "--http=/a", "--rate=2.5", "--header=Authorization: secret")
    for planned in (typed, plan(study(text))):
        assert planned.unpinned_workloads[""].http.encode() == (
            b"2.5 1000 5\nGET /a HTTP/1.1\r\nHost: localhost\r\nAuthorization: secret\r\n\r\n"
        )
        assert "secret" not in str(encode(planned.request))


def test_each_rate_is_compared_with_native_at_that_rate(plan):
    planned = plan(*SERVER, "--sweep=rate=10,20", "--platforms=docker")
    assert (planned.request.cases[-1].name, planned.request.cases[-1].reference) == ("docker/rate=20", "native/rate=20")
    assert [each.http.rate for each in planned.unpinned_workloads.values()] == ["10", "20"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--http=/"], "needs a server"),
        (["--command=serve", "--rate=5"], "--rate needs --port"),
        (["--command=serve", "--port=70000"], "65535"),
        ([*SERVER, "--http=http://localhost/"], "takes a path"),
        ([*SERVER, "--rate=0"], "--rate must be a number above 0"),
        ([*SERVER, "--sweep=rate=5,many"], "--rate must be a number"),
        ([*SERVER, "--connections=1.5"], "--connections must be"),
        ([*SERVER, "--header=A: b\r\nC: d"], "takes one line"),
        ([*SERVER, "--header=Authorization"], "has no value"),
        ([*SERVER, "--body=@/no/such/file"], "needs a file"),
        ([*SERVER, "--metric=(\\d+)", "--better=lower"], "cannot join --metric"),
    ],
)
def test_a_mistake_is_named(plan, flags, said):
    with pytest.raises(UsageError, match=re.escape(said)):
        plan(*flags)
