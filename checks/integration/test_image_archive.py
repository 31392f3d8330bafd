import gzip
import hashlib
import io
import json
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tare_cli.workload.image_archive import unpack
from tare_model.errors import UsageError


def tar(*members):
    """Each is a name with bytes for a file, None for a folder, or a kind of link and its target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for name, content in members:
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                member.type, member.linkname = content
            elif content is None:
                member.type = tarfile.DIRTYPE
            else:
                member.size = len(content)
            archive.addfile(member, io.BytesIO(content) if isinstance(content, bytes) else None)
    return data.getvalue()


def digest(data):
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def image(*layers, arch="amd64", oci=False):
    settings = {"os": "linux", "architecture": arch, "config": {"Cmd": ["go"]}}
    config = json.dumps(settings | {"rootfs": {"diff_ids": list(map(digest, layers))}}).encode()
    if not oci:
        names = [f"{number}/layer.tar" for number in range(len(layers))]
        listing = json.dumps([{"Config": f"{digest(config)[7:]}.json", "Layers": names}]).encode()
        return tar(("manifest.json", listing), (f"{digest(config)[7:]}.json", config), *zip(names, layers, strict=True))
    packed = list(map(gzip.compress, layers))
    manifest = json.dumps({"config": {"digest": digest(config)}, "layers": [{"digest": digest(one)} for one in packed]})
    blobs = [(f"blobs/sha256/{digest(one)[7:]}", one) for one in (config, manifest.encode(), *packed)]
    return tar(("index.json", json.dumps({"manifests": [{"digest": digest(manifest.encode())}]}).encode()), *blobs)


def unpacked(folder, data):
    (folder / "app.tar").write_bytes(data)
    assert unpack(folder / "app.tar", "amd64", folder / "root").command == ["go"]
    files = (path for path in (folder / "root").rglob("*") if path.is_file() and not path.is_symlink())
    return {str(path.relative_to(folder / "root")): path.read_bytes() for path in files}


@pytest.mark.parametrize("oci", [False, True])
@pytest.mark.parametrize("saved", [bytes, gzip.compress])
def test_later_layers_replace_and_hide_earlier_ones(tmp_path, oci, saved):
    lower = tar(("a/gone", b"1"), ("a/kept", b"2"), ("b/c/old", b"3"), ("file", b"4"), ("lib", (tarfile.SYMTYPE, "/a")))
    upper = tar(
        ("a/.wh.gone", b""),
        ("b/c/new", b"5"),
        ("b/.wh..wh..opq", b""),
        ("file", None),
        ("./file/in", b"6"),
        ("lib/same", (tarfile.LNKTYPE, "a/kept")),
    )
    found = unpacked(tmp_path, saved(image(lower, upper, oci=oci)))
    assert found == {"a/kept": b"2", "a/same": b"2", "b/c/new": b"5", "file/in": b"6"}


WORDS = st.lists(
    st.sampled_from(["a", "b", "..", ".", "outside", ".wh.outside", ".wh..", ".wh...", ".wh..wh..opq"]),
    min_size=1,
    max_size=3,
)


@given(st.data())
def test_unpacking_never_writes_outside_its_folder(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("image")
    (folder / "outside").write_bytes(b"mine")
    names = st.builds(lambda start, words: start + "/".join(words), st.sampled_from(["", "", "/", f"{folder}/"]), WORDS)
    links = st.tuples(st.sampled_from([tarfile.SYMTYPE, tarfile.LNKTYPE]), names | st.just(str(folder)))
    members = data.draw(
        st.lists(st.tuples(st.sampled_from(["a", "b"]) | names, st.just(b"x") | st.none() | links), max_size=6)
    )
    try:
        assert b"mine" not in unpacked(folder, image(tar(*members))).values()
    except UsageError as error:
        assert "damaged" in str(error)
    assert sorted(path.name for path in folder.iterdir()) == ["app.tar", "outside", "root"]
    assert (folder / "outside").read_bytes() == b"mine"


@pytest.mark.parametrize("target", ["..", "../..", "FOLDER"])
def test_a_link_out_of_the_image_leads_back_into_it(tmp_path, target):
    link = ("up", (tarfile.SYMTYPE, target.replace("FOLDER", str(tmp_path))))
    assert list(unpacked(tmp_path, image(tar(link), tar(("up/file", b"x")))).values()) == [b"x"]
    assert not (tmp_path / "file").exists()


GOOD = image(tar(("file", b"content" * 500)))


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "damaged, or no tar archive"),
        (b"words", "damaged, or no tar archive"),
        (GOOD[:5000], "damaged"),
        (gzip.compress(GOOD)[:-40], "damaged"),
        (GOOD.replace(b"contentcontent", b"contentCONTENT"), "the layer 0/layer.tar does not have its SHA-256"),
        (GOOD.replace(b'"go"', b'"no"'), "json does not have its SHA-256"),
        (tar(("bin/sh", b"")), "no OCI or Docker archive"),
        (tar(("manifest.json", b"{")), "damaged"),
        (image(tar(), arch="arm64"), "it is for linux/arm64, and this machine is linux/amd64"),
        (image(b"\x28\xb5\x2f\xfd"), "zstd"),
        (image(tar(("../file", b""))), "leads outside"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_refused_with_its_cause(tmp_path, data, said):
    with pytest.raises(UsageError, match=said):
        unpacked(tmp_path, data)
