"""Public reports of a program that was slow in a container, each with a small workload of ours that has its cause."""

from dataclasses import dataclass, field

from image_builder import folder

SMALL_FILES = {"srv": folder(), "srv/app": folder()} | {f"srv/app/f{number}": b"x" * 8192 for number in range(600)}
# The cost of a filter or of a new file is a fraction of the time, which a busy machine's queue for the CPU would hide.
BY_CPU_TIME = ["--metric", r"sys=([\d.]+)", "--better=lower", "--unit=s", "--rounds=8"]


@dataclass(frozen=True)
class Report:
    # The repository and the number of an issue or pull request on GitHub.
    source: str
    cause: str
    command: str = ""
    platform: str = "docker"
    # The image has these beside BusyBox. With None, the root is Tare's own Debian.
    files: dict | None = field(default_factory=dict)
    # The command starts in a mounted folder with these.
    project: dict = field(default_factory=dict)
    options: list = field(default_factory=list)


# It asks only a name server of its own, which never answers.
LOOK_UP = """
grep -s nameserver /etc/resolv.conf | grep -qv 127.0.0.53 && exit
RES_OPTIONS='timeout:1 attempts:1' perl -MIO::Socket -e '
  $silent = IO::Socket::INET->new(Proto => "udp", LocalAddr => "127.0.0.53:53"); gethostbyname "db.test"; exit'
"""
STORE_OBJECTS = """
place=/dev/shm; [ "$(df -Pm /dev/shm | awk 'NR == 2 { print $4 }')" -ge 200 ] || place=/tmp
dd if=/dev/zero of=$place/objects bs=4k count=500 oflag=dsync status=none; rm $place/objects
"""
SHARE_ARRAYS = """
place=/dev/shm; [ "$(df -Pm /dev/shm | awk 'NR == 2 { print $4 }')" -ge 200 ] || place=/tmp
mkdir $place/arrays; head -c 16m /dev/zero | split -b 8k -a 3 - $place/arrays/; rm -r $place/arrays
"""
ARCHIVES = {"build": folder()} | {f"build/lib{number}.a": b"x" * 20_000_000 for number in range(4)}
MODULES = {f"node_modules/m{number % 40}/f{number}.js": b"x" * 4096 for number in range(800)}

REPORTS = {
    "closing every descriptor": Report(
        "moby/moby#9876", "nofile", 'n=$(ulimit -n); for ((i=300; i<n; i++)); do eval "exec $i>&-"; done'
    ),
    "a walk of the descriptors in each child": Report(
        "Snaipe/Criterion#248",
        "nofile",
        "for test in 1 2; do (for n in $(seq 3 $(ulimit -n)); do [ -t $n ]; done; true); done",
    ),
    "probing every descriptor": Report(
        "facebook/watchman#1130",
        "nofile",
        "for n in $(seq $(awk '/open files/ { print $4 }' /proc/self/limits)); do [ -e /proc/self/fd/$n ]; done; true",
    ),
    "a recursive chown": Report("docker/for-linux#388", "copy-up", "chown -R 1000:1000 /srv/app", files=SMALL_FILES),
    "a chown of the workspace": Report(
        "ika-rwth-aachen/docker-ros#27", "copy-up", "chown -R 1000 .", platform="podman", project=MODULES
    ),
    "new permissions at each start": Report(
        "FreshRSS/FreshRSS#7764", "copy-up", "chgrp -R 50 /srv; chmod -R g+rw /srv", files=SMALL_FILES
    ),
    "moving a folder of the image": Report(
        "docker/for-linux#379", "storage", "mv /srv/app /srv/old", files=SMALL_FILES
    ),
    "moving a project's modules": Report(
        "nodejs/docker-node#1036", "storage", "mv node_modules saved", project=MODULES, files=None
    ),
    "many lines of output": Report("moby/moby#19209", "log", "cat /answers", files={"answers": b"1\n" * 1_500_000}),
    "an archive on the standard output": Report(
        "linuxkit/linuxkit#1478", "log", "tar -c -C /srv app", files={"srv/app/text": b"ab\n" * 1_200_000}
    ),
    "a store that falls back to the disk": Report("ray-project/ray#3149", "shm", STORE_OBJECTS, files=None),
    "many small system calls": Report(
        "moby/moby#41389",
        "seccomp",
        "TIMEFORMAT=sys=%S; time dd if=/dev/zero of=/dev/null bs=1 count=500000",
        options=BY_CPU_TIME,
    ),
    "a name server that does not answer": Report(
        "moby/moby#20335", "dns", LOOK_UP, "docker:options=--dns=127.0.0.53", files=None, options=["--from-machine"]
    ),
    # This is the smallest folder of the report. With far fewer files, starting the shell in gVisor costs as much.
    "listing a large folder in gVisor": Report(
        "google/gvisor#6578", "files", "set -- /srv/app/*", "gvisor", {f"srv/app/f{n}": b"x" for n in range(10000)}
    ),
    "system calls in gVisor": Report(
        "google/gvisor#2354", "kernel", "dd if=/dev/zero of=/dev/null bs=1 count=3000", platform="gvisor"
    ),
    # The report blames slirp4netns. Debian 12's pasta is slower still, so only the host's network can show that cost.
    "sending data without root": Report(
        "podman-container-tools/podman#17865",
        "network",
        platform="podman:rootless",
        options=["--benchmarks=iperf3-send"],
    ),
    "printing to a terminal": Report(
        "ansys/pyfluent#1798", "tty", "awk 'BEGIN { for (i = 0; i < 30000; i++) print i }'", "docker:tty=on"
    ),
    "a client on localhost": Report(
        "moby/moby#11911", "proxy", platform="docker:network=published:proxy=on", options=["--benchmarks=tcp-latency"]
    ),
    "a table with room for every descriptor": Report(
        "kontainapp/km#274", "nofile", "dd if=/dev/zero of=/dev/null count=1 bs=$((8192 * $(ulimit -n)))", files=None
    ),
    "adding to large files of the image": Report(
        "JanitorTechnology/janitor#282",
        "copy-up",
        "for each in /build/*.a; do echo member >> $each; done",
        "podman:rootless",
        ARCHIVES,
    ),
    "a stream through Podman's log": Report(
        "podman-container-tools/podman#13779", "log", "head -c 3000000 /dev/urandom | base64 -w 20", "podman", None
    ),
    "shared arrays that fall back to the disk": Report(
        "civisanalytics/datascience-python#37", "shm", SHARE_ARRAYS, "podman", None
    ),
}
