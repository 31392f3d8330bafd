"""Services whose truth is planted: servers that die, requests that fail, and work in the background."""

import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from harness import journal, needs_debian_mirror, needs_root, slow, table, tare
from image_builder import busybox_layer, docker_archive

pytestmark = needs_root
# The server runs this script for each request, with its number in $n.
SERVER = """mkdir -p /tmp/w/cgi-bin; echo $$ >/tmp/pid; cat >/tmp/w/cgi-bin/index.cgi <<'X'
#!/bin/sh
echo >>/tmp/n; n=$(wc -l </tmp/n) answer=ok
{each}
printf 'Content-Type: text/plain\\r\\n\\r\\n%s\\n' "$answer"
X
chmod +x /tmp/w/cgi-bin/index.cgi
{start}"""
HTTPD = "httpd -f -p 8000 -h /tmp/w"
# Like most load generators, it ends well whatever the server does.
ASK = "(exec 3<>/dev/tcp/$TARE_HOST/$TARE_PORT; printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3; cat <&3) || true"
TEN_REQUESTS = f"for _ in $(seq 10); do {ASK}; done"
IN_NSPAWN = "[ -d /run/host ]"


@pytest.fixture
def folder(tmp_path):
    """A copy of the inputs, with the images that they name."""
    shutil.copytree(Path(__file__).with_name("known-answers"), tmp_path, dirs_exist_ok=True)
    for name in ("plain", "web"):
        image = docker_archive([busybox_layer()], {"Env": ["PATH=/bin"], "Cmd": ["false"]}, f"shop/{name}:1")
        (tmp_path / f"{name}.tar").write_bytes(image)
    return tmp_path


def run(folder, *arguments, status=0, rounds=1, out="out"):
    return tare("run", *arguments, f"--rounds={rounds}", "--out", folder / out, status=status).stdout


def serve(folder, *options, each="", start=f"exec {HTTPD}", load=ASK, more="", platforms="nspawn", **keywords):
    server = json.dumps(SERVER.format(each=each, start=start))
    text = f'[service]\nimage = "plain.tar"\nport = 8000\ncommand = {server}\n[load]\ncommand = {json.dumps(load)}\n'
    (folder / "mine.toml").write_text(text + more)
    return run(folder, folder / "mine.toml", f"--platforms={platforms}", *options, **keywords)


def compose(folder, *options, file="compose/crash/compose.yaml", **keywords):
    return run(folder, "--compose", folder / file, "--image", folder / "web.tar", *options, **keywords)


def causes(folder, out="out"):
    return {row["platform"]: row["cause"] for row in table(folder / out / "problems.csv")}


def summary(folder, column, out="out"):
    return {row["platform"]: row[column] for row in table(folder / out / "summary.csv")}


def means(folder):
    return {platform: float(mean) for platform, mean in summary(folder, "mean").items()}


@slow
@needs_debian_mirror
def test_a_server_that_dies_under_hey_is_not_faster(folder):
    run(folder, folder / "services/crash.toml", status=1)
    assert causes(folder) == {"nspawn": "the server ended with status 137 during the load. It said: nothing"}
    assert summary(folder, "verdict") == {"native": "baseline", "nspawn": "failed"}


@slow
@needs_debian_mirror
@pytest.mark.parametrize("declared", ["", "failures = '\\[503\\]\\s+(\\d+)'\n"])
def test_answers_that_are_all_503_are_not_faster(folder, declared):
    study = folder / "services/errors.toml"
    study.write_text(study.read_text().replace("[load]\n", f"[load]\n{declared}"))
    run(folder, study, status=1)
    assert causes(folder).keys() == {"docker"}
    assert re.fullmatch(r"([\d,]+) of \1 requests failed \(100%\): \1 had status 503", causes(folder)["docker"])


@slow
def test_a_platforms_workers_slow_only_that_platform(folder):
    run(folder, folder / "services/background.toml", rounds=3)
    assert float(summary(folder, "relative")["nspawn"]) < 75


