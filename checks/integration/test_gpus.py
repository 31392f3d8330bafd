"""`gpus=all` in the real engines, on a machine with a mock GPU. test_gpu_guests.py has the guests."""

import json

import pytest

from harness import CHECKOUT, HOST, LAB, call, facts_of, journal, needs_root, realise, slow, table, tare
from tare_runner.machine.gpus import find_gpus

pytestmark = needs_root
SHORT = ["--scale=smoke", "--rounds=1"]
DEVICES = "/dev/dri/renderD128 /dev/nvidia-uvm /dev/nvidia0 /dev/nvidiactl"
HERE = CHECKOUT / "checks/integration"


@pytest.fixture(scope="module")
def with_mock():
    """The start of a command line that runs the rest beside the mock."""
    pkgs = f"{LAB}.hosts.{HOST}.pkgs"
    runtime = f'{pkgs}.tools "libc" {{ packages = [ "libc6" ]; libraries = [ "libc.so.6" "libm.so.6" ]; }}'
    given = f'{{ sources = [ {HERE}/mock-cuda.c ]; flags = [ "-shared" "-fPIC" ]; runtime = {runtime}; }}'
    library = realise(f'{pkgs}.compile "mock-cuda" {given}').stdout.strip() + "/bin/mock-cuda"
    return ["unshare", "--mount", "sh", HERE / "mock-gpu.sh", library]


def list_problems(folder):
    return {(row["platform"], row["benchmark"]): row["cause"] for row in table(folder / "problems.csv")}


def test_the_engines_get_what_native_has_and_a_mock_gets_no_verdict(with_mock, tmp_path):
    given = ["docker:gpus=all", "podman:gpus=all", "podman:rootless:gpus=all"]
    options = ["--benchmarks=gpu-launch,gpu-transfer,gpu-compute", f"--platforms={','.join(given)},nspawn"]
    said = call(*with_mock, CHECKOUT / "tare", "run", *SHORT, *options, "--out", tmp_path).stdout
    facts = facts_of(tmp_path)
    assert {name: facts[name]["gpu_devices"] for name in facts} == dict.fromkeys(["native", *given], DEVICES)
    assert set(list_problems(tmp_path).values()) == {"it uses a GPU, and this platform is given none"}

    rows = [row for row in table(tmp_path / "summary.csv") if row["platform"] in given]
    assert [(row["n"], row["verdict"]) for row in rows] == [("1", "emulated")] * 12
    assert {sample["details"]["gpu"] for sample in journal(tmp_path, "sample")} == {"Mock, and no GPU"}
    assert "not hardware performance" in " ".join(said.split())
    assert "Mock, and no GPU" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("test", ["launch", "compute"])
def test_a_launch_that_was_lost_fails_the_proof(with_mock, test):
    program = realise(f"{LAB}.hosts.{HOST}.benchmarks.gpu-launch.tools").stdout.strip() + "/bin/gpu"
    command = [*with_mock, program, test, "10", CHECKOUT / "benchmarks/gpu/kernels.ptx"]
    assert json.loads(call(*command).stdout)["correct"]
    assert not json.loads(call(*command, env={"MOCK_CUDA_LOSES": "1"}, status=1).stdout)["correct"]


@slow
def test_a_users_command_finds_the_driver_only_where_it_is_given(with_mock, tmp_path):
    command = "--command=: <>/dev/nvidiactl && LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=libcuda.so.1 /bin/true | grep cuda"
    options = [command, "--platforms=docker:gpus=all,podman:gpus=all,podman", "--rounds=1", "--out", tmp_path]
    call(*with_mock, CHECKOUT / "tare", "run", *options, status=1)
    assert {each["case"] for each in journal(tmp_path, "sample")} == {"native", "docker:gpus=all", "podman:gpus=all"}
    assert facts_of(tmp_path)["podman"]["gpu_devices"] == "none"


@slow
def test_glmark2_draws_through_egl_and_software_never_passes_for_a_gpu(with_mock, tmp_path):
    options = ["--benchmarks=glmark2,glmark2-offscreen", "--platforms=podman:gpus=all,podman", "--out", tmp_path]
    call(*with_mock, CHECKOUT / "tare", "run", *SHORT, *options, status=1)
    problems = list_problems(tmp_path)
    assert journal(tmp_path, "sample") == [] and "is given none" in problems["podman", "glmark2"]
    failures = journal(tmp_path, "failure")
    assert len(failures) == 4
    for failure in failures:
        assert "no driver could draw on the GPU, and llvmpipe" in failure["cause"]
        assert "Validation: Success" in (tmp_path / failure["raw"]).read_text()


@pytest.mark.skipif(bool(find_gpus().devices or find_gpus().passable), reason="needs a machine with no GPU")
def test_a_machine_with_no_gpu_says_so_before_it_fetches_anything():
    options = ["--benchmarks=gpu-launch,sysbench-cpu", "--platforms=podman,docker:gpus=all,tcg:gpus=all", "--dry-run"]
    done = tare("run", *options)
    said = " ".join((done.stdout + done.stderr).split())
    assert all(cause in said for cause in ("no NVIDIA GPU", "no GPU with a loaded driver", "no GPU is bound to vfio"))
