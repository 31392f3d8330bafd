"""What an edit makes `nix flake check` build and boot again. Equal derivation paths mean that it does neither."""

import pytest

from harness import HOST, SYSTEM, copy_checkout, edit_files, evaluate

BOOTED = """
checks: map (booted: booted.drvPath)
  [ checks.boot-x86.booted checks.boot-aarch64.booted checks.boot-rpi4.booted checks.boot-guest checks.bare-root ]
"""
EMULATED = f"""
packages: {{
  systems = map (smoke: builtins.mapAttrs (_: one: one.systemImage.drvPath) smoke.emulations)
    [ packages.smoke-x86 packages.smoke-aarch64 packages.smoke-rpi4 ];
  console = (packages.smoke-{HOST}.emulations.native.console 0).drvPath;
}}
"""


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path / "tare")


def test_editing_the_analysis_boots_no_image_again(checkout):
    booted = evaluate(f"checks.{SYSTEM}", "--apply", BOOTED, checkout=checkout)
    report = evaluate(f"smoke-{HOST}.drvPath", checkout=checkout)
    edit_files(checkout, "analysis/**/*.py", "analysis/**/*.j2")
    assert evaluate(f"checks.{SYSTEM}", "--apply", BOOTED, checkout=checkout) == booted
    # What does hold the analysis shows that Nix saw the edit.
    assert evaluate(f"smoke-{HOST}.drvPath", checkout=checkout) != report


def test_editing_the_runner_leaves_the_emulated_system_alone_and_changes_the_script_that_it_replays(checkout):
    before = evaluate(f"packages.{SYSTEM}", "--apply", EMULATED, checkout=checkout)
    edit_files(checkout, "src/tare_runner/**/*.py")
    after = evaluate(f"packages.{SYSTEM}", "--apply", EMULATED, checkout=checkout)
    assert after["systems"] == before["systems"]
    assert after["console"] != before["console"]
