"""The set-up runs before there is a Python, so it has a ticker of its own."""

import subprocess
from pathlib import Path

TICKING = Path(__file__).parents[2] / "nix/pkgs/setup/ticking.sh"


def test_a_long_step_ticks_until_it_ends_and_keeps_its_input_output_and_status():
    script = """. "$0"; sleep() { command sleep 0.01; }; ticking building sh -c 'read -r word; echo "$word"; exit 3'"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["sh", "-euc", script, TICKING], text=True, **pipes) as step:
        lines = [step.stderr.readline() for _ in range(16)]
        assert step.communicate("built\n", timeout=60)[0] == "built\n" and step.returncode == 3
    assert (lines[0], lines[-1]) == ("tare: still building (0:04)\n", "tare: still building (1:04)\n")
