"""Finds this machine's GPUs and their driver's libraries, without starting the driver."""

import os
from pathlib import Path

from tare_model.gpus import Gpus
from tare_runner.machine.files import read_text

# By pattern, the major number that the kernel keeps for such a device, or None if the driver takes any.
DEVICES = {
    "dri/renderD*": 226,
    "kfd": None,
    "nvidia[0-9]*": 195,
    "nvidiactl": 195,
    "nvidia-modeset": 195,
    "nvidia-uvm*": None,
}
# Where NixOS, Debian and Ubuntu, Red Hat and SUSE, and Arch keep NVIDIA's libraries.
LIBRARY_FOLDERS = ("run/opengl-driver/lib", f"usr/lib/{os.uname().machine}-linux-gnu", "usr/lib64", "usr/lib")
LIBRARIES = ("libcuda.so*", "libnvidia-*.so*", "libEGL_nvidia.so*")
DISPLAY_CLASS = "0x03"


def find_libraries(root: Path) -> list[str]:
    """Take them all from one folder, since those of two versions do not work together."""
    for folder in (root / name for name in LIBRARY_FOLDERS):
        if (folder / "libcuda.so.1").is_file():
            return sorted(str(path) for pattern in LIBRARIES for path in folder.glob(pattern) if path.is_file())
    return []


def find_passable(root: Path) -> list[str]:
    """Tare binds none itself. Taking a GPU from its driver would end the work of whoever is using it."""
    bound = {path.name: path for path in (root / "sys/bus/pci/drivers/vfio-pci").glob("*:*")}
    cards = (path for path in bound.values() if read_text(path / "class").startswith(DISPLAY_CLASS))
    return sorted(bound.keys() & {path.name for card in cards for path in (card / "iommu_group/devices").glob("*")})


def find_gpus(root: Path = Path("/")) -> Gpus:
    majors = {path: major for pattern, major in DEVICES.items() for path in (root / "dev").glob(pattern)}
    devices = {path: os.major(path.stat().st_rdev) for path in majors if path.is_char_device()}
    return Gpus(
        devices=sorted(map(str, devices)),
        libraries=find_libraries(root),
        passable=find_passable(root),
        is_mock=any(majors[path] not in (None, major) for path, major in devices.items()),
    )
