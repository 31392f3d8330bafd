"""Reading the user's archives and folders, with the locked zstd."""

import gzip
import lzma
import os
import tarfile
import tracemalloc
from pathlib import PurePosixPath

import pytest

from image_builder import ARCH, docker_archive, hard_link, oci_archive, program, sha256, tar, zstd
from tare_cli.workload.image_archive import Archive, choose_image
from tare_cli.workload.layers import MOST_GIB, Allowance, Layers
from tare_model.errors import UsageError

LAYERS = [tar({"file": b"content" * 500}), tar({"other": b"more"})]
CONFIG = {"Cmd": ["go"]}
GOOD = docker_archive(LAYERS, CONFIG)


@pytest.fixture
def layers(tmp_path):
    (tmp_path / "kept/layers").mkdir(parents=True)
    return Layers(tmp_path / "kept/layers", Allowance())


@pytest.fixture
def copy(tmp_path, layers):
    def run(data):
        (tmp_path / "app.tar").write_bytes(data)
        archive = Archive(tmp_path / "app.tar", tmp_path / "archive", program("decompressor", "zstd"))
        return archive.copy_image(choose_image(archive.list_images(), ARCH), layers)

    return run


@pytest.mark.parametrize(
    "make",
    [
        lambda: GOOD,
        lambda: gzip.compress(GOOD),
        lambda: lzma.compress(GOOD),
        lambda: zstd(GOOD),
        lambda: oci_archive(LAYERS, CONFIG, [zstd]),
        lambda: oci_archive(LAYERS, CONFIG, [gzip.compress, zstd, bytes]),
        lambda: oci_archive(LAYERS, CONFIG, [gzip.compress], variants=["v3", None]),
    ],
)
def test_every_way_of_saving_an_image_gives_the_same_layers(copy, layers, make):
    image = copy(make())
    assert [(layers.folder / digest).read_bytes() for digest in image.layers] == LAYERS
    assert image.config == CONFIG


def declaring(size):
    member = tarfile.TarInfo("large")
    member.size = size
    return member.tobuf()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "damaged"),
        (b"words", "damaged, or no tar archive"),
        (GOOD[:5000], "damaged"),
        (gzip.compress(GOOD)[:-40], "damaged"),
        (GOOD.replace(b"contentcontent", b"contentCONTENT"), "the layer 0/layer.tar does not have its SHA-256"),
        (GOOD.replace(b'"go"', b'"no"'), "json does not have its SHA-256"),
        (GOOD.replace(b'"1/layer.tar"', b'"2/layer.tar"'), "it lacks 2/layer.tar"),
        (tar({"bin/sh": b""}), "no OCI or Docker archive"),
        (tar({"manifest.json": b"{"}), "its JSON does not describe an image"),
        (
            docker_archive(LAYERS, CONFIG, architecture="s390x"),
            f"it is for linux/s390x, and this machine is linux/{ARCH}",
        ),
        (docker_archive([tar({"../file": b""})], CONFIG), "leads outside"),
        (docker_archive([tar({"link": hard_link("absent")})], CONFIG), "a hard link to absent"),
        # Only the header is there, so the refusal cannot have waited for the contents.
        (docker_archive([declaring((MOST_GIB << 30) + 1)], CONFIG), f"more than {MOST_GIB} GiB"),
        (declaring((MOST_GIB << 30) + 1), f"more than {MOST_GIB} GiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_its_cause(copy, data, said):
    with pytest.raises(UsageError, match=said):
        copy(data)


@pytest.mark.parametrize(
    ("files", "config", "is_wrapper"),
    [
        ({"start": b'#!/bin/sh\nexec "$@"'}, {"Entrypoint": ["/start"]}, True),
        ({"start": b'#!/bin/sh\nexport A=1\n"$@"\n'}, {"Entrypoint": ["/start"]}, True),
        ({"start": b'#!/bin/sh\napp \\\n  "$@"\n'}, {"Entrypoint": ["/start"]}, False),
        ({"usr/bin/server": b""}, {"Entrypoint": ["tini", "--"], "Cmd": ["server", "-v"]}, True),
        ({"usr/bin/python": b"", "app.py": b""}, {"Entrypoint": ["python"], "Cmd": ["app.py"]}, False),
        ({"start": b'#!/bin/sh\nexec server "$@"'}, {"Entrypoint": ["/start"]}, False),
    ],
)
def test_an_entrypoint_that_runs_a_command_is_told_from_one_that_is_the_program(copy, files, config, is_wrapper):
    assert copy(docker_archive([tar(files)], config)).has_wrapper == is_wrapper


def test_memory_does_not_grow_with_an_image_or_a_folder(copy, layers, tmp_path):
    data = docker_archive([tar({"large": bytes(64 << 20)})], CONFIG)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/large").write_bytes(data)
    tracemalloc.start()
    copy(data)
    layers.add_copy(tmp_path / "data", PurePosixPath("/data"), for_root=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # The buffer for a JSON file is the largest.
    assert peak < 24 << 20


def test_a_folder_keeps_its_times_modes_and_links_and_has_the_same_digest_again(layers, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "key").touch(mode=0o600)
    (data / "same").hardlink_to(data / "key")
    os.utime(data / "key", (1, 1234.5))
    digest = layers.add_copy(data, PurePosixPath("/tmp/data"), for_root=True)
    assert (
        digest
        == sha256((layers.folder / digest).read_bytes())
        == layers.add_copy(data, PurePosixPath("/tmp/data"), True)
    )
    with tarfile.open(layers.folder / digest) as archive:
        key, same, parent = map(archive.getmember, ["tmp/data/key", "tmp/data/same", "tmp"])
    assert (key.mode, key.mtime, key.uid, same.linkname, parent.mode) == (0o600, 1234.5, 0, "tmp/data/key", 0o1777)


def test_a_folder_past_the_limit_is_refused_before_it_is_read(layers, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "sparse").touch()
    os.truncate(data / "sparse", (MOST_GIB << 30) + 1)
    with pytest.raises(UsageError, match=f"more than {MOST_GIB} GiB"):
        layers.add_copy(data, PurePosixPath("/data"), for_root=True)
    assert not list(layers.folder.iterdir())
