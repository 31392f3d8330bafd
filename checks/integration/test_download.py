"""Fetching from a mirror that limits its rate and drops connections. The mirror is a server of the test's own."""

import hashlib
import http.server
import os
import pty
import secrets
import shutil
import subprocess
import threading
import time

import pytest

from harness import FETCH, call, instantiate

pytestmark = pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
SIZE = 200_000


class Mirror(http.server.BaseHTTPRequestHandler):
    """Of each file's requests, it refuses the first for two seconds, and cuts the second off half way."""

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        first_byte = int(self.headers.get("Range", "bytes=0-")[6:-1])
        requests = self.server.requests.setdefault(name, [])
        requests.append((time.monotonic(), first_byte))
        if self.server.refuses:
            self.send_error(403)
        elif len(requests) == 1:
            # Unless the other file is asked for at the same time, this fails.
            self.server.both.wait(60)
            self.answer(429, {"Retry-After": 2, "Content-Length": 0}, b"")
        elif first_byte:
            extent = {"Content-Range": f"bytes {first_byte}-{SIZE - 1}/{SIZE}", "Content-Length": SIZE - first_byte}
            self.answer(206, extent, self.server.files[name][first_byte:])
        else:
            self.answer(200, {"Content-Length": SIZE}, self.server.files[name][: SIZE // 2])

    def answer(self, status, headers, data):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)


@pytest.fixture
def mirror():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files = {f"widget_{secrets.token_hex(4)}_all.deb": secrets.token_bytes(SIZE) for _ in range(2)}
        server.requests, server.both, server.refuses = {}, threading.Barrier(2), False
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


def pin_files(mirror, archive):
    digests = {f"{archive}/pool/{name}": hashlib.sha256(data).hexdigest() for name, data in mirror.files.items()}
    return [
        instantiate(f'import <nix/fetchurl.nix> {{ url = "{url}"; sha256 = "{digests[url]}"; }}') for url in digests
    ]


def test_downloads_run_side_by_side_wait_as_told_resume_and_show_a_bar(mirror):
    pins = pin_files(mirror, "file:///nonexistent")
    ours, theirs = pty.openpty()
    environment = os.environ | {"TARE_MIRROR": mirror.url, "no_proxy": "127.0.0.1"}
    subprocess.run(["sh", FETCH, *pins], env=environment, stderr=theirs, check=True)
    assert b"] 0 of 2 files" in os.read(ours, 1 << 16)
    for pin, data in zip(pins, mirror.files.values(), strict=True):
        with open(call("nix-store", "--query", "--outputs", pin).stdout.strip(), "rb") as file:
            assert file.read() == data
    for (refused, _), (again, _), (_, first_byte) in mirror.requests.values():
        assert again - refused >= 2 and first_byte == SIZE // 2


def test_when_the_pins_own_archive_refuses_the_message_says_how_to_name_a_mirror(mirror, tmp_path):
    mirror.refuses = True
    environment = {"TARE_MIRROR": f"file://{tmp_path}", "no_proxy": "127.0.0.1"}
    said = call("sh", FETCH, *pin_files(mirror, mirror.url), env=environment, status=1).stderr
    assert "TARE_MIRROR=https://" in said and "403" in said
