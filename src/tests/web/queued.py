"""Puts jobs in a queue, and takes them through it."""

import time

from harness import wait_for
from tare_cli.web.jobs import Job


def add(queue, name, machine="this machine", delay=0):
    arguments = ["run", f"--out={queue.site.root / name}"]
    queue.add([Job(folder=name, arguments=arguments, machines=[machine], due=time.time() + delay)])


def advance(queue):
    """Return the folders whose jobs run after one look at the queue."""
    queue.advance()
    running = {name for name, job in queue.store.read().items() if job.is_running}
    wait_for(lambda: all((queue.site.root / name / "begun").exists() for name in running), 60, 0.01)
    return running


def end(queue, name, error=""):
    (queue.site.root / name / "ending").write_text(error)
    (queue.site.root / name / "ending").rename(queue.site.root / name / "end")
    wait_for(lambda: not queue.store.read()[name].is_running, 60, 0.01)