@pytest.mark.parametrize(
    "platforms", ["nspawn", pytest.param("docker,podman:rootless,gvisor,tcg+podman", marks=slow, id="others")]
)
def test_no_worker_of_one_platform_runs_between_the_loads_of_another(folder, platforms):
    start = f"setsid sh -c 'while sleep 0.1; do echo >>/tmp/ticks; done' & sleep 0.3; exec {HTTPD}"
    load = f"echo at $EPOCHREALTIME; {ASK}; sleep 0.3"
    guest = ["--guest-cpus=1", "--guest-memory=768"] if "tcg" in platforms else []
    serve(folder, *guest, start=start, each="answer=ticks=$(wc -l </tmp/ticks)", load=load, platforms=platforms)
    texts = [(folder / "out" / sample["raw"]).read_text() for sample in journal(folder / "out", "sample")]
    assert len(texts) == len(platforms.split(",")) + 1 and all(re.search(r"ticks=[1-9]", text) for text in texts)
    # Each platform has been stopped before the next is launched.
    kinds = [json.loads(line)["type"] for line in (folder / "out/journal.jsonl").read_text().splitlines()]
    assert [kind for kind in kinds if kind in ("launch", "stop")] == ["launch", "stop"] * len(texts)
    if not guest:
        loads = sorted((float(at), place) for place, text in enumerate(texts) for at in re.findall(r"at (\S+)", text))
        assert sum(one[1] != other[1] for one, other in pairwise(loads)) == len(texts) - 1


def test_a_server_that_dies_under_its_last_request_fails_the_round_in_every_file_and_the_gate(folder):
    serve(folder, "--schedule=launches", out="old", rounds=2)
    dies = f"if {IN_NSPAWN} && [ $n = 2 ]; then echo out of memory >&2; kill -ABRT $(cat /tmp/pid); sleep 0.2; fi"
    printed = serve(folder, "--schedule=launches", each=dies, status=1)
    cause = "the server ended with status 134 during the load. It said: out of memory"
    assert causes(folder) == {"nspawn": cause} and cause in printed
    assert {row["platform"] for row in table(folder / "out/samples.csv")} == {"native"}
    assert cause in tare("compare", "--max-loss=5", folder / "old", folder / "out", status=1).stdout
    tare("history", folder / "old", folder / "out", "--out", folder / "history")
    for name in ("out/report.html", "out/tables/problems.md", "history/history.html"):
        assert cause in (folder / name).read_text()
    for first_screen in (printed, (folder / "out/report.html").read_text().partition("<nav>")[0]):
        assert "the load could not be checked for failed requests" in first_screen


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (f"{HTTPD} & echo $! >/tmp/pid; exec sleep 1000", "the server stopped listening on port 8000 during the load"),
        pytest.param(f"{HTTPD} & wait", "the server ended with status 137 during the load", marks=slow),
    ],
    ids=["worker", "master"],
)
def test_a_server_fails_if_either_its_worker_or_its_master_dies(folder, start, cause):
    each = "if [ $n = 3 ]; then kill -9 $(cat /tmp/pid); sleep 0.2; fi"
    serve(folder, start=start, each=each, platforms="native", status=1)
    assert causes(folder)["native"].startswith(cause)


@pytest.mark.parametrize(
    ("allowed", "cause"),
    [("10", None), pytest.param("9", "requests failed (10%, and 9% may)", marks=slow)],
)
def test_a_share_of_errors_is_allowed_up_to_its_limit(folder, allowed, cause):
    more = "failures = '^busy$'\nrequests = '^(?:ok|busy)$'"
    options = {"each": "[ $((n % 10)) != 0 ] || answer=busy", "load": TEN_REQUESTS, "more": more}
    printed = serve(folder, f"--max-errors={allowed}", platforms="native", status=int(bool(cause)), **options)
    if cause:
        assert cause in causes(folder)["native"]
    else:
        assert not causes(folder) and "some requests failed" in printed and "could not be checked" not in printed


@slow
def test_a_slow_start_and_the_errors_of_a_warm_up_are_not_charged(folder):
    start, each = f"sleep 3; exec {HTTPD}", "if [ $n = 1 ]; then sleep 3; answer=busy; fi; sleep 0.3"
    serve(folder, start=start, each=each, more="failures = '^busy$'")
    assert not causes(folder) and all(0.3 <= mean < 0.6 for mean in means(folder).values())


