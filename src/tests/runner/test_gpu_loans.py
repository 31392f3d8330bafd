"""Who gets the machine's GPUs. checks/integration/test_gpus.py has the real engines."""

from dataclasses import replace

import pytest

from fake_machine import MACHINE, make_request
from tare_model.benchmark import Benchmark
from tare_model.case import Case
from tare_model.engine import Engine, Kind
from tare_model.entries import Sample
from tare_model.gpus import Gpus, GpuTools, GpuUse
from tare_model.manifest import Manifest
from tare_model.obstacles import benchmark_obstacle, case_obstacle, pair_obstacle
from tare_model.other_machines import Baseline
from tare_model.parameter import Effect, Parameter
from tare_model.platform import NamedPlatform, Platform
from tare_model.workload import WorkloadImages
from tare_runner.machine.capabilities import find_nesting_problem
from tare_runner.machine.gpus import find_gpus
from tare_runner.sandbox.gpus import GpuLoan

PARAMETERS = {"gpus": Parameter(description="Its GPUs", values={"none": Effect(), "all": Effect()})}
OPTIONS = {"run": ["run", "$devices"], "device": "-d$path", "read_only_volume": "-v$source:$target"}
ENGINES = {
    "box": Engine(kind=Kind.CONTAINER, name="box", parameters=PARAMETERS, **OPTIONS),
    "root": Engine(kind=Kind.CONTAINER, name="root", **OPTIONS),
    "guest": Engine(kind=Kind.GUEST, name="guest", parameters=PARAMETERS, run=["boot", "--passed=$passed_gpus"]),
    "slow": Engine(kind=Kind.GUEST, name="slow", emulated=True),
}
GPUS = Gpus(devices=["/dev/nvidia-uvm", "/dev/nvidiactl"], libraries=["/usr/lib64/libcuda.so.1"], passable=["a", "b"])
MANIFEST = Manifest(benchmarks={}, root_engine="root", gpu=GpuTools(place="/store", in_containers="/usr/lib/x"))


def machine_with(**capabilities):
    return replace(MACHINE, capabilities=replace(MACHINE.capabilities, **capabilities))


def cause_of(obstacle):
    return obstacle.cause if obstacle else ""


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def lend(platform, manifest=MANIFEST):
    return [engine.run for engine in GpuLoan(GPUS, manifest).lend(Platform(platform).stack(ENGINES))]


def test_the_libraries_come_from_one_folder_and_a_plain_file_is_no_device(tmp_path):
    names = ["usr/lib64/libcuda.so.1", "usr/lib64/libnvidia-ml.so.1"]
    others = ["usr/lib64/libcudart.so.12", "usr/lib/libcuda.so.1", "usr/lib/libnvidia-tls.so.1", "dev/nvidia0"]
    write_files(tmp_path, dict.fromkeys(names + others, ""))
    (tmp_path / "usr/lib64/libnvidia-gone.so.1").symlink_to("absent")
    assert find_gpus(tmp_path) == Gpus(libraries=[str(tmp_path / name) for name in names])


def test_a_device_of_another_driver_under_a_gpus_name_is_a_mock(tmp_path):
    (tmp_path / "dev").mkdir()
    (tmp_path / "dev/nvidia0").symlink_to("/dev/null")
    assert find_gpus(tmp_path).is_mock


def test_a_guest_gets_a_gpu_with_its_group_and_no_other_device_that_is_bound(tmp_path):
    classes = {"1:0.0": "0x030000", "1:0.1": "0x040300", "2:0.0": "0x010802"}
    files = {f"{address}/class": kind for address, kind in classes.items()}
    # The group's bridge stays with its own driver.
    files |= {f"1:0.0/iommu_group/devices/{address}": "" for address in ("0:1.0", "1:0.0", "1:0.1")}
    write_files(tmp_path / "sys/bus/pci/drivers/vfio-pci", files | {"2:0.0/iommu_group/devices/2:0.0": ""})
    assert find_gpus(tmp_path).passable == ["1:0.0", "1:0.1"]


