"""Times the commands that measure, on a workload of the usual size and on one ten times that.

Usage: workloads [FOLDER]. That folder keeps the inputs and the results. The work itself is the same at both sizes,
and so are the rounds, so what grows is Tare's own handling of the files.
"""

import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from image_builder import busybox_layer, docker_archive, tar
from timing import time_command

# A project or an image has so many files, of so many bytes, in folders of a hundred.
FILES, FILE_BYTES = 2000, 10_000
WORK = "--command=awk 'BEGIN { for (i = 0; i < 1000000; i++) sum += i }'"
SERVER = ["--command=httpd -f -p 80 -h /app/0", "--port=80", "--http=/0"]
BENCHMARKS = ["sysbench-cpu", "sysbench-memory", "sysbench-fsync", "sysbench-fileio", "dbench", "fio", "bonnie++"]
BENCHMARKS += ["iperf3-send", "ping", "startup"]


def make_repository(project: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(content)
    commit = ["-c", "user.name=Tare", "-c", "user.email=tare@localhost", "commit", "--allow-empty", "--message=Work"]
    for arguments in (["init"], ["add", "."], commit, commit):
        subprocess.run(["git", *arguments], cwd=project, capture_output=True, check=True)


def write_inputs(folder: Path, factor: int) -> None:
    # Each trial has new bytes, so that the store has nothing of an earlier one.
    files = {f"{number // 100}/{number}": random.randbytes(FILE_BYTES) for number in range(FILES * factor)}
    make_repository(folder / "project", files)
    layer = tar({f"app/{name}": content for name, content in files.items()})
    (folder / "app.tar").write_bytes(docker_archive([busybox_layer(), layer], {"Env": ["PATH=/bin"]}))


def time_commands(folder: Path, factor: int) -> None:
    # A command would inherit this process's peak of memory.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_inputs, folder, factor).result()
    in_docker = [f"--image={folder}/app.tar", "--platforms=docker"]

    def measure(label: str, name: str, *arguments: str) -> None:
        time_command(label, *arguments, f"--out={folder / name}", folder=folder / "project")

    measure("run of a new image", "image", "run", *in_docker, WORK, "--rounds=2")
    measure("run of it again", "again", "run", *in_docker, WORK, "--rounds=2")
    measure("run of a folder", "mount", "run", "--mount=.", "--platforms=docker", WORK, "--rounds=2")
    measure("run of two revisions", "revisions", "run", "--revisions=HEAD~1,HEAD", WORK, "--rounds=2")
    measure("explain", "explain", "explain", *in_docker, WORK)
    measure("size --find rate", "size", "size", *in_docker, *SERVER, "--find=rate", "--target=p50<50ms")
    # A workload's files are private, so only a run of built-in benchmarks can be packed.
    benchmarks = f"--benchmarks={','.join(BENCHMARKS[:factor])}"
    measure(f"run of {factor} built-in", "built-in", "run", benchmarks, "--platforms=docker", "--rounds=2")
    measure("pack of that", "packed.tar", "pack", f"{folder}/built-in")


if __name__ == "__main__":
    for factor in (1, 10):
        print(f"With {FILES * factor:,} files of {FILES * factor * FILE_BYTES // 10**6} MB in all:", flush=True)
        with tempfile.TemporaryDirectory(dir="/var/tmp") as temporary:
            time_commands(Path(sys.argv[1] if sys.argv[1:] else temporary, str(factor)).resolve(), factor)
