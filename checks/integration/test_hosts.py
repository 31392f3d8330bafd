"""Host images, and the emulated smoke runs."""

import pytest

from harness import (
    CHECKOUT,
    SYSTEM,
    build,
    call,
    copy_checkout,
    edit_files,
    evaluate,
    fetch,
    journal,
    slow,
    table,
    tare,
)

FOREIGN = "rpi4" if SYSTEM == "x86_64-linux" else "x86"
LIMITED = "docker:cpus=0.5:memory=256m"


def emulations(checkout):
    """By platform, the derivation that runs QEMU. While it stays the same, so do that platform's results."""
    expression = "builtins.mapAttrs (_: emulation: (emulation.console 0).drvPath)"
    return evaluate(f"smoke-{FOREIGN}.emulations", "--apply", expression, checkout=checkout)


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_bench_for_another_host_says_so_and_runs_in_qemu(tmp_path):
    done = tare("nix", "run", f".#bench-{FOREIGN}", "--", "--out", tmp_path)
    assert f"not {FOREIGN}" in done.stderr and f"image-{FOREIGN}" in done.stderr
    summary = table(tmp_path / "summary.csv")
    assert {(row["host"], row["verdict"]) for row in summary} == {(f"{FOREIGN}:emulated", "emulated")}
    assert {row["platform"] for row in summary} == {"native", "podman", "docker", LIMITED, "nspawn", "kvm"}


def test_only_what_is_measured_can_change_the_expected_results(tmp_path):
    copy = copy_checkout(tmp_path / "tare")
    edit_files(copy, "docs/**/*.md", "checks/integration/*.py", "src/tests/**/*.py", "benchmarks/ping/samples/*.txt")
    edit_files(copy, "analysis/**/*.py", "analysis/**/*.j2", "src/tare_cli/**/*.py")
    before = emulations(CHECKOUT)
    assert emulations(copy) == before

    replace_in(copy / "benchmarks/ping/default.nix", "count = 5;", "count = 6;")
    assert not set(emulations(copy).values()) & set(before.values())


@pytest.mark.parametrize(
    ("script", "moved"),
    [("guests/scripts/qemu.sh", {"kvm"}), ("containers/scripts/dockerd.sh", {"docker", LIMITED})],
)
def test_a_change_to_one_engine_moves_only_the_results_of_that_engine(tmp_path, script, moved):
    copy = copy_checkout(tmp_path / "tare")
    edit_files(copy, script)
    before, after = emulations(CHECKOUT), emulations(copy)
    assert {platform for platform in before if after[platform] != before[platform]} == moved


def test_the_flake_check_fails_on_a_last_digit_and_shows_it(tmp_path):
    copy = copy_checkout(tmp_path / "tare")
    expected = copy / f"checks/expected/{SYSTEM}/{FOREIGN}.csv"
    if not expected.exists():
        pytest.skip("this builder has no expected results")
    # The value comes before the last column.
    rest, _, case = expected.read_text().rpartition(",")
    expected.write_text(f"{rest}1,{case}")
    said = tare("nix", "build", "--no-link", f".#checks.{SYSTEM}.smoke-{FOREIGN}", checkout=copy, status=1).stderr
    assert table(expected)[-1]["value"] in said and "from the expected values" in said and "./tare check accept" in said


@slow
def test_values_that_do_not_repeat_are_not_accepted(tmp_path):
    copy = copy_checkout(tmp_path / "tare")
    replace_in(copy / "studies/smoke.nix", f'"podman" "docker" "{LIMITED}" "nspawn" "kvm" ', "")
    # The second build gets another size of memory, and so other timings.
    replace_in(copy / "nix/emulation/emulate.sh", "-m 3G", '-m "$((3000 + ${#attempt}))M"')
    done = tare("check", "accept", checkout=copy, status=1)
    assert "second build of the same inputs differs" in done.stdout and "check accept" not in done.stdout
    for expected in (copy / "checks/expected").glob("*/*.csv"):
        assert expected.read_bytes() == (CHECKOUT / expected.relative_to(copy)).read_bytes()


@slow
def test_the_pi_image_rebuilds_to_the_same_bytes():
    image = build("image-rpi4")
    derivation = tare("nix", "eval", "--raw", ".#image-rpi4.drvPath").stdout
    parts = [
        path
        for path in call("nix-store", "--query", "--references", derivation).stdout.split()
        if "squashfs" in path or "initrd" in path
    ]
    call("nix-store", "--realise", "--check", *parts, derivation)
    assert len(parts) >= 2 and image.stat().st_size < 4 << 30


@slow
def test_the_pi_image_boots_from_its_card_on_an_emulated_pi():
    derivation = tare("nix", "eval", "--raw", ".#tools.boot-raspi4b.drvPath").stdout
    build("image-rpi4")
    fetch(derivation)
    results = build("tools.boot-raspi4b") / "results/001-quick"
    assert "Raspberry Pi 4" in (results / "report.html").read_text()


@slow
def test_the_released_image_writes_its_own_report():
    """The flake's check boots an image without the analysis, so that editing the report does not boot it again."""
    results = build("tools.boot-released.aarch64") / "results/001-quick"
    assert "sysbench-cpu" in (results / "report.html").read_text()
    assert {row["verdict"] for row in table(results / "summary.csv")} == {"emulated"}


@slow
def test_the_image_for_a_study_boots_and_runs_its_large_benchmarks():
    results = build("tools.boot-study") / "results/001-csp"
    measured = {(row["platform"], row["benchmark"]) for row in table(results / "samples.csv")}
    assert measured >= {("native", "glmark2"), ("nspawn", "mog2-display")}
    assert {row["verdict"] for row in table(results / "claims.csv")} == {"not comparable"}


@slow
def test_the_realtime_image_boots_and_measures_under_its_kernel():
    [run] = journal(build("tools.boot-realtime") / "results/001-quick", "run")
    assert "-rt-" in run["machine"]["kernel"]


def test_each_host_has_an_image_with_the_realtime_kernel():
    for host in ("rpi4", "x86", "aarch64"):
        kernels = [evaluate(f"image-{host}{kind}.kernel.drvPath") for kind in ("", ".realtime")]
        assert kernels[0] != kernels[1]


def test_the_nixos_check_never_passes_without_inputs():
    unset = dict.fromkeys(("TARE_NIXPKGS", "TARE_MICROVM", "TARE_NIXOS_GENERATORS"), "")
    done = call("sh", "checks/nixos/evaluate.sh", cwd=CHECKOUT, env=unset, status=77)
    assert done.stdout.startswith("skipped: no local tree in TARE_NIXPKGS")
