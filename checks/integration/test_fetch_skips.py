"""Which failures to fetch the harness may turn into a skip. The mirror is a server of the test's own."""

import hashlib
import http.server
import shutil
import threading

import pytest

from harness import fetch, instantiate, locked_files

pytestmark = pytest.mark.skipif(not (shutil.which("apt-get") or shutil.which("curl")), reason="needs apt or curl")


class Mirror(http.server.BaseHTTPRequestHandler):
    """It answers with the status that the first folder of the path names."""

    def do_GET(self):
        self.send_error(int(self.path.split("/")[1]))


@pytest.fixture
def mirror():
    with http.server.HTTPServer(("127.0.0.1", 0), Mirror) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("era", "status", "outcome"),
    [("debian-13", 404, pytest.skip.Exception), ("debian-13", 403, AssertionError), ("debian-12", 404, AssertionError)],
)
def test_only_a_file_of_debian_13_that_the_mirror_has_dropped_is_a_skip(mirror, tmp_path, era, status, outcome):
    name = min(name for name in locked_files(era) if name.startswith("busybox-static_"))
    digest = hashlib.sha256(b"a file that nobody has").hexdigest()
    pin = instantiate(f'import <nix/fetchurl.nix> {{ url = "file:///nonexistent/pool/{name}"; sha256 = "{digest}"; }}')
    (tmp_path / "apt.conf").write_text('Acquire::http::Proxy::127.0.0.1 "DIRECT";\n')
    with pytest.raises((pytest.skip.Exception, AssertionError), match="busybox-static") as raised:
        fetch(pin, env={"TARE_MIRROR": f"{mirror}/{status}", "APT_CONFIG": str(tmp_path / "apt.conf")})
    assert raised.type is outcome