@slow
def test_without_a_warm_up_every_load_finds_a_cold_server(folder):
    serve(folder, each="[ $n != 1 ] || sleep 0.5", more="warm_up = false")
    assert all(0.5 <= mean < 1.5 for mean in means(folder).values())


@slow
def test_a_stall_of_the_server_counts_in_full(folder):
    serve(folder, each=f"if {IN_NSPAWN} && [ $n = 3 ]; then sleep 5; fi; sleep 0.1")
    spent = {
        sample["case"]: sample["values"]["time"] * sample["slices"] for sample in journal(folder / "out", "sample")
    }
    assert spent["native"] < 5 <= spent["nspawn"]


@slow
def test_a_generator_that_is_its_own_bottleneck_never_gives_equivalent(folder):
    spin = f"{ASK}; for _ in 1 2 3 4 5 6 7 8; do timeout 0.3 bash -c 'while :; do :; done' & done; wait; echo rate 100"
    more = "[load.metrics.rate]\npattern = 'rate (\\d+)'\nbetter = 'higher'"
    printed = serve(folder, load=spin, more=more, rounds=2)
    assert summary(folder, "verdict")["nspawn"] == "inconclusive" and "generator was saturated" in printed


def test_the_compose_service_that_died_is_blamed_and_not_the_load_that_noticed(folder):
    script = folder / "compose/crash/db.cgi"
    script.write_text(script.read_text().replace("[ -e /.dockerenv ] && ", "").replace("sleep 0.25; ", ""))
    compose(folder, "--platforms=native", f"--load=[ $({TEN_REQUESTS} | grep -c ^row) = 10 ]", status=1)
    assert causes(folder) == {"native": "db ended with status 137. It said: nothing"}


@slow
def test_the_compose_service_that_died_is_named_with_its_status(folder):
    compose(folder, "--platforms=docker", "--schedule=launches", f"--load={TEN_REQUESTS}", status=1)
    assert causes(folder) == {"docker": "db ended with status 137. It said: nothing"}


@slow
def test_a_compose_service_whose_worker_died_is_named(folder):
    file = folder / "compose/crash/compose.yaml"
    worker = "httpd -f -p 7000 -h /w & echo $$! >/tmp/pid; exec sleep 1000"
    file.write_text(file.read_text().replace("echo $$$$ >/tmp/pid; exec httpd -f -p 7000 -h /w", worker))
    compose(folder, "--platforms=docker", "--schedule=launches", f"--load={TEN_REQUESTS}", status=1)
    assert causes(folder) == {"docker": "db stopped listening on port 7000 during the load"}


@slow
def test_failures_are_declared_for_the_load_of_a_compose_file(folder):
    flags = [f"--load={ASK}", "--failures=^row$", "--requests=^HTTP/", "--max-errors=50"]
    compose(folder, "--platforms=native", "--schedule=launches", *flags, status=1)
    assert causes(folder)["native"].startswith("1 of 1 requests failed (100%, and 50% may)")
    tare("run", "--like", folder / "out", "--max-errors=100", "--out", folder / "again")


@slow
def test_a_daemon_of_a_compose_service_does_not_outlive_its_start(folder):
    service = "{image: 'shop/web:1', ports: ['80'], command: sh -ec 'httpd -p 81; exec httpd -f -p 80'}"
    (folder / "daemon.yaml").write_text(f"services:\n  web: {service}\n")
    compose(folder, "--platforms=native", file="daemon.yaml")
    assert not causes(folder)


@slow
@needs_debian_mirror
def test_workers_that_change_their_user_and_session_count_their_shared_memory_once(folder):
    (folder / "services/workers.toml").write_text(
        '[application]\nwith = ["python3-minimal"]\nmount = ["."]\nworkdir = "."\n'
        '[application.containers.web]\ncommand = "python3 workers.py"\nready = "ready"\n'
    )
    run(folder, folder / "services/workers.toml", "--platforms=docker,nspawn,podman")
    memory = {sample["case"]: sample["values"]["memory"] for sample in journal(folder / "out", "sample")}
    assert len(memory) == 4 and all(100 < mib < 125 for mib in memory.values()), memory
