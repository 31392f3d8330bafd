"""Parameters in a platform's name, such as `docker:seccomp=off`. Each is checked from inside."""

import pytest

from harness import copy_checkout, journal, needs_root, table, tare

SHORT = ["--benchmarks=sysbench-cpu", "--scale=smoke", "--rounds=1"]
# It runs its command as it is, so it never installs the filter that `seccomp=on` promises.
IDLE_ENGINE = """
{ pkgs, ... }: {
  idle = {
    description = "A test";
    tools = pkgs.set "shell";
    kind = "container";
    requires = [ ];
    state = "idle";
    seconds = 1;
    enter = [ ];
    run = [ "${pkgs.shell}/bin/env" "$options" ];
    remedy = "Use a real engine.";
    parameters.seccomp = {
      description = "Whether system calls are filtered";
      default = "off";
      values = { off = { }; on.facts.seccomp = "filter"; };
    };
  };
}
"""


@needs_root
def test_two_parameters_both_show_from_inside(tmp_path):
    changed = "docker:storage=volume:seccomp=off"
    tare("run", *SHORT, f"--platforms=docker,{changed}", "--out", tmp_path)
    facts = {launch["case"]: launch["facts"] for launch in journal(tmp_path, "launch")}
    assert (facts["docker"]["scratch_filesystem"], facts["docker"]["seccomp"]) == ("overlay", "filter")
    assert facts[changed]["scratch_filesystem"] == facts["native"]["scratch_filesystem"]
    assert facts[changed]["seccomp"] == "off"
    assert {row["platform"] for row in table(tmp_path / "samples.csv")} == {"native", "docker", changed}


@pytest.mark.parametrize(
    ("platform", "message"),
    [
        ("docker:storge=volume", "'storage'?"),
        ("docker:storage=volum", "'volume'?"),
        ("docker:seccomp=on:seccomp=off", "twice"),
        ("native:seccomp=off", "native, which has none"),
    ],
)
def test_a_bad_parameter_or_value_is_refused(platform, message):
    said = tare("run", *SHORT, f"--platforms={platform}", "--dry-run", status=2).stderr
    assert message in said and "Traceback" not in said


@needs_root
def test_a_parameter_that_does_not_take_effect_skips_its_platform_with_the_cause(tmp_path):
    checkout, out = copy_checkout(tmp_path / "tare"), tmp_path / "out"
    (checkout / "containers/idle.nix").write_text(IDLE_ENGINE)
    tare("run", *SHORT, "--platforms=idle,idle:seccomp=on", "--out", out, checkout=checkout)
    assert {row["platform"] for row in table(out / "samples.csv")} == {"native", "idle"}
    (problem,) = table(out / "problems.csv")
    assert (problem["platform"], problem["status"]) == ("idle:seccomp=on", "skipped")
    assert "seccomp=on" in problem["cause"] and "off" in problem["cause"]
