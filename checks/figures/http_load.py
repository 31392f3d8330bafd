"""Measures Tare's HTTP load against one nginx on loopback: its speed beside wrk's, its own delay, and a known tail.

It needs wrk on PATH, and two CPUs.
"""

import json
import os
import re
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from tare_cli.workload.http import HttpLoad
from tare_runner.http_load import HttpReport
from tare_runner.parsers import percentile

PORT, PAIRS = 18080, 5
CONFIGURATION = f"""daemon off; master_process off; pid nginx.pid; events {{ worker_connections 4000; }}
http {{ access_log off; keepalive_requests 100000000; client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
uwsgi_temp_path .; scgi_temp_path .; server {{ listen 127.0.0.1:{PORT}; return 200 "hello"; }} }}"""


def build(attribute: str) -> Path:
    command = ["./tare", "nix", "build", "--no-link", "--json", f".#tools.{attribute}"]
    return Path(json.loads(subprocess.check_output(command))[0]["outputs"]["out"], "bin", attribute)


def run_on_second_cpu(*command: object) -> tuple[str, float]:
    """Return its output and its CPU seconds."""
    before, environment = os.times(), os.environ | {"TARE_HOST": "127.0.0.1", "TARE_PORT": str(PORT)}
    output = subprocess.check_output(["taskset", "-c", "1", *map(str, command)], text=True, env=environment)
    return output, sum(os.times()[2:4]) - sum(before[2:4])


def send(program: Path, folder: Path, load: HttpLoad) -> tuple[HttpReport, float]:
    (folder / "plan").write_bytes(load.encode())
    output, cpu_seconds = run_on_second_cpu(program, folder / "plan")
    report = HttpReport.find(output)
    assert report and not report.count.failed
    return report, cpu_seconds


def measure(program: Path, folder: Path, server: "subprocess.Popen[bytes]") -> None:
    shares, by_cpu = [], []
    for _ in range(PAIRS):
        report, own_cpu = send(program, folder, HttpLoad(path="/", seconds=1))
        output, wrks_cpu = run_on_second_cpu("wrk", "-t1", "-c16", "-d1s", f"http://127.0.0.1:{PORT}/")
        requests, rate = (
            float(re.findall(each, output)[0]) for each in (r"(\d+) requests in", r"Requests/sec: +(\S+)")
        )
        shares.append(report.measure()["throughput"] / rate)
        by_cpu.append((report.count.total or 0) / own_cpu / (requests / wrks_cpu))
    print(f"wrk: {rate:.0f} requests a second. Tare's share of that: {statistics.median(shares):.0%}", end="; ")
    print(f"for each second of its own CPU time: {statistics.median(by_cpu):.0%}")
    report, _ = send(program, folder, HttpLoad(path="/", rate="1000", seconds=2))
    lags = ", ".join(f"p{rank} {1000 * percentile(report.lags, rank):.0f} µs" for rank in (50, 90, 99))
    print(f"at 1000 a second, it was late by {lags}; the median latency was {report.measure()['p50']} ms")
    for delay, number in ((2, signal.SIGSTOP), (3, signal.SIGCONT)):
        threading.Timer(delay, server.send_signal, [number]).start()
    values = send(program, folder, HttpLoad(path="/", rate="200", seconds=5))[0].measure()
    print(f"stopped for 1 s of 5: p90 {values['p90']} ms (truly 500), p99 {values['p99']} ms (truly 950)")


if __name__ == "__main__":
    program, nginx = build("http-load"), build("nginx")
    with tempfile.TemporaryDirectory() as name:
        Path(name, "nginx.conf").write_text(CONFIGURATION)
        with subprocess.Popen(["taskset", "-c", "0", nginx, "-e", "stderr", "-p", name, "-c", "nginx.conf"]) as server:
            try:
                time.sleep(1)
                measure(program, Path(name), server)
            finally:
                server.kill()
