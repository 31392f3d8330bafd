"""A user's flake locks a Debian package that Tare's lock lacks."""

import functools
import json
import shutil

from harness import CHECKOUT, call, copy_checkout, needs_debian_mirror, slow, table

pytestmark = slow
DEFINITION = """
{ pkgs, ... }: {
  greeting = {
    description = "The length of a greeting";
    tools = pkgs.tools "hello" { packages = [ "hello" ]; programs.hello = "usr/bin/hello"; };
    command = [ "hello" ];
    metrics.letters = { unit = ""; better = "higher"; };
    scales = let any.seconds = 1; in { smoke = any; quick = any; paper = any; };
  };
}
"""


@needs_debian_mirror
def test_the_message_names_the_command_that_locks_it_and_then_it_runs(tmp_path):
    flake = shutil.copytree(CHECKOUT / "nix/template", tmp_path / "mine")
    text = (flake / "flake.nix").read_text()
    (flake / "flake.nix").write_text(text.replace("flake:tare", f"path:{copy_checkout(tmp_path / 'tare')}"))
    (folder := flake / "benchmarks/greeting").mkdir()
    (folder / "default.nix").write_text(DEFINITION)
    (folder / "parse_greeting.py").write_text("def parse(text):\n    return {'letters': len(text.strip())}\n")
    nix_run = functools.partial(call, CHECKOUT / "tare", "nix", "run", cwd=flake)
    run = [".", "--", "run", "--benchmarks=greeting", "--platforms=native", "--rounds=1", "--out", tmp_path / "out"]
    assert "nix run .#lock -- lock" in nix_run(*run, status=1).stderr

    assert "hello: absent -> 2.10" in nix_run(".#lock", "--", "lock").stdout
    assert "hello" in json.loads((flake / "locks/debian-12/arm64.json").read_text())
    nix_run(*run)
    assert [float(row["value"]) for row in table(tmp_path / "out/samples.csv")] == [len("Hello, world!")]
