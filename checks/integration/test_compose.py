"""Compose files: what Compose's own parser makes of them, and their services on real engines."""

import pytest

from compose_shop import FILE, LOAD, PAGE, platforms_with_page, write_shop
from harness import journal, needs_root, slow, table, tare


@pytest.fixture
def shop(tmp_path):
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


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "    ports:",
            "    privileged: true\n    shm_size: 1g\n    ports:",
            "services.web.privileged, services.web.shm_size",
        ),
        ("    ports:", "    deploy: {replicas: 2}\n    ports:", "services.web.deploy.replicas"),
        ("  state:\n", "  state: {external: true}\n", "volumes.state.external"),
        ("${WORD}", "${OTHER}", "the variable OTHER is not set"),
        ("    ports:", "    prots:", "'prots'"),
        ("    ports:", "\tports:", "line 11"),
        ("./site:/site", "/dev:/site", "a part of the machine"),
        ("    networks:", '    ports: ["81:80"]\n    networks:', "both listen on 80"),
    ],
)
def test_a_file_that_cannot_be_followed_is_refused_with_the_cause(shop, tmp_path, old, new, said):
    edit(tmp_path, old, new)
    assert said in tare("run", *shop, "--dry-run", status=2).stderr


@needs_root
def test_the_plan_says_which_engine_cannot_enforce_a_limit(shop, tmp_path):
    edit(tmp_path, "    ports:", "    deploy: {resources: {limits: {memory: 1G}}}\n    ports:")
    assert "nspawn cannot limit the memory" in tare("run", *shop, "--platforms=nspawn", "--dry-run").stdout


def test_a_missing_image_and_a_load_for_localhost_are_refused(shop, tmp_path):
    said = tare("run", *shop[:-2], "--platforms=native", "--rounds=1", "--out", tmp_path / "out", status=2).stderr
    assert "no --image holds shop/cache:latest. They hold shop/web:1" in said
    assert "$TARE_HOST:$TARE_PORT" in tare("run", *shop, "--load=curl localhost:8080", "--dry-run", status=2).stderr
