"""Starts the services of a Compose file, each in a container of its own.

Usage: compose.py GROUP-PROGRAM CLOSURE SERVICE-PROGRAM measure|serve PLAN
`measure` starts them twice, and prints the log that tare_runner.application_log reads. `serve` returns once they are
ready, and keeps them running until control.sh ends them. tare_runner.sandbox.compose makes the PLAN.
"""

import base64
import contextlib
import json
import os
import signal
import sys
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from caches import evict_application
from containers import Failed
from service_files import Files
from service_logs import LoggedContainers
from service_networks import Networks

WATCH_SECONDS = 2
# group.c has seen and reported a service's end within this time.
DYING_SECONDS = 0.3
# A service that has nothing to show that it is ready has tried to open its ports within this time.
SETTLING_SECONDS = 0.5
# With this status, the last line is the whole cause, as in service.c.
SERVER_FAILED = 75


def announce_failure() -> None:
    """control.sh takes any output as the sign of a failure, and then waits for the cause. A stop must not lose that."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print("a service has failed", flush=True)


class Services:
    def __init__(self, plan: dict[str, Any], group: str, program: str) -> None:
        self.plan, self.services, self.group, self.program = plan, plan["services"], group, program
        self.containers, self.files, self.networks = LoggedContainers(plan), Files(plan, program), Networks(plan)
        self.has_looked_at_ports = False

    def renew(self) -> None:
        self.files.renew()
        self.networks.create()

    def list_waiting(self) -> set[int]:
        """Return the containers that need an earlier one's namespace, or that could take its fixed address."""
        is_fixed = [any(network["addresses"] for network in each["networks"]) for each in self.services]
        return {
            number
            for number, each in enumerate(self.services)
            if self.plan["client"] and (each["joins"] or (any(is_fixed[:number]) and not is_fixed[number]))
        }

    def start(self, phase: str) -> None:
        containers, names = self.containers, [service["name"] for service in self.services]
        containers.note("launch", phase, str(len(names)))
        entry = [self.program, "enter", "engine" if self.plan["client"] else "file", self.group]
        commands = [[*self.networks.prefix(service), *service["run"], *entry] for service in self.services]
        self.networks.connect(containers.launch(commands, names, self.list_waiting()))
        containers.note("go", phase)
        started, ready = set[str](), set[str]()

        def start_what_can(newly_ready: str) -> None:
            ready.add(newly_ready)
            # So far only service.sh has spoken. If the service ends, it passes on that one's own last words.
            containers.last_words.pop(newly_ready, None)
            # Each service comes after those that it depends on.
            for number, service in enumerate(self.services):
                may_start = started.issuperset(service["after_start"]) and ready.issuperset(service["after_ready"])
                if may_start and service["name"] not in started:
                    started.add(service["name"])
                    containers.tell(number, "start", service["name"], "tare-ready", *self.command(service, phase))

        start_what_can("")
        containers.until_ready(names, max(service["ready_within"] for service in self.services), start_what_can)

    def command(self, service: dict[str, Any], phase: str) -> list[str]:
        # On the host's network Compose ignores `ports`, so only a load needs them to be true.
        ports = service["ports"] if service["network_mode"] != "host" or phase == "serve" else []
        ending = "must" if service["completes"] else "may" if service["may_end"] else "never"
        has_input = "open" if service["keeps_input_open"] else "closed"
        return [self.program, "run", service["name"], str(next(iter(ports), "-")), ending, has_input]

    def end(self) -> None:
        self.containers.abandon()
        for process in self.containers.processes:
            process.wait()
        self.containers = LoggedContainers(self.plan)

    def find_clashes(self) -> bool:
        """Start each service on a network of its own, and return whether that shows a clash that was not known."""
        networks, known = self.networks, self.networks.apart
        if self.has_looked_at_ports or not networks.can_part or len(self.services) < 2:
            return False
        self.has_looked_at_ports, networks.apart = True, {service["network_owner"] for service in self.services}
        found = set[str]()
        with contextlib.suppress(Failed):
            self.renew()
            self.start("ports")
            self.containers.until_time(time.monotonic() + WATCH_SECONDS)
            found = networks.find_clashing([process.pid for process in self.containers.processes], known)
        self.end()
        networks.apart = found | known
        return networks.apart != known

    def attempt(self, action: Callable[[], None]) -> None:
        """Natively the services share files and a network. If that got in their way, part them and begin again."""
        while True:
            try:
                action()
                if not self.files.learn_changes():
                    return
                self.end()
            except Failed:
                failed = self.containers
                self.end()
                if not (self.files.learn_changes() or self.find_clashes()):
                    self.containers.log = failed.log
                    raise

    def measure(self, closure: Path) -> None:
        containers = self.containers
        for service in self.services:
            containers.note("part", service["name"], service["name"])
        self.renew()
        containers.note("evicted", str(evict_application(closure, has_engine=True)))
        self.start("first")
        containers.stop()
        if self.files.learn_changes():
            self.containers = LoggedContainers(self.plan)
            self.measure(closure)
            return
        self.renew()
        self.start("rerun")
        containers.note("watch", "begin")
        containers.until_time(time.monotonic() + WATCH_SECONDS)
        containers.note("watch", "end")
        containers.stop()
        containers.note("end", "-")

    def start_to_serve(self) -> None:
        self.renew()
        self.start("serve")
        if self.networks.can_part and len(self.services) > 1:
            self.containers.until_time(time.monotonic() + SETTLING_SECONDS)

    def serve(self) -> None:
        state = Path(os.environ.get("TMPDIR", "/tmp"), "tare-compose")
        self.attempt(self.start_to_serve)
        self.networks.forward_ports()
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
        self.containers.before_asking = announce_failure
        try:
            self.keep_until_stopped()
        except Failed as first:
            announce_failure()
            raise Failed("; ".join([str(first), *self.containers.list_further_ends(DYING_SECONDS)])) from None
        self.containers.stop()
        if changed := self.files.learn_changes():
            raise Failed(f"a service changed /{changed[0]} under the load, and natively others share that file")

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
    group, closure, program, verb, plan = sys.argv[1:]
    os.environ["PATH"] = f"{os.environ.pop('TARE_TOOLS')}:{os.environ['PATH']}"
    services = Services(json.loads(zlib.decompress(base64.b64decode(plan))), group, program)
    try:
        if verb == "serve":
            services.serve()
        else:
            services.attempt(lambda: services.measure(Path(closure)))
            print(*services.containers.log, sep="\n")
    except Failed as error:
        services.containers.abandon()
        print(*services.containers.log, f"failed: {error}", sep="\n")
        return SERVER_FAILED if verb == "serve" else 1
    return 0


sys.exit(main())
