"""The last lines of `./tare check`, which checks/summary.sh writes."""

import subprocess
from pathlib import Path

SUMMARY = Path(__file__).parents[1] / "summary.sh"
WITH_SKIPS = """\
SKIPPED [2] checks/integration/test_engines.py:38: needs root
SKIPPED [1] checks/integration/test_guests.py: needs root
SKIPPED [1] checks/integration/harness.py:60: the file has left the mirror
=========== 5 passed, 4 skipped in 61.20s (0:01:01) ===========
"""


def summarise(folder, *steps):
    """Each step is a name, an exit status and what it printed."""
    with (folder / "steps").open("w") as file:
        for number, (name, status, output) in enumerate(steps):
            (folder / f"{number}.log").write_text(output)
            print(name, status, 61, folder / f"{number}.log", sep="\t", file=file)
    done = subprocess.run(["sh", SUMMARY, folder, "125"], capture_output=True, text=True)
    assert done.stderr == ""
    return done.returncode, done.stdout.splitlines()


def test_skips_are_counted_with_their_reasons_and_never_end_in_a_bare_passed(tmp_path):
    (tmp_path / "left-out").write_text("checks/integration/test_xen.py: 3\nchecks/integration/test_remote.py: 2\n")
    steps = [("ruff", 0, "All checks passed!\n"), ("tests", 0, WITH_SKIPS), ("NixOS", 77, "skipped: no inputs\n")]
    assert summarise(tmp_path, *steps) == (
        0,
        [
            "passed: ruff (1 min 1 s)",
            "passed, but 4 skipped: tests (1 min 1 s)",
            "skipped: NixOS (1 min 1 s)",
            "Skipped:",
            "    3  needs root",
            "    1  the file has left the mirror",
            "    1  NixOS: no inputs",
            "Left out: 5 slow tests, which `./tare check slow` runs (xen 3, remote 2)",
            "Total time: 2 min 5 s",
            "6 passed, 0 failed, 5 skipped",
        ],
    )


def test_errors_count_as_failures(tmp_path):
    status, lines = summarise(tmp_path, ("tests", 1, "2 failed, 10 passed, 3 errors in 1.00s\n"))
    assert (status, lines[0], lines[-1]) == (1, "FAILED: tests (1 min 1 s)", "10 passed, 5 failed, 0 skipped")


def test_a_step_that_fails_outside_any_test_is_one_failure(tmp_path):
    steps = [("mypy", 1, "Found 3 errors in 2 files\n"), ("tests", 3, "4 passed in 1.00s\n"), ("killed", "", "")]
    status, lines = summarise(tmp_path, *steps)
    assert (status, lines[-1]) == (1, "4 passed, 3 failed, 0 skipped")


def test_the_coloured_totals_in_a_log_of_nix_are_read(tmp_path):
    log = "\x1b[32m===== \x1b[32m\x1b[1m700 passed\x1b[0m\x1b[32m in 30.10s\x1b[0m =====\r\n"
    assert summarise(tmp_path, ("flake", 0, log))[1][-1] == "700 passed, 0 failed, 0 skipped"
