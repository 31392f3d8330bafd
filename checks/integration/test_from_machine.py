"""A command runs in the user's project with the user's own tools, and changes neither."""

import functools
import gzip
import json
import os
import shutil
import threading
import uuid
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from harness import CHECKOUT, call, journal, needs_root, slow, table
from image_builder import tar
from probe_image import outputs

pytestmark = needs_root
ONCE = ["--rounds=1", "--schedule=launches"]
# It prints what it finds, and then tries to change everything.
LOOK = """
greet; [ -e ~/.ssh ] || [ -e /etc/shadow ] || echo no keys; echo "${TOKEN:-no token}"; cat file
awk '$2 ~ /project$/ && $3 != "overlay" { print "bound" }' /proc/self/mounts
[ "$(du -k sparse | cut -f1)" -lt 1000 ] && stat -c %s sparse
touch "$HOME/.tool/new" 2>/dev/null || echo read-only
echo changed >file; touch new "$HOME/new"
"""
SEEN = ["hello", "no keys", "no token", "first", "bound", str(8 << 20), "read-only"]


class User:
    """One with a toolchain in their home folder, a secret, and a project."""

    def __init__(self, folder):
        self.home, self.project, self.out = folder / "home", folder / "home/my project", folder / "out"
        self.secret = uuid.uuid4().hex
        files = {
            ".tool/bin/greet": '#!/bin/sh\nexec cat "${0%/*}/../share/greeting"\n',
            ".tool/share/greeting": "hello\n",
            ".ssh/key": self.secret,
            "my project/file": "first\n",
        }
        for name, text in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(text)
        (self.home / ".tool/bin/greet").chmod(0o755)
        with (self.project / "sparse").open("w") as file:
            file.truncate(8 << 20)
        nix = Path(shutil.which("nix")).parent
        self.env = {"HOME": str(self.home), "PATH": f"{self.home}/.tool/bin:/usr/bin:/bin:{nix}", "TOKEN": self.secret}
        self.env |= {"XDG_STATE_HOME": str(folder / "state"), "XDG_CACHE_HOME": str(Path.home() / ".cache")}

    def tare(self, *arguments, status=0):
        return call(CHECKOUT / "tare", *arguments, cwd=self.project, env=self.env, status=status)

    def run(self, *options, status=0):
        return self.tare("run", *options, "--out", self.out, status=status)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


@pytest.mark.parametrize(
    "platforms", ["native,docker", pytest.param("native,podman,podman:rootless,nspawn", marks=slow)]
)
def test_it_has_the_tools_and_no_secret_and_every_launch_has_fresh_files(user, platforms):
    options = ["--from-machine", "--bind=.", "--command", LOOK, "--rounds=2", "--schedule=launches"]
    user.run(*options, f"--platforms={platforms},tcg")
    texts = [(user.out / each["raw"]).read_text() for each in journal(user.out, "sample")]
    assert [text.splitlines()[: len(SEEN)] for text in texts] == [SEEN] * 2 * len(platforms.split(","))
    assert "cannot mount this machine's programs" in table(user.out / "problems.csv")[0]["cause"]
    assert (user.project / "file").read_text() == "first\n" and not list(user.home.rglob("new"))
    assert call("grep", "-rls", user.secret, user.out, user.out.with_name("state"), status=None).stdout == ""


@slow
def test_a_change_in_a_bind_mount_gets_a_fresh_container_for_each_run(user):
    user.run("--from-machine", "--bind=.", "--command=greet && mkdir once", "--platforms=podman,gvisor", "--rounds=2")
    assert len(table(user.out / "samples.csv")) == 6 and not table(user.out / "problems.csv")


@slow
def test_revisions_are_set_up_and_prepared_with_the_tools(user):
    git = ["git", "-C", user.project, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    call(*git, "init")
    for text in ("old", "new"):
        (user.project / "file").write_text(f"{text}\n")
        call(*git, "add", "file")
        call(*git, "commit", "-m", text)
    steps = ["--setup=greet >built", "--prepare=greet >~/prepared", "--command=cat file built ~/prepared"]
    options = ["--revisions=HEAD~,HEAD", "--label=old", "--label=new", "--platforms=podman", *ONCE]
    user.run("--from-machine", "--bind=.", *steps, *options)
    assert outputs(user.out) == {f"podman/{text}": [text, "hello", "hello"] for text in ("old", "new")}


@slow
def test_a_changed_toolchain_is_not_resumed_and_like_names_it(user):
    user.run("--from-machine", "--command=greet", "--platforms=native", *ONCE)
    user.tare("resume", user.out)
    os.utime(user.home / ".tool/bin/greet", (1, 1))
    assert "programs of --from-machine have changed" in user.tare("resume", user.out, status=1).stderr
    again = user.tare("run", "--like", user.out, "--out", user.out.with_name("again"))
    assert "programs (digest)" in again.stderr and outputs(user.out.with_name("again")) == {"native": ["hello"]}


@slow
@pytest.mark.skipif(not Path("/usr/bin/npm").exists(), reason="needs npm")
def test_npm_installs_from_the_users_cache(user):
    """The lock file names no address, so npm must look the package up in its cache."""
    package = tar({"package/package.json": b'{"name": "dep", "version": "1.0.0"}'})
    (served := user.out.with_name("served")).mkdir()
    (served / "dep.tgz").write_bytes(gzip.compress(package))
    handler = functools.partial(SimpleHTTPRequestHandler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/"
        version = {"name": "dep", "version": "1.0.0", "dist": {"tarball": f"{address}dep.tgz"}}
        (served / "dep").write_text(json.dumps({"name": "dep", "versions": {"1.0.0": version}}))
        (user.home / ".npmrc").write_text(f"registry={address}\naudit=false\nupdate-notifier=false\n")
        (user.project / "package.json").write_text('{"dependencies": {"dep": "1.0.0"}}')
        script = "npm install --omit-lockfile-registry-resolved && npm ci && rm -r node_modules"
        call("env", "-i", f"HOME={user.home}", "PATH=/usr/bin:/bin", "sh", "-c", script, cwd=user.project)
        server.shutdown()
    user.run("--from-machine", "--bind=.", "--command=npm ci --silent; ls node_modules", "--platforms=native", *ONCE)
    assert outputs(user.out) == {"native": ["dep"]}


@slow
def test_a_missing_library_is_named(user):
    (user.project / "cat").write_bytes(Path("/bin/cat").read_bytes().replace(b"libc.so.6", b"libq.so.6"))
    (user.project / "cat").chmod(0o755)
    done = user.run("--bind=.", "--command=./cat file", "--platforms=native", *ONCE, status=1)
    assert "the library libq.so.6 was not found" in done.stderr


@slow
def test_a_guest_has_the_bind_mount_too(user):
    command = "--command=grep -c ' /.*my.040project ' /proc/self/mounts; cat file"
    user.run("--bind=.", command, "--platforms=tcg,tcg+podman", "--guest-memory=1024", *ONCE)
    assert outputs(user.out) == {name: ["1", "first"] for name in ("native", "tcg", "tcg+podman")}
