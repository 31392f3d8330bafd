"""Known answers for a user's command. Each timed run must find what a fresh container finds."""

import shlex
import statistics

import pytest

from harness import call, journal, needs_root, slow, table, tare
from image_builder import busybox_layer, docker_archive, folder, tar
from own_docker import beside_own_docker

pytestmark = needs_root
BOTH = ("native", "docker")
FILES = {"root": folder(), "srv": folder(), "srv/data": b"old\n", "tmp/seed": b"", "srv/app": folder()}
METRIC = ["--metric", r"found (\d+)", "--better=lower"]
# A first run prints 100. Any later one in the same container prints 1, since its test then succeeds.
TEST_AND_CHANGE = {
    "a cache in /tmp": ("[ -e /tmp/cache ]", "touch /tmp/cache"),
    "a cache in HOME": ("[ -e ~/.cache ]", "mkdir -p ~/.cache"),
    "a change that only Docker sees": ("[ -e /srv/cache ]", "[ ! -e /.dockerenv ] || touch /srv/cache"),
    "a child that stays": ("pidof tail", "tail -f /dev/null >/dev/null 2>&1 & sleep 0.05"),
    "a file in /dev/shm": ("[ -e /dev/shm/cache ]", "touch /dev/shm/cache"),
    "a deleted file": ("[ ! -e /srv/data ]", "rm -f /srv/data"),
    "a deleted temporary file": ("[ ! -e /tmp/seed ]", "rm -f /tmp/seed"),
    "an edit that keeps size and time": ("grep new /srv/data", "echo new >/srv/data; touch -r /bin/busybox /srv/data"),
    "a changed mode": ("[ ! -x /srv/data ]", "chmod -x /srv/data"),
    "a lock that each second run takes away": ("[ -e /tmp/lock ]", "rm /tmp/lock 2>/dev/null || touch /tmp/lock"),
}
IN_CI = ["a cache in HOME", "a change that only Docker sees", "a child that stays", "a deleted temporary file"]


def write_image(path, files=FILES):
    path.write_bytes(docker_archive([busybox_layer(), tar(files)], {"Env": ["PATH=/bin"]}))
    return path


@pytest.fixture
def measure(tmp_path):
    def run(command, *options, files=FILES, platforms="docker", rounds=2, status=0):
        image, out = write_image(tmp_path / "image.tar", files), tmp_path / "out"
        choice = [f"--platforms={platforms}", f"--rounds={rounds}", *options]
        tare("run", "--image", image, "--command", command, *choice, "--out", out, status=status)
        return out

    return run


def values(out, platform):
    return [float(row["value"]) for row in table(out / "samples.csv") if row["platform"] == platform]


def is_sliced(out):
    return all(sample.get("slices", 0) > 1 for sample in journal(out, "sample"))


@pytest.mark.parametrize(
    "name", [name if name in IN_CI else pytest.param(name, marks=slow) for name in TEST_AND_CHANGE]
)
def test_no_run_finds_what_an_earlier_one_left(measure, name):
    test, change = TEST_AND_CHANGE[name]
    out = measure(f"if {test}; then echo found 1; else echo found 100; fi; {change}", *METRIC)
    assert [values(out, platform) for platform in BOTH] == [[100, 100]] * 2


def test_a_log_that_grows_and_slows_each_later_run(measure):
    out = measure("echo >>/tmp/log; usleep $(( $(wc -l </tmp/log) * 50000 ))")
    assert all(0.05 <= min(values(out, platform)) < 0.1 for platform in BOTH)


@slow
def test_shared_memory_of_an_earlier_run_is_not_found(tmp_path):
    command = "echo found $(wc -l </proc/sysvipc/shm); ipcmk --shmem 4096"
    tare("run", "--command", command, *METRIC, "--platforms=docker", "--rounds=2", "--out", tmp_path)
    assert [values(tmp_path, platform) for platform in BOTH] == [[1, 1]] * 2


@slow
def test_a_command_that_cannot_run_twice_in_one_root(measure):
    out = measure("mkdir /srv/once && echo found 7", *METRIC)
    assert [values(out, platform) for platform in BOTH] == [[7, 7]] * 2


@pytest.mark.parametrize("platforms", ["docker,podman,nspawn", pytest.param("bubblewrap,lxc", marks=slow)])
def test_a_command_that_leaves_only_its_scratch_files_is_sliced_and_finds_their_folder_empty(tmp_path, platforms):
    command = "mkdir new && file=$(mktemp) && rm $file && echo found 7"
    tare("run", "--command", command, *METRIC, f"--platforms={platforms}", "--rounds=1", "--out", tmp_path)
    assert is_sliced(tmp_path) and not journal(tmp_path, "failure")
    assert all(values(tmp_path, platform) == [7] for platform in ["native", *platforms.split(",")])


