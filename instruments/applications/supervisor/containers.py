"""An application's containers, each running group.c, and the one log of all that they say."""

import contextlib
import os
import re
import select
import subprocess
import time
from collections import deque
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

from memory import HiddenMemory

LINE = re.compile(r"(\d+\.\d{6}) (\w+) (\S+) ?(.*)", re.DOTALL)
LAUNCH_LIMIT = 600
# An application that prints without end must not fill the memory.
MOST_LINES = 200_000


class Failed(Exception):
    pass


@dataclass(frozen=True)
class Event:
    container: int
    kind: str
    name: str
    text: str


@dataclass(frozen=True)
class Place:
    address: str
    network: str


class Containers:
    def __init__(self) -> None:
        self.log: list[str] = []
        # The parts whose end with status 0 is no failure.
        self.may_end: set[str] = set()
        self.ended: set[str] = set()
        self.processes: list[subprocess.Popen[bytes]] = []
        # What each container is called in a failure.
        self.names: list[str] = []
        self.unread: dict[int, bytes] = {}
        self.events: deque[Event] = deque()
        self.last_words: dict[str, deque[str]] = {}
        self.memory = HiddenMemory()

    def note(self, kind: str, name: str, text: str = "") -> None:
        self.log.append(f"{time.monotonic():.6f} {kind} {name} {text}")

    def said_by(self, name: str) -> str:
        return " | ".join(self.last_words.get(name, ())) or "nothing"

    def tell(self, number: int, *words: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self.processes[number].stdin.fileno(), "\t".join(words).encode() + b"\n")  # type: ignore[union-attr]

    def take(self, number: int, line: str) -> None:
        # What the engine itself prints has no time.
        found = LINE.fullmatch(line.replace("\r", ""))
        when, kind, name, text = found.groups() if found else (f"{time.monotonic():.6f}", "out", "-", line)
        name = f"container-{number}" if name == "-" else name
        if kind == "out" and text.strip():
            self.last_words.setdefault(name, deque(maxlen=2)).append(text.strip()[:110])
        if kind == "usage":
            text = self.memory.correct(text)
        if kind != "out" or len(self.log) < MOST_LINES:
            self.log.append(f"{when} {kind} {name} {text}")
        self.events.append(Event(number, kind, name, text))

    def read(self, seconds: float | None) -> None:
        outputs = {self.processes[number].stdout.fileno(): number for number in self.unread}  # type: ignore[union-attr]
        for descriptor in select.select(list(outputs), [], [], seconds)[0]:
            number, data = outputs[descriptor], os.read(descriptor, 1 << 16)
            *lines, self.unread[number] = (self.unread[number] + data).split(b"\n")
            for line in lines:
                self.take(number, line.decode(errors="replace"))
            if not data:
                del self.unread[number]
                self.events.append(Event(number, "gone", f"container-{number}", ""))

    def follow(self, deadline: float | None) -> Iterator[Event]:
        """Until the deadline. A part or container that ends unasked is a failure."""
        while self.events or deadline is None or deadline > time.monotonic():
            if not self.events:
                self.read(deadline and max(0, deadline - time.monotonic()))
                continue
            event = self.events.popleft()
            if event.kind == "gone":
                name, status = self.names[event.container], self.read_status(event.container)
                raise Failed(f"{name} ended with status {status}. It said: {self.said_by(event.name)}")
            if event.kind == "exit" and (event.text != "0" or event.name not in self.may_end):
                raise Failed(f"{event.name} ended with status {event.text}. It said: {self.said_by(event.name)}")
            if event.kind == "exit":
                self.ended.add(event.name)
            yield event

    def read_status(self, number: int) -> int:
        """Return how a container ended, as a shell would give it."""
        status = self.processes[number].wait()
        return status if status >= 0 else 128 - status

    def list_further_ends(self, seconds: float) -> list[str]:
        """Return what else ends within that time. One end may cause another, and their news may come in any order."""
        deadline, causes = time.monotonic() + seconds, list[str]()
        while True:
            try:
                self.until_time(deadline)
                return causes
            except Failed as error:
                causes.append(str(error))

    def create(self, command: list[str], count: int) -> list[str]:
        """Has the engine start them all in one call, and returns their names."""
        command = [word.replace("$containers", str(count)) for word in command]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
        if done.returncode:
            raise Failed(" ".join((done.stdout + done.stderr).split()))
        return done.stdout.split()

    def launch(
        self, commands: list[list[str]], names: list[str] | None = None, waits: Container[int] = ()
    ) -> list[Place]:
        """Those whose numbers are in `waits` are launched only once all before them are up."""
        self.names = names or [f"container-{number}" for number in range(len(commands))]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self.processes, self.unread, self.last_words, self.ended = [], {}, {}, set()
        self.memory, places = HiddenMemory(), dict[int, Place]()
        for number, command in enumerate(commands):
            if number in waits:
                self.until_up(places)
            words = [word.replace("$instance", f"-{number}") for word in command]
            self.processes.append(subprocess.Popen(words, **pipes))  # type: ignore[call-overload]
            self.unread[number] = b""
        self.until_up(places)
        return [places[number] for number in range(len(commands))]

    def until_up(self, places: dict[int, Place]) -> None:
        events, count = self.follow(time.monotonic() + LAUNCH_LIMIT), len(self.processes)
        while len(places) < count:
            if not (event := next(events, None)):
                raise Failed(f"only {len(places)} of {count} containers started within {LAUNCH_LIMIT} s")
            if event.kind == "up":
                places[event.container] = Place(event.name, event.text)

    def until_ready(self, names: list[str], limit: float, on_ready: Callable[[str], None] = lambda _: None) -> None:
        """The limit is for each part, from its own start."""
        waiting, starting = set(names), dict[str, float]()
        while waiting:
            first = min(starting, key=starting.__getitem__, default=None)
            for event in self.follow((starting[first] if first else time.monotonic()) + limit):
                if event.kind == "start":
                    starting[event.name] = time.monotonic()
                elif event.kind == "exit" and event.name in waiting:
                    raise Failed(f"{event.name} ended before it was ready. It said: {self.said_by(event.name)}")
                elif event.kind == "ready":
                    waiting.discard(event.name)
                    starting.pop(event.name, None)
                    on_ready(event.name)
                else:
                    continue
                break
            else:
                late = first or min(waiting)
                raise Failed(f"{late} was not ready within {limit:g} s. It said: {self.said_by(late)}")

    def until(self, kind: str, name: str, text: str, limit: float | None) -> None:
        if kind == "exit" and name in self.ended:
            return
        for event in self.follow(limit and time.monotonic() + limit):
            if (event.kind, event.name) == (kind, name) and text in event.text:
                return
        raise Failed(f"{name} did not print '{text}' within {limit:g} s. It said: {self.said_by(name)}")

    def until_time(self, deadline: float) -> None:
        deque(self.follow(deadline), maxlen=0)

    def stop(self) -> None:
        for number, process in enumerate(self.processes):
            self.tell(number, "quit")
            process.stdin.close()  # type: ignore[union-attr]
        while self.unread:
            self.read(None)
        for process in self.processes:
            process.wait()
        self.processes = []
        self.events.clear()

    def abandon(self) -> None:
        """Containers end when their input does. One that has not yet started is told to give up."""
        for process in self.processes:
            process.stdin.close()  # type: ignore[union-attr]
        deadline = time.monotonic() + 30
        while self.unread and time.monotonic() < deadline:
            self.read(1)
        for process in self.processes:
            process.terminate()
