"""Wen and Betz put their containers' gains down to cgroups. This runs the loaded driving stack with and without them.

For the figures in docs/reference/papers.md, set TARE_TEST_ROUNDS and give pytest `-s`.
"""

import os
from pathlib import Path

from harness import facts_of, journal, slow, table
from user_mode import needs_user_mode_linux, prepare_run, run_in_machine

pytestmark = [*needs_user_mode_linux, slow]
WITH, WITHOUT = (f"podman:cgroups={value}:network=host@many" for value in ("on", "off"))
ROUNDS = int(os.environ.get("TARE_TEST_ROUNDS", 1))
# System calls are slow here. With all the nodes, DDS's discovery fills the CPU, and the chain alone takes much of it.
STUDY = f"""
benchmarks = ["driving-stack-loaded"]
platforms = ["{WITH}", "{WITHOUT}"]
[parameters.driving-stack-loaded]
nodes = 1
load = 40
"""


def test_the_loaded_stack_runs_with_and_without_a_cgroup_for_each_container(tmp_path: Path) -> None:
    prepare_run(["driving-stack-loaded"], [WITH, WITHOUT])
    (tmp_path / "cgroups.toml").write_text(STUDY)
    command = f"tare run cgroups.toml --reference={WITHOUT} --rounds={ROUNDS} --schedule=launches --out=out"
    print(run_in_machine(command, tmp_path, timeout=600 * ROUNDS))
    facts = facts_of(out := tmp_path / "out")
    assert (facts[WITH]["own_cgroup"], facts[WITHOUT]["own_cgroup"]) == ("yes", "no")
    assert not journal(out, "failure")
    (row,) = (row for row in table(out / "summary.csv") if (row["case"], row["metric"]) == (WITH, "latency"))
    assert (row["n"], row["verdict"], row["reference"]) == (str(ROUNDS), "emulated", WITHOUT)
