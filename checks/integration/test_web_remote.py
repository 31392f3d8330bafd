"""`tare serve` with a machine over SSH: one of our own images in QEMU."""

import re
import sys

from harness import CHECKOUT, journal, needs_root, slow, tare, wait_for
from machines import Emulated, network

pytestmark = [needs_root, slow]
WORK = {"study": "smoke", "benchmarks": "sysbench-cpu", "platforms": "native", "machines": "one"}


def test_a_run_on_another_machine_is_scheduled_watched_stopped_and_resumed(scratch):
    # The test's network has no mirror, so this fetches.
    tare("run", "smoke", "--benchmarks=sysbench-cpu", "--platforms=native", "--rounds=1", "--out", scratch / "fetched")
    far = scratch / "results/far"
    with network(scratch) as lan:
        Emulated(lan, "one", 1).await_ssh()
        serve = [CHECKOUT / "tare", "serve", far.parent, "--port=0", "--ssh=one", "--ssh-config", lan.config]
        address = lan.spawn("env", f"XDG_STATE_HOME={scratch}", *serve).stdout.readline().strip()

        def use(function, *arguments):
            """The server's loopback is that of the test's network, so its client must be in there too."""
            script = f"from serving import *; print({function}(Server(None, {address!r}), *{arguments!r}))"
            return lan.call("env", f"PYTHONPATH={':'.join(sys.path)}", sys.executable, "-B", "-c", script).stdout

        def await_page(pattern):
            wait_for(lambda: re.search(pattern, use("ask", "/run/far")), 900, 2)

        use("schedule", WORK | {"rounds": "200", "out": "far"})
        await_page(r"\d+%, round ([2-9]|\d\d+)/200")
        use("ask", "/stop/far", {})
        await_page(">stopped<")
        kept = journal(far, "sample")
        assert kept and not journal(far, "end")
        use("ask", "/resume/far", {})
        await_page(r"\d+%, round \d+/200")
        use("ask", "/stop/far", {})
        await_page(">stopped<")
        assert journal(far, "resume") and journal(far, "sample")[: len(kept)] == kept
