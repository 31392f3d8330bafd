"""Runs the commands of docs/examples/gate-workflow.yml as they stand, in the folders that its checkouts make."""

import re

import pytest

from harness import CHECKOUT, call, commit, needs_root, slow

pytestmark = [needs_root, slow]

WORKFLOW = (CHECKOUT / "docs/examples/gate-workflow.yml").read_text()
VARIABLES = dict(re.findall(r"^  ([A-Z_]+): (.*)$", WORKFLOW, re.MULTILINE))
STEPS = [dict(re.findall(r"^ *([\w-]+): (.*)$", step, re.MULTILINE)) for step in WORKFLOW.split("\n      - ")[1:]]
STEADY = "sleep 0.2\n"
IN_DOCKER = "[ -e /.dockerenv ]"


def run_step(step, workspace):
    # GitHub gives a step pipefail only if it names its shell. The test is root already, and may have no sudo.
    options = ["-eo", "pipefail"] if step.get("shell") == "bash" else ["-e"]
    return call(
        "bash",
        *options,
        "-c",
        f'sudo() {{ "$@"; }}\n{step["run"]}',
        cwd=workspace / step.get("working-directory", ""),
        env=VARIABLES | {"GITHUB_STEP_SUMMARY": str(workspace / "summary.md")},
        status=None,
        timeout=600,
    )


@pytest.mark.parametrize(
    ("script", "statuses", "said"),
    [
        pytest.param(f"if {IN_DOCKER}; then sleep 0.3; else {STEADY}fi\n", [1, 0], "1 regression", id="slower"),
        pytest.param(f"if {IN_DOCKER}; then exit 3; else {STEADY}fi\n", [1, 0], "ended with status 3", id="broken"),
        pytest.param("sleep 0.6\n", [1, 0], "2 regressions", id="slower everywhere"),
        pytest.param(STEADY, [0, 0], "no regression found", id="unchanged"),
    ],
)
def test_the_workflow_fails_only_a_pull_request_that_does_worse(tmp_path, script, statuses, said):
    assert [step["path"] for step in STEPS if "checkout" in step.get("uses", "")] == ["tare", "project"]
    (tmp_path / "tare").symlink_to(CHECKOUT)
    for text in (STEADY, script):
        commit(tmp_path / "project", {"bench.sh": text})
    steps = [run_step(step, tmp_path) for step in STEPS if "run" in step]
    assert [done.returncode for done in steps] == statuses, "".join(done.stdout + done.stderr for done in steps)
    assert said in (tmp_path / "summary.md").read_text()
