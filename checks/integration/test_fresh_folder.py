"""The folder that Bonnie++ and dbench work in, on real filesystems that only the test can see."""

import pytest

from harness import call, journal, needs_root, slow, tare

pytestmark = needs_root

# Eight block groups of 256 inodes. Six are used, and the first is the root's.
ON_USED_DISK = """
mke2fs -q -t ext4 -O ^has_journal,^flex_bg -b 1024 -I 256 -N 2048 disk 64M && mkdir mounted
mount -o loop disk mounted && cd mounted
mkdir used-{1..6} && touch used-{1..6}/{1..250} && rm -r used-* && sync -f .
sleep 62
"$@" && touch fresh/{100..199} && stat -c %i fresh/1??
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    tare("run", "--benchmarks=bonnie++", "--platforms=native", "--scale=smoke", "--rounds=1", "--out", out)
    [words] = journal(out, "run")[0]["manifest"]["benchmarks"]["bonnie++"]["slices"]["prepare"]
    return words


def run_privately(script, command, folder):
    return call("unshare", "--mount", "bash", "-ec", script, "bash", *command, cwd=folder).stdout


@slow
def test_on_ext4_it_is_not_among_inodes_that_were_deleted_a_minute_ago(tmp_path, command):
    inodes = [int(line) for line in run_privately(ON_USED_DISK, command, tmp_path).splitlines() if line.isdigit()]
    assert inodes == list(range(inodes[0], inodes[0] + 100))


def test_on_another_filesystem_it_is_an_ordinary_folder(tmp_path, command):
    script = 'mkdir mounted && mount -t tmpfs none mounted && cd mounted && "$@" && find .'
    assert run_privately(script, command, tmp_path) == ".\n./fresh\n"