def test_warm_gives_the_steady_state_and_a_stall_in_it_counts_in_full(measure):
    stalls = "[ -e /.dockerenv ] && (($(wc -l </tmp/runs) % 10 == 0))"
    steady = f"echo >>/tmp/runs; if {stalls}; then echo found 11; else echo found 1; fi"
    out = measure(f"if [ -e /tmp/runs ]; then {steady}; else : >/tmp/runs; echo found 100; fi", *METRIC, "--warm")
    assert [values(out, platform) for platform in BOTH] == [[1, 1], [2, 2]]


@slow
@pytest.mark.parametrize("schedule", ["slices", "launches"])
def test_warm_keeps_a_daemon_that_the_first_run_started(measure, schedule):
    command = "if pidof tail; then echo found 1; else tail -f /dev/null >/dev/null 2>&1 & sleep 0.1; echo found 100; fi"
    out = measure(command, *METRIC, "--warm", f"--schedule={schedule}")
    assert [values(out, platform) for platform in BOTH] == [[1, 1]] * 2


@slow
def test_children_that_work_side_by_side_and_are_waited_for(measure):
    out = measure("for child in 1 2 3 4; do sleep 0.2 & done; wait")
    assert is_sliced(out) and all(0.2 <= min(values(out, platform)) < 0.3 for platform in BOTH)


@slow
def test_a_slow_start_on_one_platform(measure):
    out = measure("[ ! -e /.dockerenv ] || sleep 0.4; sleep 0.4")
    assert 0.4 <= min(values(out, "native")) < 0.5 and 0.8 <= min(values(out, "docker")) < 0.9


def test_a_command_that_always_fails_has_no_figure_and_is_soon_given_up(measure):
    out = measure("echo no luck; exit 3", rounds=10, status=1)
    assert not journal(out, "sample") and len(journal(out, "launch")) == 4
    assert all("status 3: no luck" in failure["cause"] for failure in journal(out, "failure"))


@slow
def test_state_that_no_file_shows_is_found_by_the_audit(measure):
    """Process numbers grow from run to run, as caches in the kernel do. A fresh container's are always small."""
    out = measure("for child in $(seq 100); do /bin/true; done; echo found $$", *METRIC, rounds=6)
    assert len(values(out, "docker")) == 6 and max(values(out, "docker")) < 200


@slow
def test_gvisors_kernel_is_fresh_for_each_run_even_where_the_rounds_are_too_few_for_the_audit(measure):
    out = measure("for child in $(seq 200); do /bin/true; done; echo found $$", *METRIC, platforms="gvisor", rounds=1)
    assert values(out, "gvisor")[0] < 150 and not is_sliced(out)
    assert "A first run fills the caches of the kernel of gvisor" in (out / "report.html").read_text()


@slow
def test_a_command_that_only_reads_finds_an_overlays_caches_cold(measure):
    files = FILES | {f"srv/app/{number}": b"" for number in range(20000)}
    out = measure("find /srv/app -size +1k", files=files, rounds=3)
    assert len(values(out, "docker")) == 3 and journal(out, "plan")[-1]["pacing"]["turns"] == 0


@slow
def test_copying_up_an_images_files_costs_what_a_stopwatch_around_docker_run_shows(measure, tmp_path, scratch):
    files = FILES | {f"srv/app/{number}": b"x" * 8192 for number in range(3000)}
    command = "chown -R 1000:1000 /srv/app"
    out = measure(command, files=files, rounds=5)

    # Without --rm, the stopwatch holds only the start and the command. An empty command then shows the start.
    write_image(scratch / "image.tar", files)
    timed = 'before=$(date +%s%N); docker run --network=none app:1 sh -c "$line"; echo $(($(date +%s%N) - before))'
    lines = shlex.join([":", command] * 5)
    script = f"docker load <{scratch}/image.tar >&2; for line in {lines}; do {timed}; done"
    manifest = journal(out, "run")[0]["manifest"]
    seconds = [int(line) / 1e9 for line in call(*beside_own_docker(manifest, scratch, script)).stdout.split()]
    truth = statistics.median(seconds[1::2]) - statistics.median(seconds[::2])
    # A disk's speed wanders, but without the copying the figure is twenty times too small.
    assert truth / 2 < statistics.median(values(out, "docker")) < truth * 2


@pytest.mark.parametrize("folder", [pytest.param("/srv", marks=slow), "/scratch/work"])
def test_on_ext4_a_rounds_files_do_not_get_the_inodes_that_the_last_round_freed(measure, scratch, folder):
    if call("stat", "--file-system", "--format=%T", scratch).stdout.strip() != "ext2/ext3":
        pytest.skip("the scratch folder is not on ext4")
    command = f"cd {folder} && touch $(seq 20) && stat -c 'found %i' 20"
    out = measure(command, *METRIC, f"--scratch={scratch}", platforms="docker,podman", rounds=4)
    assert not is_sliced(out)
    for platform in (*BOTH, "podman"):
        # The first root is made before there is anything to avoid.
        inodes = values(out, platform)[1:]
        assert max(inodes) - min(inodes) > 1000, platform
