"""An image whose command prints what an engine must have given it: its user, folder, variables and files."""

from harness import journal
from image_builder import TIME, busybox_layer, folder, hard_link, oci_archive, tar, zstd

LOWER = {
    "data": folder(mode=0o700, uid=1000, gid=1000),
    "data/key": {"data": b"key", "mode": 0o600, "uid": 1000, "gid": 50},
    "data/gone": b"",
    "run": folder(),
    "run/seed": b"seed",
    "start": b'#!/bin/sh\nexport READY=yes\nexec "$@"\n',
}
UPPER = {
    "data": LOWER["data"],
    "data/.wh.gone": b"",
    "data/same": LOWER["data/key"] | hard_link("data/key") | {"data": b""},
}
LOOK = (
    "id; pwd; echo $READY $HOME $SIZE; "
    "stat -c '%n %a %u:%g %Y %h' *; cat /run/seed; touch new /tmp/new; echo; echo written >/dev/stdout"
)
CONFIG = {"User": "app", "WorkingDir": "/data", "Env": ["SIZE=large"], "Entrypoint": ["/start"]}
SEEN = [
    "uid=1000(app) gid=1000(app) groups=50(staff)",
    "/data",
    "yes /home/app large",
    f"key 600 1000:50 {TIME} 2",
    f"same 600 1000:50 {TIME} 2",
    "seed",
    "written",
]


def write_image(path):
    layers = [busybox_layer(), tar(LOWER), tar(UPPER)]
    path.write_bytes(oci_archive(layers, CONFIG | {"Cmd": ["sh", "-ec", LOOK]}, [zstd]))
    return path


def outputs(out):
    """Return what the command printed on each platform, in the first round."""
    texts = {each["case"]: (out / each["raw"]).read_text() for each in journal(out, "sample") if each["round"] == 1}
    return {platform: text.partition("\ntare-stopwatch")[0].splitlines() for platform, text in texts.items()}
