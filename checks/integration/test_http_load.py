"""Tare's own HTTP load, against servers on loopback whose behaviour is planted, and in a real run."""

import contextlib
import http.server
import os
import re
import socket
import subprocess
import threading
import time

import pytest

from harness import build, call, needs_root, slow, table, tare, wait_for
from tare_cli.workload.http import HttpLoad
from tare_runner.http_load import HttpReport

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


@pytest.fixture(scope="module")
def program():
    return build("tools.http-load") / "bin/http-load"


@contextlib.contextmanager
def serving(answer, closes=False):
    """`answer` is given the request's handler, and returns the bytes to send."""

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def reply(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.wfile.write(answer(self))
            self.close_connection = closes

        do_GET = do_HEAD = do_PUT = reply

    class Server(http.server.ThreadingHTTPServer):
        request_queue_size = 1000

        def handle_error(self, *_):
            """The load ends its connections by a reset."""

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


@pytest.fixture
def send(program, tmp_path):
    def run(port, path="/", seconds=0.2, rate="100", **more):
        (tmp_path / "plan").write_bytes(HttpLoad(path=path, seconds=seconds, rate=rate, **more).encode())
        environment = {"TARE_HOST": "127.0.0.1", "TARE_PORT": str(port)}
        return HttpReport.find(call(program, tmp_path / "plan", env=environment, timeout=60).stdout)

    return run


@pytest.mark.parametrize("connections", ["", "2"])
def test_a_server_that_stops_for_a_fifth_of_the_time_has_its_true_tail(send, connections):
    first = []

    def answer(_):
        first.append(time.monotonic())
        if 1 < (since := first[-1] - first[0]) < 2:
            time.sleep(2 - since)
        return OK

    with serving(answer) as port:
        report = send(port, seconds=5, rate="50", connections=connections)
    values = report.measure()
    # Other work on this machine can only add to them.
    assert 450 < values["p90"] < 750 and 900 < values["p99"] < 1250
    assert (report.count.total, values["errors"], bool(report.totals["held_back"])) == (250, 0, bool(connections))


@pytest.mark.parametrize(
    ("reply", "closes"),
    [
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", False),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n" + OK, False),
        (b"HTTP/1.1 204 No Content\r\n\r\n", False),
        (b"HTTP/1.0 200 OK\r\n\r\nuntil the end", True),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 300000\r\n\r\n" + bytes(300000), False),
        (OK, True),
    ],
    ids=["chunked", "announced", "empty", "until closed", "large", "closed unannounced"],
)
def test_each_kind_of_answer_counts_once(send, reply, closes):
    with serving(lambda _: reply, closes) as port:
        report = send(port)
    assert (report.count.total, report.count.failed, sum(count for _, count in report.latencies)) == (20, 0, 20)


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (OK.replace(b"200", b"503"), "had status 503"),
        (OK[:-1], "had no answer"),
        (b"", "had no answer"),
        (b"+PONG\r\n", "had no answer"),
    ],
)
def test_a_bad_answer_is_a_failure_and_has_no_latency(send, reply, failure):
    with serving(lambda _: reply, closes=True) as port:
        report = send(port)
    assert (dict(report.count.failures), report.latencies) == ({failure: 20}, [])


@needs_root
@pytest.mark.parametrize(("rate", "policy"), [("20", os.SCHED_FIFO), ("", os.SCHED_OTHER)])
def test_beside_a_neighbour_only_an_open_loop_runs_ahead_of_other_work(program, tmp_path, rate, policy):
    (plan := tmp_path / "plan").write_bytes(HttpLoad(path="/", seconds=0.2, rate=rate).encode())
    loads, policies = [], []

    def answer(_):
        wait_for(lambda: loads)
        policies.append(os.sched_getscheduler(loads[0].pid))
        return OK

    with serving(answer) as port:
        environment = {"TARE_HOST": "127.0.0.1", "TARE_PORT": str(port), "TARE_URGENT_LOAD": "1"}
        loads.append(subprocess.Popen([program, plan], env=environment, stdout=subprocess.DEVNULL))
        assert loads[0].wait(60) == 0
    assert set(policies) == {policy}


