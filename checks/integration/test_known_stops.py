"""Known answers for a run that is stopped for longer than its time limit, and then goes on."""

import contextlib
import os
import signal
import subprocess
import time

from harness import CHECKOUT, descendants, journal, needs_root, needs_steady_governor, proc, slow, wait_for

pytestmark = needs_root


def send(pids, sent):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, sent)


def run_with_a_stop(out, flags, is_at_work, stops_everything):
    """Stop the run for 8 s once a process of its first round is at work. Ctrl-Z reaches only the runner's group."""
    command = [CHECKOUT / "tare", "run", *flags, "--rounds=1", "--timeout=7", f"--out={out}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as run:
        wait_for(lambda: journal(out, "launch") and any(map(is_at_work, descendants(run.pid))), pause=0.02)
        stopped = [-run.pid, *(descendants(run.pid) if stops_everything else [])]
        send(stopped, signal.SIGSTOP)
        time.sleep(8)
        send(reversed(stopped), signal.SIGCONT)
        said = run.communicate()[0]
    assert run.returncode == 0 and not journal(out, "failure"), said
    assert "was stopped for" in said
    return journal(out, "sample")


@needs_steady_governor
def test_ctrl_z_within_a_paused_slice_is_no_hang(tmp_path):
    flags = ["--benchmarks=iperf3-send", "--platforms=native,native:control"]
    samples = run_with_a_stop(tmp_path, flags, lambda pid: "TARE_TURN=" in proc(pid, "environ"), stops_everything=False)
    assert len(samples) == 2 and all(sample["slices"] == 1 and sample["seconds"] < 8 for sample in samples)


@slow
def test_a_stop_of_the_whole_machine_is_not_in_a_commands_time(tmp_path):
    flags = ["--command=sleep 1", "--platforms=docker"]
    samples = run_with_a_stop(
        tmp_path, flags, lambda pid: proc(pid, "cmdline") == "sleep\x001\0", stops_everything=True
    )
    assert len(samples) == 2 and all(1 <= sample["values"]["time"] < 1.5 for sample in samples)
