"""Tools and engines that misbehave, added to a copy of the checkout as a user would add their own."""

import pytest

from harness import add_mock_benchmarks, copy_checkout, needs_root, table, tare

BENCHMARKS = {
    "crashes": "echo out of cheese; exit 3",
    "hangs": "echo begun; sleep 600",
    "silent": "true",
    "zero": "echo 0",
    "typo": "echo $cuont",
    "works": "echo 7",
}
ENGINE = """
{ pkgs, isolation, ... }: {
  broken = {
    description = "A test";
    tools = pkgs.set "shell";
    kind = "container";
    requires = [ ];
    state = "broken";
    seconds = 1;
    enter = [ ];
    run = [ "sh" "-c" "echo no such device; exit 1" ];
    remedy = "Plug it in.";
  };
}
"""


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    copy = copy_checkout(tmp_path_factory.mktemp("failures") / "tare")
    add_mock_benchmarks(copy, BENCHMARKS)
    (copy / "containers/broken.nix").write_text(ENGINE)
    return copy


@needs_root
def test_each_fault_is_a_row_with_its_cause_and_the_run_goes_on(checkout, tmp_path):
    benchmarks = "--benchmarks=crashes,hangs,silent,zero,typo,works"
    tare(
        "run",
        benchmarks,
        "--platforms=docker",
        "--rounds=1",
        "--timeout=5",
        "--out",
        tmp_path,
        checkout=checkout,
        status=1,
    )
    causes = {"crashes": "status 3: out of cheese", "hangs": "hung", "silent": "printed nothing", "zero": "no score"}
    causes["typo"] = "$cuont, which is no parameter"
    problems = table(tmp_path / "problems.csv")
    assert len(problems) == 10
    assert all(row["status"] == "failed" and causes[row["benchmark"]] in row["cause"] for row in problems)
    assert [(row["benchmark"], row["value"]) for row in table(tmp_path / "samples.csv")] == [("works", "7.0")] * 2
    assert (tmp_path / "raw/docker.hangs.1.txt").read_text() == "begun\n"
    assert "out of cheese" in (tmp_path / "report.html").read_text()


def test_an_engine_that_cannot_start_is_skipped_with_reason_and_remedy(checkout, tmp_path):
    done = tare("run", "--benchmarks=works", "--platforms=broken", "--rounds=2", "--out", tmp_path, checkout=checkout)
    assert "no such device. Plug it in." in done.stdout
    assert [(row["n"], row["verdict"]) for row in table(tmp_path / "summary.csv")] == [
        ("2", "baseline"),
        ("0", "skipped"),
    ]


def test_a_run_that_measured_nothing_fails(tmp_path):
    options = ["--benchmarks=dbench", "--platforms=native", "--rounds=1", "--scratch=/dev/shm"]
    done = tare("run", *options, "--out", tmp_path, status=1)
    assert "tmpfs, which is not a disk" in done.stdout and "nothing was measured" in done.stderr
