"""Starts the services of a Compose file, each in a container of its own.

Usage: compose.py GROUP-PROGRAM CLOSURE SERVICE-PROGRAM SERVICES-FILE measure|serve LAUNCHERS
`measure` starts them twice, and prints the log that tare_runner.application_log reads. `serve` returns once they are
ready, and keeps them running until control.sh ends them. tare_runner.sandbox.compose makes the LAUNCHERS.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from caches import evict_application
from containers import Containers, Failed
from environment import LOOPBACK

WATCH_SECONDS = 2


class Services:
    def __init__(self, services: list[dict[str, Any]], launchers: dict[str, Any], group: str, program: str) -> None:
        self.services, self.launchers, self.group, self.program = services, launchers, group, program
        self.containers = Containers()

    def renew(self) -> None:
        """Give every service the files of its image and of its volumes, with nothing that an earlier start wrote."""
        for service in self.services:
            launcher = self.launchers[service["name"]]
            for folder in launcher["folders"]:
                os.makedirs(folder, exist_ok=True)
            fill = [[*launcher["fill"], self.program, "fill", *launcher["origins"]]] if launcher["origins"] else []
            for command in [*launcher["reload"], *fill]:
                done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
                if done.returncode:
                    said = (done.stdout + done.stderr).decode(errors="replace").strip().rpartition("\n")[2]
                    raise Failed(f"the files of {service['name']} could not be put in place: {said}")
        subprocess.run(["sync", "-f", os.environ.get("TARE_STATE", "/state")], check=True)

    def start(self, phase: str) -> None:
        containers, names = self.containers, [service["name"] for service in self.services]
        containers.note("launch", phase, str(len(names)))
        places = containers.launch([[*self.launchers[name]["run"], self.group] for name in names])
        containers.note("go", phase)
        is_one_network = len({place.network for place in places}) == 1
        hosts = [
            " ".join([LOOPBACK if is_one_network else place.address, *service["host_names"]])
            for place, service in zip(places, self.services, strict=True)
        ]
        started, ready = set[str](), set[str]()

        def start_what_can(newly_ready: str) -> None:
            ready.add(newly_ready)
            # Compose's parser has put each service after those that it depends on.
            for number, service in enumerate(self.services):
                may_start = started.issuperset(service["after_start"]) and ready.issuperset(service["after_ready"])
                if may_start and service["name"] not in started:
                    started.add(service["name"])
                    sign = "completes" if service["completes"] else str(next(iter(service["ports"]), "-"))
                    containers.tell(number, "start", service["name"], "tare-ready", self.program, "run", sign, *hosts)

        start_what_can("")
        containers.until_ready(names, max(service["ready_within"] for service in self.services), start_what_can)

    def measure(self, closure: Path) -> None:
        containers = self.containers
        for service in self.services:
            containers.note("part", service["name"], service["name"])
        self.renew()
        containers.note("evicted", str(evict_application(closure, has_engine=True)))
        self.start("first")
        containers.stop()
        self.renew()
        self.start("rerun")
        containers.note("watch", "begin")
        containers.until_time(time.monotonic() + WATCH_SECONDS)
        containers.note("watch", "end")
        containers.stop()
        containers.note("end", "-")
        print(*containers.log, sep="\n")

    def serve(self) -> None:
        state = Path(os.environ.get("TMPDIR", "/tmp"), "tare-compose")
        self.renew()
        self.start("serve")
        # Reading the use of memory would take time from the services.
        for number in range(len(self.services)):
            self.containers.tell(number, "quiet")
        if supervisor := os.fork():
            state.with_suffix(".pid").write_text(f"{supervisor}\n")
            os._exit(0)
        log = os.open(state.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        for output in (1, 2):
            os.dup2(log, output)
        self.containers.log.clear()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            self.containers.until("never", "", "", None)
        except KeyboardInterrupt:
            self.containers.stop()


def main() -> int:
    group, closure, program, file, verb, launchers = sys.argv[1:]
    services = Services(json.loads(Path(file).read_text()), json.loads(launchers), group, program)
    try:
        if verb == "serve":
            services.serve()
        else:
            services.measure(Path(closure))
    except Failed as error:
        services.containers.abandon()
        print(*services.containers.log, f"failed: {error}", sep="\n")
        return 1
    return 0


sys.exit(main())
