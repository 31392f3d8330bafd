"""Compose files: what Compose's own parser makes of them, and their services on real engines."""

import pytest

from compose_shop import FILE, HARDENED, LIMITED, LOAD, PAGE, POD, platforms_with_page, write_shop
from harness import LAB, fetch, instantiate, journal, needs_root, slow, table, tare


@pytest.fixture
def shop(tmp_path):
    fetch(instantiate(f"{LAB}.composeReader"))
    return write_shop(tmp_path)


def edit(tmp_path, old, new):
    assert old in FILE
    (tmp_path / "compose.yml").write_text(FILE.replace(old, new, 1))


@needs_root
def test_a_load_reaches_services_that_found_each_other_and_every_round_starts_afresh(shop, tmp_path):
    platforms = ["docker", "native", "nspawn", "podman"]
    tare("run", *shop, LOAD, "--platforms", ",".join(platforms), "--rounds=2", "--out", out := tmp_path / "out")
    assert platforms_with_page(out) == sorted(platforms * 2)
    assert not list((tmp_path / "site").iterdir())
    assert "dotenv" not in (out / "journal.jsonl").read_text()


@slow
@needs_root
def test_tares_own_load_reaches_the_published_service(shop, tmp_path):
    load = ["--http=/", "--rate=20", "--duration=1"]
    tare("run", *shop, *load, "--platforms=docker", "--rounds=1", "--out", out := tmp_path / "out")
    values = {(row["case"], row["metric"]): float(row["value"]) for row in table(out / "samples.csv")}
    assert all(values[case, "errors"] == 0 and values[case, "throughput"] > 10 for case in ("native", "docker"))


@slow
@needs_root
def test_a_run_is_resumed_and_repeated_after_the_users_files_have_gone(shop, tmp_path):
    tare("run", *shop, LOAD, "--platforms=nspawn", "--rounds=1", "--out", out := tmp_path / "out")
    for name in ("compose.yml", "web.tar", "cache.tar", "motto"):
        (tmp_path / name).unlink()
    (out / "journal.jsonl").write_text((out / "journal.jsonl").read_text().partition("\n")[0] + "\n")
    tare("resume", out)
    tare("run", "--like", out, "--out", tmp_path / "again")
    assert platforms_with_page(out) == platforms_with_page(tmp_path / "again") == ["native", "nspawn"]


@needs_root
def test_without_a_load_start_up_and_memory_are_measured(shop, tmp_path):
    tare("run", *shop, "--platforms=podman,podman:rootless", "--rounds=1", "--out", out := tmp_path / "out")
    samples = {each["case"]: each for each in journal(out, "sample")}
    assert samples.keys() == {"native", "podman"}
    for sample in samples.values():
        spans = sample["timeline"]["rerun"]["spans"]
        assert spans["migrate"][1] <= spans["cache"][0] <= spans["cache"][1] - 0.3 <= spans["web"][0]
        assert sample["values"]["memory"] > 0
    assert "cannot reach each other" in table(out / "problems.csv")[0]["cause"]


@needs_root
def test_a_service_that_ends_fails_with_its_own_words(shop, tmp_path):
    edit(tmp_path, "echo migrated >>/data/state", "echo no such table; exit 3")
    tare("run", *shop, "--platforms=native", "--rounds=1", "--out", tmp_path / "out", status=1)
    assert "migrate ended with status 3. It said: no such table" in table(tmp_path / "out/problems.csv")[0]["cause"]


@needs_root
def test_the_summary_says_where_the_files_limits_did_not_apply(shop, tmp_path):
    edit(tmp_path, "    ports:", "    cpus: 0.5\n    ports:")
    said = tare("run", *shop, "--platforms=podman:cgroups=off", "--rounds=1", "--out", tmp_path / "out").stdout
    assert "limits on CPU and memory did not apply on podman:cgroups=off" in said


@slow
@needs_root
def test_limits_are_in_force_in_a_guest_and_an_engine_that_has_none_is_skipped(shop, tmp_path):
    edit(tmp_path, "    ports:", "    cpus: 0.5\n    mem_limit: 256m\n    ports:")
    limits = "cat /sys/fs/cgroup/cpu.max /sys/fs/cgroup/memory.max >>/site/index.html || true; exec httpd"
    (tmp_path / "compose.yml").write_text((tmp_path / "compose.yml").read_text().replace("exec httpd", limits))
    options = ["--platforms=tcg+podman,nspawn", "--guest-memory=1024", "--rounds=1", "--schedule=launches"]
    tare("run", *shop, LOAD, *options, "--out", out := tmp_path / "out")
    assert f"{PAGE}50000 100000\n{256 << 20}\n" in (out / "raw/tcg+podman.service.1.txt").read_text()
    assert [row["cause"] for row in table(out / "problems.csv")] == ["nspawn cannot limit the cpus of web"]


@slow
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("    ports:", "    prots:", "prots"), ("    ports:", "\tports:", "line 11")],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(shop, tmp_path, old, new, said):
    edit(tmp_path, old, new)
    assert said in tare("run", *shop, "--dry-run", status=2).stderr


