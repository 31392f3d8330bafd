"""`tare inspect` on planted quotas and memory limits, with Debian's Docker and Podman in User-Mode Linux."""

import pytest

from harness import slow
from planted_containers import SPINS, mechanisms_of, read_answer, start, write_image
from user_mode import needs_user_mode_linux, run_in_machine

pytestmark = [*needs_user_mode_linux, slow]
# dd fills a buffer of the whole block.
OUTGROWS = "while :; do dd if=/dev/zero of=/dev/null bs=64M count=1; sleep 0.5; done"
PLANTED = {
    "throttled": ("docker", "--cpus=0.1", SPINS),
    "killed": ("docker", "--memory=16m", OUTGROWS),
    "healthy": ("docker", "--cpus=0.5 --memory=64m", "exec sleep 600"),
    "throttled-in-podman": ("podman", "--cpus=0.1", SPINS),
    "killed-in-podman": ("podman", "--memory=16m", OUTGROWS),
}


@pytest.mark.parametrize("version", [1, 2])
def test_limits_are_found_in_either_version_of_cgroups(tmp_path, version):
    write_image(tmp_path / "image.tar")
    lines = [
        "stat --file-system --format=%T /sys/fs/cgroup >hierarchy",
        "docker load <image.tar; podman load <image.tar",
    ]
    for name, (engine, options, script) in PLANTED.items():
        lines.append(start(engine, name, f"--network=none {options}", script))
        lines.append(f"tare inspect {name} --seconds=4 --json >{name}.json; {engine} kill {name}")
    lines.append(f"systemd-run --unit=spinning --property=CPUQuota=10% sh -c '{SPINS}'")
    lines.append(
        "tare inspect --pid $(systemctl show --value --property=MainPID spinning) --seconds=4 --json >unit.json"
    )
    run_in_machine("\n".join(lines), tmp_path, kernel_arguments=[f"systemd.unified_cgroup_hierarchy={version - 1}"])

    assert (tmp_path / "hierarchy").read_text() == ("tmpfs\n" if version == 1 else "cgroup2fs\n")
    answers = {name: read_answer(tmp_path, name) for name in [*PLANTED, "unit"]}
    assert {name: (answer["kind"], mechanisms_of(answer)) for name, answer in answers.items()} == {
        "throttled": ("docker", ["cpus"]),
        "killed": ("docker", ["memory"]),
        "healthy": ("docker", []),
        "throttled-in-podman": ("podman", ["cpus"]),
        "killed-in-podman": ("podman", ["memory"]),
        "unit": ("process", ["cpus"]),
    }
    assert "its quota of 0.1 CPUs" in answers["throttled"]["suspects"][0]["evidence"]
    assert "The kernel killed" in answers["killed"]["suspects"][0]["evidence"]
    assert "--platforms=podman:cpus=0.1 " in answers["throttled-in-podman"]["confirm"]["command"]
