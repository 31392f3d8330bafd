import pytest
from journals import page, run, usage

from tare_analysis.report.sections.usage import steady_growth

CALM = {"native": 100, "native:control": 100, "box": 80}


def doubts(levels=CALM, box=None, **options):
    """The checks that warn, when `box` changes what was recorded on that platform."""
    calm = usage() | {"facts": {"cpus": "2", "seccomp": "off", "cgroup_cpu": "none visible"}, "details": {"gpu": "a"}}

    def more(platform, number):
        return calm | ((box(number) if callable(box) else box or {}) if platform == "box" else {})

    found = page(run(levels, more=more, **options)).doubts
    assert all(check.advice for check in found)
    return [check.name for check in found]


def test_a_calm_run_passes_every_check():
    assert doubts() == []
    assert {check.state for check in page(run(CALM, more=lambda *_: usage() | {"facts": {"a": "b"}})).checks} == {"ok"}


def test_what_could_not_be_checked_is_not_called_sound():
    assert {check.state for check in page(run({"native": 1, "box": 1}, rounds=3)).checks} == {"not checked"}


@pytest.mark.parametrize(
    ("levels", "name"),
    [
        ({"native:control": 95}, "Control"),
        ({"box": lambda number: 80 - number}, "Drift"),
        (dict.fromkeys(CALM, lambda number: 100 - number), "Drift"),
        ({"box": lambda number: 40 if number == 3 else 80}, "Outliers"),
    ],
)
def test_a_fault_in_the_values_is_named(levels, name):
    assert doubts(CALM | levels) == [name]


@pytest.mark.parametrize(
    ("box", "names"),
    [
        (usage(throttled={"heat": True}), ["Throttling"]),
        (usage(steal=[0, 30, 0]), ["Steal"]),
        (usage(swapped_pages=9), ["Swap"]),
        (usage(20, platform_memory=list(range(40, 80, 2))), ["Memory growth"]),
        ({"facts": {"cpus": "1"}}, ["Set-ups"]),
        ({"facts": {"cgroup_cpu": "50000 100000"}}, ["Set-ups"]),
        ({"details": {"gpu": "b"}}, ["Set-ups"]),
        ({"facts": {"seccomp": "filter", "cgroup_cpu": "max 100000"}}, []),
    ],
)
def test_a_disturbance_is_named(box, names):
    assert doubts(box=box) == names


def test_the_kernel_of_gvisor_is_how_it_isolates_and_no_difference_in_the_set_up():
    def more(platform, _):
        return usage() | {"facts": {"kernel": "4.4.0" if platform == "box" else "6.1.0"}}

    assert [check.name for check in page(run(CALM, more=more)).doubts] == ["Set-ups"]
    assert not page(run(CALM, more=more, engines={"box": {"ownKernel": True}})).doubts


def test_measurements_that_were_too_short_for_readings_are_said_to_be():
    report = page(run(CALM, more=lambda *_: {"usage": usage()["usage"] | {"series": {}}}))
    assert any("too short" in check.advice for check in report.checks if check.name.startswith("Throttling"))


def test_a_detail_that_changes_by_itself_is_no_difference_between_platforms():
    assert not page(run(CALM, more=lambda platform, number: {"details": {"loops": f"{platform}{number}"}})).doubts


def test_other_work_and_memory_that_grows_over_the_rounds_are_named():
    entries = run(CALM, more=lambda _, number: usage(host_cpu=[90] * 3, host_memory=[900 + 50 * number] * 3))
    assert [check.name for check in page(entries).doubts] == ["Other work", "Memory growth"]


@pytest.mark.parametrize("memory", [[10, 50, 90] + [100] * 17, [100] * 10 + [200] * 10, [100, 300] * 10, [1, 2, 3]])
def test_a_ramp_a_step_and_a_sawtooth_are_no_steady_growth(memory):
    assert not steady_growth(memory, 10)


@pytest.mark.parametrize(("metric", "sign"), [("rate", -1), ("time", 1)])
@pytest.mark.parametrize(
    ("platforms", "name"), [(["box"], "the ratio of box in work"), (["native", "box"], "native work")]
)
def test_a_drift_is_said_as_time_for_the_same_work(metric, sign, platforms, name):
    levels = {"native": 100, "box": 100} | dict.fromkeys(platforms, lambda number: 100 * 1.25 ** (sign * number / 5))
    (drift,) = (each for each in page(run(levels, 1e-5, metrics=[metric])).checks if each.name == "Drift")
    assert f"{name} {metric} (25% longer)" in drift.finding


def test_noise_alone_is_seldom_called_drift():
    metrics = [f"m{number}" for number in range(10)]
    assert sum("Drift" in doubts(noise=0.05, seed=seed, metrics=metrics) for seed in range(60)) <= 7


def test_a_precision_that_was_not_reached_is_said():
    assert "not reached for work" in "".join(page(run(CALM, 0.05, precision=1)).warnings)
    assert not page(run(CALM, 0.001, precision=1)).warnings


def test_a_noisy_machine_is_noted_first_and_what_every_run_has_is_no_note():
    entries = run(CALM, more=lambda _, number: usage(host_cpu=[90] * 3, host_memory=[900 + 50 * number] * 3))
    report = page(entries)
    other_work, growth = (check.finding for check in report.doubts)
    assert report.caveats and report.list_notes() == [other_work, growth]