def test_native_and_a_container_get_the_same_and_nothing_inside_a_guest_gets_any():
    devices, library = ["-d/dev/nvidia-uvm", "-d/dev/nvidiactl"], "-v/store/libcuda.so.1:/usr/lib/x/libcuda.so.1"
    assert lend("box:gpus=all") == lend("root") == [["run", *devices, library, "$devices"]]
    assert lend("box") == lend("box:gpus=none") == [["run", "$devices"]]
    assert lend("guest:gpus=all+root") == [["boot", "--passed=a b"], ["run", "$devices"]]
    from_machine = replace(MANIFEST, workload_images=WorkloadImages(program="", images={}, machine_folders=["/usr"]))
    assert lend("root", from_machine) == [["run", *devices, "$devices"]]


@pytest.mark.parametrize(
    ("platform", "capabilities", "cause"),
    [
        ("box:gpus=all", {"gpus": Gpus(passable=["a"])}, "no GPU with a loaded driver"),
        ("guest:gpus=all", {"gpus": Gpus(devices=["/dev/a"])}, "no GPU is bound"),
        ("guest:gpus=all+box:gpus=all", {"gpus": GPUS}, "only the outermost"),
        ("box:gpus=all", {"gpus": GPUS}, ""),
        ("box:gpus=all", {}, ""),
        ("guest+guest", {"nesting_problem": "it is off"}, "it is off"),
        ("guest+slow", {"nesting_problem": "it is off"}, ""),
        ("slow+guest", {"nesting_problem": "it is off"}, ""),
        ("guest+guest", {}, ""),
    ],
)
def test_a_platform_is_told_what_the_machine_lacks(platform, capabilities, cause):
    case = Case.of_platform(platform, "native")
    found = cause_of(case_obstacle(case, ENGINES, machine_with(**capabilities), make_request()))
    assert cause in found and bool(found) == bool(cause)


def test_nesting_is_read_from_the_module_that_is_loaded(tmp_path):
    assert find_nesting_problem(tmp_path, "x86_64") == "" != find_nesting_problem(tmp_path, "aarch64")
    for value, is_off in {"Y": False, "1": False, "N": True, "0": True}.items():
        write_files(tmp_path, {"kvm_intel/parameters/nested": f"{value}\n"})
        assert ("kvm_intel" in find_nesting_problem(tmp_path, "x86_64")) == is_off


def test_cuda_says_which_part_of_the_driver_is_missing():
    def find(**changes):
        benchmark = Benchmark(metrics={}, scales={}, gpu=GpuUse.CUDA)
        return cause_of(benchmark_obstacle(benchmark, machine_with(gpus=replace(GPUS, **changes))))

    assert find() == "" and "libcuda" in find(libraries=[]) and "nvidia-uvm" in find(devices=["/dev/nvidiactl"])
    assert "no NVIDIA GPU" in find(devices=["/dev/dri/renderD128"])


def test_drawing_in_software_is_never_compared_with_drawing_on_a_gpu():
    def list_skipped(*platforms, **options):
        request = make_request(platforms=["native", *platforms], **options)
        drawing = Benchmark(metrics={}, scales={}, gpu=GpuUse.OPENGL)
        known = [Platform(name) for name in ["native", *platforms] if name != "named"]
        return [name for name in known if pair_obstacle(name, name.stack(ENGINES), drawing, request)]

    assert list_skipped("box", "guest") == []
    assert list_skipped("box", "box:gpus=all", "guest", "guest:gpus=all") == ["box", "guest", "guest:gpus=all"]
    assert list_skipped("box", "named", named_platforms={"named": NamedPlatform("box", {"gpus": "all"})}) == ["box"]
    drawn = Sample(round=1, case="native", benchmark="a", raw="", values={}, seconds=1, details={"drawn": "on a GPU"})
    assert list_skipped("guest", baseline=Baseline(machine=MACHINE, entries=[drawn])) == ["guest"]
