"""What --http and its flags ask of Tare's own load generator."""

import re
import urllib.parse
from dataclasses import dataclass, field
from pathlib import Path

from tare_model.benchmark import Better, Combine, Metric
from tare_model.errors import UsageError, errors_in
from tare_runner.http_load import RANKS

METRICS = {
    "throughput": Metric("req/s", Better.HIGHER, combine=Combine.RATE),
    **{
        name: Metric("ms", Better.LOWER, label=f"Latency, p{rank:g}", combine=Combine.HISTOGRAM)
        for name, rank in RANKS.items()
    },
    "errors": Metric("%", Better.LOWER, combine=Combine.PLAIN, may_be_zero=True),
}
# With a rate, connections are opened as they are needed, and a load is long enough to hold a stall of a second or so.
CLOSED_CONNECTIONS, OPEN_CONNECTIONS, CLOSED_SECONDS, OPEN_SECONDS = 16, 1000, 2, 5
MOST_RATE, MOST_CONNECTIONS, MOST_SECONDS, MOST_BODY_MIB = 1_000_000, 20_000, 600, 16
# The rate of a load whose cases each give their own.
ANY_RATE = "any number of"
TOKEN = r"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
# The value of any other header may be a secret.
PUBLIC_HEADER = re.compile(
    r"(accept[\w-]*|content-[\w-]+|cache-control|connection|host|range|user-agent)\s*:", re.IGNORECASE
)


def hide_header(header: str) -> str:
    return header if PUBLIC_HEADER.match(header) else header.partition(":")[0]


def read_number(text: str, flag: str, most: int, pattern: str = r"[0-9]+") -> float:
    if not (re.fullmatch(pattern, text) and 0 < float(text) <= most):
        raise UsageError(f"{flag} must be a number above 0 and up to {most:,}, and is {text!r:.40}")
    return float(text)


@dataclass(frozen=True, kw_only=True)
class HttpLoad:
    """Its numbers are text, since a sweep may still put a value in the place of a {KEY}."""

    path: str
    method: str = ""
    headers: list[str] = field(default_factory=list)
    # Text, or @ and a file's path.
    body: str = ""
    rate: str = ""
    connections: str = ""
    seconds: float | None = None

    @property
    def verb(self) -> str:
        return self.method.upper() or ("POST" if self.body else "GET")

    @property
    def length(self) -> float:
        return self.seconds or (OPEN_SECONDS if self.rate else CLOSED_SECONDS)

    def describe(self) -> str:
        pace = f"at {self.rate} requests a second" if self.rate else "as fast as it answers"
        connections = f", over {self.connections} connections" * bool(self.connections)
        return f"{self.verb} {self.path} {pace}{connections}" + (f", for {self.seconds:g} s" if self.seconds else "")

    def read_body(self) -> bytes:
        if not self.body.startswith("@"):
            return self.body.encode(errors="surrogateescape")
        with errors_in(path := Path(self.body[1:])):
            if not path.is_file() or path.stat().st_size > MOST_BODY_MIB << 20:
                raise UsageError(f"--body needs a file of up to {MOST_BODY_MIB} MiB")
            return path.read_bytes()

    def list_headers(self, body: bytes) -> list[str]:
        given = []
        for header in self.headers:
            if re.fullmatch(TOKEN, header):
                raise UsageError(
                    f"--header {header} has no value. A result folder keeps none, so give '{header}: VALUE'"
                )
            if not (found := re.fullmatch(rf"\s*({TOKEN})\s*:([^\r\n\0]*)", header)):
                raise UsageError("--header takes one line, as in 'Accept: application/json'")
            if found[1].lower() in ("content-length", "transfer-encoding"):
                raise UsageError(f"leave out the header {found[1]}, since Tare gives the length of --body")
            given.append(f"{found[1]}: {found[2].strip()}")
        host = [] if any(each.lower().startswith("host:") for each in given) else ["Host: localhost"]
        return [
            *host,
            *given,
            *([f"Content-Length: {len(body)}"] if body or self.verb in ("POST", "PUT", "PATCH") else []),
        ]

    def encode(self) -> bytes:
        """Return the plan that instruments/http/http-load.c reads, or say what is wrong with the flags."""
        if not self.path.startswith("/"):
            raise UsageError(f"--http takes a path on the server, as in /health, and is {self.path!r:.60}")
        if not re.fullmatch(TOKEN, self.verb):
            raise UsageError(f"--method takes a word, such as POST, and is {self.method!r:.40}")
        if (self.seconds or 0) > MOST_SECONDS:
            raise UsageError(f"--duration is that of each load, and may be up to {MOST_SECONDS} s")
        rate = float(self.rate == ANY_RATE)
        if self.rate not in ("", ANY_RATE):
            rate = read_number(self.rate, "--rate", MOST_RATE, r"[0-9]*\.?[0-9]+")
        connections = self.connections or str(OPEN_CONNECTIONS if rate else CLOSED_CONNECTIONS)
        seconds, body = self.length, self.read_body()
        plan = f"{rate} {read_number(connections, '--connections', MOST_CONNECTIONS):.0f} {seconds}\n"
        target = urllib.parse.quote(self.path.partition("#")[0], safe="%/?:@!$&'()*+,;=[]", errors="surrogateescape")
        lines = [f"{self.verb} {target} HTTP/1.1", *self.list_headers(body), "", ""]
        return (plan + "\r\n".join(lines)).encode(errors="surrogateescape") + body
