import pytest

from tare_runner.machine.cgroups import find_cgroup_problem, find_groups_with_quota
from tare_runner.machine.noise import cores

MACHINE = {
    "proc/self/cgroup": "0::/user.slice/session.scope\n",
    "sys/fs/cgroup/cgroup.controllers": "cpu memory\n",
    "sys/fs/cgroup/user.slice/session.scope/memory.max": "max\n",
    "run/systemd/system/unit": "",
    "bin/systemd-run": "",
}


def make_machine(root, files):
    for name, text in files.items():
        if text is not None:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
            (root / name).chmod(0o755)
    return root


@pytest.mark.parametrize(
    ("changes", "is_root", "problem"),
    [
        ({}, True, ""),
        ({}, False, "only root"),
        ({"sys/fs/cgroup/cgroup.controllers": None}, True, "not on cgroup v2"),
        ({"run/systemd/system/unit": None}, True, "no systemd"),
        ({"sys/fs/cgroup/user.slice/session.scope/memory.max": "1073741824\n"}, True, "under a limit, memory.max"),
    ],
)
def test_a_cgroup_is_delegated_only_where_that_is_possible_and_escapes_no_limit(
    tmp_path, monkeypatch, changes, is_root, problem
):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    found = find_cgroup_problem(is_root, make_machine(tmp_path, MACHINE | changes))
    assert problem in found and bool(problem) == bool(found)


def test_a_quota_of_cgroup_v1_is_found_on_any_level(tmp_path):
    files = {
        "proc/self/cgroup": "4:cpuset:/other\n3:cpu,cpuacct:/jobs/one\n0::/\n",
        "sys/fs/cgroup/cpu/jobs/cpu.cfs_quota_us": "50000\n",
        "sys/fs/cgroup/cpu/jobs/one/cpu.cfs_quota_us": "-1\n",
    }
    assert find_groups_with_quota(make_machine(tmp_path, files)) == [tmp_path / "sys/fs/cgroup/cpu/jobs"]


@pytest.mark.parametrize(
    ("files", "state"),
    [
        ({"sys/devices/cpu_core/cpus": "0-7", "sys/devices/cpu_atom/cpus": "8-15"}, "noisy"),
        ({f"sys/devices/system/cpu/cpu{n}/cpu_capacity": size for n, size in enumerate(["446", "1024"])}, "noisy"),
        ({f"sys/devices/system/cpu/cpu{n}/cpu_capacity": "1024" for n in range(4)}, "ok"),
    ],
)
def test_fast_and_slow_cores_are_noisy(tmp_path, files, state):
    assert cores(make_machine(tmp_path, files)).state == state