def test_a_closed_port_fails_every_request(send):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert dict(send(unused.getsockname()[1]).count.failures) == {"had no answer": 20}


def test_the_server_gets_the_request_as_it_was_given(send, tmp_path):
    (tmp_path / "body").write_bytes(body := bytes(range(256)) * 20000)
    seen = set()
    with serving(lambda got: seen.add((got.command, got.path, got.headers["X-Key"], got.body)) or OK) as port:
        send(port, "/a b?q=é", rate="10", method="put", headers=["X-Key:  a: b"], body=f"@{tmp_path}/body")
    assert seen == {("PUT", "/a%20b?q=%C3%A9", "a: b", body)}


def test_without_a_rate_each_connection_waits_for_its_answer(send):
    with serving(lambda _: time.sleep(0.2) or OK.removesuffix(b"ok")) as port:
        values = send(port, seconds=1, rate="", connections="4", method="HEAD").measure()
    assert 12 < values["throughput"] <= 20 and values["p50"] >= 200


@pytest.mark.parametrize(("rate", "connections", "truth"), [("20", "", 20), ("2.5", "", 2.5), ("5", "1", 2)])
def test_the_throughput_of_a_slow_server_is_the_rate_unless_it_falls_behind(send, rate, connections, truth):
    with serving(lambda _: time.sleep(0.5) or OK) as port:
        values = send(port, seconds=1, rate=rate, connections=connections).measure()
    assert 0.85 * truth < values["throughput"] < 1.02 * truth


@pytest.mark.parametrize(("rate", "is_overloaded"), [("5", False), ("12", True)])
def test_a_rate_above_what_a_server_sustains_shows_in_a_short_load(send, rate, is_overloaded):
    with serving(lambda _: time.sleep(0.1) or OK) as port:
        assert send(port, seconds=2, rate=rate, connections="1").is_overloaded == is_overloaded


@pytest.mark.parametrize(
    ("answers", "tails"), [(99, ["p99 and p999 are"]), (100, ["p999 is"]), (999, ["p999 is"]), (1000, [])]
)
def test_a_percentile_that_is_only_the_slowest_answer_has_a_warning(answers, tails):
    totals = "tare-http: seconds=1 resent=0 redialled=0 held_back=0"
    report = HttpReport.find(f"{totals}\nstatus: 200 {answers}\nlatency: 1000 {answers - 1}\nlatency: 9000 1\n")
    assert re.findall("so its (.*?) only the slowest", " ".join(report.list_warnings())) == tails
    assert (report.measure()["p999"] == 9) == bool(tails)


# It answers after 50 ms, and only with the right header.
SERVER = """perl -MIO::Socket::INET -e '
$listener = IO::Socket::INET->new(LocalPort => 8000, Listen => 99, ReuseAddr => 1);
while ($client = $listener->accept) { $/ = "\\r\\n\\r\\n"; $asked = <$client> or next; select undef, undef, undef, 0.05;
print $client "HTTP/1.0 ", $asked =~ /X-Key: \\w{10}/ ? 200 : 403, " OK\\r\\n\\r\\n"; close $client }'"""


@needs_root
@slow
def test_a_sweep_of_the_rate_finds_the_queue_on_each_platform_and_keeps_no_header(tmp_path):
    load = ["--port=8000", "--header=X-Key: opensesame", "--sweep=rate=5,40", "--duration=1"]
    tare("run", f"--command={SERVER}", "--with=perl-base", *load, "--platforms=docker", "--rounds=1", "--out", tmp_path)
    values = {(row["case"], row["metric"]): float(row["value"]) for row in table(tmp_path / "samples.csv")}
    for platform in ("native", "docker"):
        assert 50 <= values[f"{platform}/rate=5", "p50"] < 150 and values[f"{platform}/rate=5", "errors"] == 0
        # It serves 20 a second, so the last of 40 waits for a second.
        assert values[f"{platform}/rate=40", "p99"] > 1000 and values[f"{platform}/rate=40", "throughput"] < 21
    assert [path for path in tmp_path.rglob("*") if path.is_file() and b"opensesame" in path.read_bytes()] == []
