"""A REST server for the platform, and its client for the peer.

The server opens the connection, so that no engine has to publish a port. From then on it is plain HTTP:
the client asks for a file to be made, fetches it, checks it, and hands back its timings for the server to print.
"""

import argparse
import contextlib
import http.client
import http.server
import json
import os
import socket
import time
import zlib
from pathlib import Path

PORT = 5280
MEGABYTE = 1_000_000
FILE = Path("random")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    given: argparse.Namespace

    def answer(self, value: object, status: int = 200) -> None:
        body = json.dumps(value).encode()
        self.begin(status, len(body))
        self.wfile.write(body)

    def begin(self, status: int, length: int) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", str(length))
        self.end_headers()

    def do_POST(self) -> None:
        checksum = 0
        with FILE.open("wb") as file:
            for _ in range(self.given.megabytes):
                file.write(data := os.urandom(MEGABYTE))
                checksum = zlib.crc32(data, checksum)
        self.answer({"location": "/files/random", "crc32": checksum}, 201)

    def do_GET(self) -> None:
        if self.path == "/plan":
            self.answer({"requests": self.given.requests, "bytes": self.given.megabytes * MEGABYTE})
            return
        self.begin(200, FILE.stat().st_size)
        with FILE.open("rb") as file:
            self.connection.sendfile(file)
        FILE.unlink()

    def do_PUT(self) -> None:
        print(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.answer(None)


def serve(given: argparse.Namespace) -> None:
    Handler.given = given
    with socket.create_connection((given.peer, PORT), timeout=10) as connection:
        connection.settimeout(None)
        Handler(connection, (given.peer, PORT), None)  # type: ignore[arg-type]


def measure(server: http.client.HTTPConnection) -> None:
    def ask(method: str, path: str, body: str | None = None) -> http.client.HTTPResponse:
        server.request(method, path, body)
        return server.getresponse()

    plan = json.load(ask("GET", "/plan"))
    times, intact = [], 0
    for _ in range(plan["requests"]):
        start = time.monotonic()
        made = json.load(ask("POST", "/files"))
        download, checksum, size = ask("GET", made["location"]), 0, 0
        while data := download.read(MEGABYTE):
            checksum, size = zlib.crc32(data, checksum), size + len(data)
        times.append(time.monotonic() - start)
        intact += (checksum, size) == (made["crc32"], plan["bytes"])
    proof = f"{intact} of {len(times)} files of {plan['bytes']} bytes arrived with their CRC-32"
    ask("PUT", "/result", json.dumps({"times": times, "correct": intact == len(times), "proof": proof})).read()


def fetch(_: argparse.Namespace) -> None:
    with socket.create_server(("", PORT)) as listener:
        print("waiting for servers", flush=True)
        while True:
            server = http.client.HTTPConnection("platform")
            server.auto_open = False
            server.sock = listener.accept()[0]
            server.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            # A server that fails prints no result, and the next one must still be heard.
            with contextlib.closing(server), contextlib.suppress(OSError, ValueError, http.client.HTTPException):
                measure(server)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="rest")
    roles = parser.add_subparsers(required=True)
    roles.add_parser("client").set_defaults(role=fetch)
    arguments = roles.add_parser("server")
    arguments.set_defaults(role=serve)
    for name, kind in (("peer", str), ("megabytes", int), ("requests", int)):
        arguments.add_argument(name, type=kind)
    chosen = parser.parse_args()
    chosen.role(chosen)