@needs_root
def test_the_plan_says_which_engine_cannot_enforce_a_limit(shop, tmp_path):
    edit(tmp_path, "    ports:", "    deploy: {resources: {limits: {memory: 1G}}}\n    ports:")
    assert "nspawn cannot limit the memory" in tare("run", *shop, "--platforms=nspawn", "--dry-run").stdout


def test_a_dry_run_names_every_problem_at_once(shop, tmp_path):
    more = "  gpu: {image: localhost/absent:1, runtime: nvidia}\n  built: {build: ./nowhere, secrets: [key]}\n"
    edit(tmp_path, "volumes:\n  state:", f"{more}secrets: {{key: {{file: ./key}}}}\nvolumes:\n  state:")
    # No engine of the machine is asked for the image.
    nobody = {"DOCKER_HOST": f"unix://{tmp_path}/none", "CONTAINER_HOST": f"unix://{tmp_path}/none"}
    said = tare("run", *shop, "--dry-run", status=2, env=nobody).stderr
    for problem in (
        "runtime is nvidia",
        "key does not exist",
        "holds absent:1",
        "nowhere/Dockerfile: it is not a file",
    ):
        assert problem in said
    assert "The archives hold shop/cache:latest, shop/web:1" in said


def test_aliases_that_stand_for_gigabytes_are_refused_in_one_line(shop, tmp_path):
    levels = (f"x-{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9))
    (tmp_path / "compose.yml").write_text("x-0: &a0 [x]\n" + "".join(levels) + FILE)
    assert "more than 200,000 values" in tare("run", *shop, "--dry-run", status=2).stderr.splitlines()[-1]


@slow
def test_a_load_for_localhost_is_refused(shop):
    assert "$TARE_HOST:$TARE_PORT" in tare("run", *shop, "--load=curl localhost:8080", "--dry-run", status=2).stderr


def run_hardened(shop, tmp_path, platform):
    (tmp_path / "compose.yml").write_text(HARDENED)
    load = f"--load=for TARE_PORT in $TARE_PORT $TARE_PORT_OTHER; do {LOAD.partition('=')[2]}; done"
    options = [f"--platforms={platform}", "--rounds=1", "--schedule=launches", "--out", tmp_path / "out"]
    said = tare("run", *shop, load, *options).stdout
    return said, {name: (tmp_path / f"out/raw/{name}.service.1.txt").read_text() for name in ("native", platform)}


@needs_root
@pytest.mark.parametrize("platform", ["docker", pytest.param("podman", marks=slow)])
def test_every_setting_takes_effect_and_services_may_share_a_port_and_an_image(shop, tmp_path, platform):
    said, pages = run_hardened(shop, tmp_path, platform)
    for page in pages.values():
        assert "1000\ndotenv thrift\nconf\none\ntwo\n" in page and "tmpfs 4096" in page and "10.1.2.3" in page
        assert "from the side" in page
    for line in ("files 2000", "shm 131072", "CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Read-only"):
        assert line in pages[platform]
    assert said.count("do not apply on native: cap_drop, logging, networks") == 1
    assert "dotenv" not in (tmp_path / "out/journal.jsonl").read_text()


@slow
@needs_root
def test_a_docker_run_line_is_timed_to_its_end_and_its_variables_stay_private(shop, tmp_path):
    check = 'test "$KEY" = "$(echo uhfu | tr a-z n-za-m)" && test -f /etc/motto && sleep 1'
    line = [
        "docker",
        "run",
        "--rm",
        "-e",
        "KEY=hush",
        "-v",
        f"{tmp_path}/motto:/etc/motto:ro",
        "shop/web:1",
        "sh",
        "-c",
        check,
    ]
    tare("run", *shop[2:], "--platforms=docker", "--rounds=1", "--out", out := tmp_path / "out", "--", *line)
    assert [each["values"]["main_rerun"] > 1 for each in journal(out, "sample")] == [True, True]
    assert "hush" not in (out / "journal.jsonl").read_text()


@slow
@needs_root
def test_the_containers_of_a_pod_share_its_network_and_follow_its_init_container(shop, tmp_path):
    (tmp_path / "pod.yaml").write_text(POD)
    options = ["--platforms=docker", "--rounds=1", "--schedule=launches", "--out", out := tmp_path / "out"]
    tare("run", "--manifest", tmp_path / "pod.yaml", *shop[2:], LOAD, *options)
    assert ["hello from init" in (out / each["raw"]).read_text() for each in journal(out, "sample")] == [True, True]


@slow
@needs_root
def test_explain_turns_the_files_own_options_off(shop, tmp_path):
    (tmp_path / "compose.yml").write_text(LIMITED)
    tare("explain", *shop, "--platforms=docker", "--mechanisms=options", "--rounds=2", "--out", out := tmp_path / "out")
    slowed = {each["case"]: each["values"]["slow_rerun"] > 3 for each in journal(out, "sample")}
    assert [slowed[case] for case in ("native", "docker", "docker:options=default")] == [False, True, False]
