"""A platform that could not take turns with native, and a run on several machines."""

import json
import math

import numpy as np
import pytest
from journals import MACHINE, header, page, run, save
from scipy import stats

import tare
from tare_model.errors import TareError
from tare_model.intervals import Estimate

ENGINES = {"vm": {"kind": "managed", "versions": {}}}


def apart(native, guest, machine=MACHINE, metric="rate"):
    def samples(platform, values):
        rows = enumerate(values, 1)
        return [
            {"type": "sample", "case": platform, "benchmark": "work", "round": n, "values": {metric: v}}
            for n, v in rows
        ]

    baseline = {"folder": "base", "machine": machine, "started": "2025-01-01", "entries": samples("native", native)}
    first, end = run(
        {"native": 0, "vm": 0}, metrics=[metric], engines=ENGINES, baseline=baseline, machine={"virtual": True}
    )
    return page([first, *samples("vm", guest), end])


@pytest.mark.parametrize(("metric", "sign"), [("rate", 1), ("time", -1)])
def test_the_interval_is_welchs_over_all_rounds_of_both(metric, sign):
    native, guest = [100, 97, 104, 99, 101, 98], [81, 90, 72]
    row = apart(native, guest, metric=metric).rows[1]
    test = stats.ttest_ind(sign * np.log(guest), sign * np.log(native), equal_var=False)
    gap = sign * (np.log(guest).mean() - np.log(native).mean())
    assert row.relative == pytest.approx(100 * math.exp(gap))
    # With that half width, the test's own p-value must follow.
    half = math.log(row.ci_high / row.relative)
    freedom = Estimate.of(dict(enumerate(np.log(guest)))).minus(Estimate.of(dict(enumerate(np.log(native))))).freedom
    assert 2 * stats.t.sf(abs(test.statistic), freedom) == pytest.approx(test.pvalue)
    assert half == pytest.approx(stats.t.ppf(0.975, freedom) * gap / test.statistic)


def test_rounds_that_only_share_their_numbers_are_not_paired():
    native = [100, 120, 80, 110]
    row = apart(native, [value * 0.9 for value in native]).rows[1]
    assert row.verdict == "inconclusive" and row.ci_low < 75 < 105 < row.ci_high


def test_unpaired_intervals_cover_the_truth_with_unequal_noise():
    random, covered = np.random.default_rng(1), 0
    for _ in range(3000):
        own, native = (Estimate.of(dict(enumerate(random.normal(*shape)))) for shape in ((-0.1, 0.1, 5), (0, 0.02, 10)))
        found = own.minus(native).interval()
        covered += found.low < 100 * math.exp(-0.1) < found.high
    assert 0.935 < covered / 3000 < 0.965


def test_the_report_says_so_and_judges_native_by_its_own_machine():
    said = " ".join(apart([1, 2], [1, 2]).warnings)
    assert "vm could not be interleaved" in said and "unpaired" in said
    assert "not bare metal" not in said and "one machine" not in said
    assert "Make sure that these are one machine" in " ".join(
        apart([1, 2], [1, 2], MACHINE | {"cpu": "Other"}).warnings
    )
    assert apart([1, 2], [1, 2], MACHINE | {"emulated": True}).rows[1].verdict == "emulated"


def test_an_emulated_vm_beside_a_real_native_gets_no_verdict():
    vm = {"destination": "guest", "machine": MACHINE | {"emulated": True}}
    assert [row.verdict for row in page(run({"native": 9, "vm": 5}, engines=ENGINES, vm=vm)).rows] == [
        "baseline",
        "emulated",
    ]


def test_several_machines_open_as_one_folder_and_are_never_pooled(tmp_path):
    request = header(["native", "docker"])["request"]
    hosts = [{"destination": f"pi@{name}", "folder": name, "order": {"request": request}} for name in "abc"]
    (tmp_path / "hosts.json").write_text(json.dumps({"hosts": hosts}))
    with pytest.raises(TareError, match="brought back"):
        tare.summary(tmp_path)
    save(tmp_path / "a", run({"native": 100, "docker": 90}))
    save(tmp_path / "b", run({"native": 10, "docker": 5}))
    rows = tare.summary(tmp_path).query("platform == 'docker'")
    assert dict(zip(rows["host"], rows["relative"].round(), strict=True)) == {"x86@a": 90, "x86@b": 50}
    (tmp_path / "hosts.json").write_text(json.dumps({"hosts": [hosts[0] | {"folder": "../a"}]}))
    with pytest.raises(TareError, match="damaged"):
        tare.summary(tmp_path)
