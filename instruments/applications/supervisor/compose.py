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
# group.c has seen and reported a service's end within this time.
DYING_SECONDS = 0.3
# With this status, the last line is the whole cause, as in service.c.
SERVER_FAILED = 75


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
        places = containers.launch([[*self.launchers[name]["run"], self.group] for name in names], names)
        containers.note("go", phase)
        is_one_network = len({place.network for place in places}) == 1
        hosts = [
            " ".join([LOOPBACK if is_one_network else place.address, *service["host_names"]])
            for place, service in zip(places, self.services, strict=True)
        ]
        started, ready = set[str](), set[str]()

        def start_what_can(newly_ready: str) -> None:
            ready.add(newly_ready)
            # So far only service.sh has spoken. If the service ends, it passes on that one's own last words.
            containers.last_words.pop(newly_ready, None)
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
        log = os.open(state.with_suffix(".log"), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if supervisor := os.fork():
            state.with_suffix(".pid").write_text(f"{supervisor}\n")
            os._exit(0)
        for output in (1, 2):
            os.dup2(log, output)
        self.containers.log.clear()
        try:
            self.keep_until_stopped()
        except Failed as first:
            # control.sh takes any output as the sign of a failure, and then waits for the cause.
            print("a service has failed", flush=True)
            raise Failed("; ".join([str(first), *self.containers.list_further_ends(DYING_SECONDS)])) from None
        self.containers.stop()

    def keep_until_stopped(self) -> None:
        try:
            self.containers.until("never", "", "", None)
        except KeyboardInterrupt:
            pass
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
        closed = [service for number, service in enumerate(self.services) if self.has_closed_its_port(number, service)]
        # The news of a service that died under the last request may still be on its way.
        self.containers.until_time(time.monotonic() + DYING_SECONDS)
        if closed:
            raise Failed(f"{closed[0]['name']} stopped listening on port {closed[0]['ports'][0]} during the load")

    def has_closed_its_port(self, number: int, service: dict[str, Any]) -> bool:
        """A service's first process may outlive the worker that listened."""
        if service["completes"] or not service["ports"]:
            return False
        probe = f"{service['name']}/port"
        self.containers.may_end.add(probe)
        self.containers.tell(number, "start", probe, "open", self.program, "probe", str(service["ports"][0]))
        self.containers.until("exit", probe, "", None)
        return self.containers.said_by(probe) == "closed"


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
        return SERVER_FAILED if verb == "serve" else 1
    return 0


sys.exit(main())
