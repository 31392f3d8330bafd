"""Which mirrors are tried, and in what order. Every mirror is a folder of a server on loopback."""

import functools
import hashlib
import http.server
import json
import secrets
import shutil
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from harness import CHECKOUT, FETCH, LAB, SYSTEM, call, instantiate, realise

MIRRORS = CHECKOUT / "nix/pkgs/mirrors.sh"
needs_apt = pytest.mark.skipif(not shutil.which("apt-get"), reason="needs apt")


@dataclass
class Site:
    folder: Path
    url: str = ""
    requests: list[str] = field(default_factory=list)

    def put(self, path: str, text: str) -> None:
        (file := self.folder / "served" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def environment(self, sources: list[str], public: list[str]) -> dict[str, str]:
        """Return that of a machine whose apt has these sources and no lists."""
        (self.folder / "lists").mkdir(exist_ok=True)
        (self.folder / "sources.list").write_text("".join(f"deb {self.url}/{source}\n" for source in sources))
        settings = f'Dir::Etc "{self.folder}"; Dir::State::Lists "{self.folder}/lists"; Dir::Cache "{self.folder}";\n'
        (self.folder / "settings").write_text(settings)
        mirrors = " ".join(f"{self.url}/{name}" for name in public)
        own = {"APT_CONFIG": f"{self.folder}/settings", "no_proxy": "127.0.0.1"}
        return own | {"TARE_MIRROR": "", "TARE_PUBLIC_MIRRORS": mirrors}

    def asked_for(self, name: str) -> list[str]:
        """Return the mirrors that were asked for the file, in order."""
        return list(dict.fromkeys(path.split("/")[1] for path in self.requests if name in path))


@pytest.fixture
def site(tmp_path: Path) -> Iterator[Site]:
    site = Site(tmp_path)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            site.requests.append(self.path)
            super().do_GET()

    handler = functools.partial(Handler, directory=tmp_path / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        yield site
        server.shutdown()


@needs_apt
def test_only_debians_own_sources_are_mirrors_and_they_come_before_the_public_ones(site: Site) -> None:
    labels = {
        "browser/dists/stable": "Browser",
        "vpn/debian/dists/bookworm": "A VPN",
        "ubuntu/dists/noble": "Ubuntu",
        "security/dists/bookworm-security": "Debian-Security",
        "campus/dists/bookworm": "Debian",
        "campus/dists/bookworm-updates": "Debian",
    }
    for place, label in labels.items():
        site.put(f"{place}/InRelease", f"Origin: {label}\nLabel: {label}\n")
    sources = [f"{place.replace('/dists/', ' ')} main" for place in [*labels, "gone/dists/stable"]]
    listed = call("sh", MIRRORS, env=site.environment(sources, ["public", "campus/"])).stdout
    assert listed.split() == [f"{site.url}/campus", f"{site.url}/public"]


@needs_apt
def test_a_source_that_apt_has_listed_is_not_asked_again(site: Site) -> None:
    environment = site.environment(["campus bookworm main"], [])
    (site.folder / f"lists/{site.url[7:]}_campus_dists_bookworm_InRelease").write_text("Label: Debian\n")
    assert call("sh", MIRRORS, env=environment).stdout.split() == [f"{site.url}/campus"]
    assert site.requests == []


def test_without_a_source_the_public_mirrors_are_listed_and_debians_archive_is_last(site: Site) -> None:
    listed = call("env", "-u", "TARE_PUBLIC_MIRRORS", "sh", MIRRORS, env=site.environment([], [])).stdout.split()
    assert len(listed) > 2 and listed[-1] == "http://archive.debian.org/debian"


def test_a_named_mirror_takes_the_place_of_all_others(site: Site) -> None:
    environment = site.environment([], ["public"]) | {"TARE_MIRROR": f"{site.url}/named/"}
    assert call("sh", MIRRORS, env=environment).stdout.split() == [f"{site.url}/named"]


def serve_package(site: Site, holder: str) -> dict[str, str]:
    """Give the mirror `damaged` a wrong copy of a new package, and `holder` the right one. Return its pin."""
    name, text = f"widget_{secrets.token_hex(4)}+b1_all.deb", secrets.token_hex()
    site.put(f"damaged/pool/{name}", "other bytes")
    site.put(f"{holder}/pool/{name}", text)
    digest = hashlib.sha256(text.encode()).hexdigest()
    return {"name": name, "sha256": digest, "url": f"{site.url}/snapshot/pool/{name}"}


def as_nix(value: object) -> str:
    return f"(builtins.fromJSON {json.dumps(json.dumps(value))})"


ORDER = ["lacking", "damaged", "archive", "snapshot"]


@pytest.mark.parametrize("holder", ["archive", "snapshot"])
def test_a_pin_comes_from_the_first_place_that_has_its_bytes(site: Site, holder: str) -> None:
    pin = instantiate(f"import <nix/fetchurl.nix> {as_nix(serve_package(site, holder))}")
    call("sh", FETCH, pin, env=site.environment([], ORDER[:-1]))
    assert Path(call("nix-store", "--query", "--outputs", pin).stdout.strip()).exists()
    assert site.asked_for("widget") == ORDER[: ORDER.index(holder) + 1]


def pin_for_nixos(site: Site, holder: str) -> str:
    pin = serve_package(site, holder)
    # The first executable is static, and must still be able to look a name up.
    mirrors = " ".join(f"{site.url}/{name}" for name in ORDER[:-1]).replace("127.0.0.1", "localhost")
    realise(f"{LAB}.pkgs.seed")
    arguments = f'{{ inherit ({LAB}.pkgs) system seed; mirrors = "{mirrors}"; }}'
    whole = as_nix(pin | {"file": f"pool/{pin['name']}"})
    return instantiate(f"import {CHECKOUT}/nix/pkgs/from-mirrors.nix {arguments} {whole}")


@pytest.mark.parametrize("holder", ["archive", "snapshot"])
def test_for_nixos_nix_itself_tries_the_mirrors(site: Site, holder: str) -> None:
    call("env", "-u", "http_proxy", "nix-store", "--realise", pin_for_nixos(site, holder))
    assert site.asked_for("widget") == ORDER[: ORDER.index(holder) + 1]


def test_a_named_mirror_supplies_the_pins_of_nixos_too(site: Site) -> None:
    pin = pin_for_nixos(site, "named")
    call("sh", FETCH, pin, env=site.environment([], []) | {"TARE_MIRROR": f"{site.url}/named"})
    assert Path(call("nix-store", "--query", "--outputs", pin).stdout.strip()).exists()
    assert site.asked_for("widget") == ["named"]


def test_the_nixos_half_has_pins_that_try_mirrors_and_the_same_store_paths() -> None:
    for_nixos = f'((import {CHECKOUT}/nix/lib).mkLab {{ system = "{SYSTEM}"; inputs = {{ }}; }})'
    look = 'lab: { pin = (lab.pkgs.lock.pin "dash").mirrors or ""; path = lab.hosts.rpi4.pkgs.shell.outPath; }'
    both = f"map ({look}) [ {LAB} {for_nixos} ]"
    plain, nixos = json.loads(call("nix-instantiate", "--eval", "--strict", "--json", "--expr", both).stdout)
    assert nixos["pin"].split() == (CHECKOUT / "nix/pkgs/public-mirrors.txt").read_text().split()
    assert nixos["path"] == plain["path"]
