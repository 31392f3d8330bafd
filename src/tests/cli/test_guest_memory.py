"""A guest's default memory follows what is free."""

from pathlib import Path

import pytest

from tare_runner.machine.memory import available_memory_mib


@pytest.mark.parametrize(("free_mib", "guest_mib"), [(0, None), (7700, None), (7000, 5888), (2000, 1536), (200, 256)])
def test_a_guest_is_smaller_only_where_the_default_does_not_fit(plan, free_mib: int, guest_mib: int | None) -> None:
    assert plan("guests", free_memory_mib=free_mib).request.engine_options.guest_memory == guest_mib


def test_a_size_that_was_given_and_a_run_with_no_guest_are_left_alone(plan) -> None:
    assert plan("guests", "--guest-memory=4096", free_memory_mib=2000).request.engine_options.guest_memory == 4096
    assert plan("quick", free_memory_mib=2000).request.engine_options.guest_memory is None


def test_a_repeat_has_the_size_that_was_chosen(plan, record) -> None:
    old = record(plan("guests", free_memory_mib=2000).request)
    assert plan("--like", old, "--platforms=kvm", free_memory_mib=7700).request.engine_options.guest_memory == 1536


@pytest.mark.parametrize(("limit", "free_mib"), [("max", 3072), (str(1 << 30), 1024)])
def test_free_memory_is_within_the_limit_of_a_cgroup_above(tmp_path: Path, limit: str, free_mib: int) -> None:
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/meminfo").write_text("MemTotal: 8388608 kB\nMemAvailable: 3145728 kB\n")
    (tmp_path / "proc/self/cgroup").write_text("0::/user/shell\n")
    (tmp_path / "sys/fs/cgroup/user").mkdir(parents=True)
    (tmp_path / "sys/fs/cgroup/user/memory.max").write_text(limit)
    assert available_memory_mib(tmp_path) == free_mib
