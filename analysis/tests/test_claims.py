import random

import pytest
from journals import page, read, run

from tare_analysis.claims import COLUMNS, score_claims
from tare_analysis.report.write import render, write_report

COST = {"of": ["box"], "against": ["native"], "high": 99}
SIZE = COST | {"low": 53, "high": 77}


def paper(claim):
    common = {"text": "A box costs", "source": "Table 1", "published": "65%", "benchmark": "work", "metrics": ["rate"]}
    return {"citation": "A paper", "claims": [common | claim]}


def score(levels, claim, noise=0.01, **options):
    return score_claims(read(run({"native": 100} | levels, noise, paper=paper(claim), **options)))[0]


@pytest.mark.parametrize(
    ("level", "noise", "claim", "verdict"),
    [
        (65, 0.01, SIZE, "reproduced"),
        (90, 0.01, SIZE, "contradicted"),
        (30, 0.01, SIZE, "contradicted"),
        (90, 0.01, COST, "reproduced"),
        (100, 0.001, COST, "contradicted"),
        (65, 0.5, SIZE, "undecided"),
        (None, 0.01, SIZE, "undecided"),
        (65, 0.01, SIZE | {"differs": "there is no GPU"}, "not comparable"),
        (65, 0.01, SIZE | {"needsLink": True}, "not comparable"),
    ],
)
def test_a_claim_is_reproduced_only_by_an_interval_that_lies_within_it(level, noise, claim, verdict):
    assert score({"box": level}, claim, noise).verdict == verdict


def test_neither_noise_nor_a_platform_that_costs_nothing_reproduces_a_cost():
    chance = random.Random(1)
    verdicts = [score({"box": 100}, SIZE, chance.uniform(0, 0.3), seed=seed).verdict for seed in range(100)]
    assert "reproduced" not in verdicts and {"contradicted", "undecided"} == set(verdicts)


def test_an_emulated_run_neither_reproduces_nor_contradicts():
    assert score({"box": 65}, SIZE, machine={"emulated": True}).verdict == "not comparable"


def test_a_claim_about_cgroups_is_not_judged_without_them():
    entries = run({"native": 100, "box": 65}, paper=paper(SIZE | {"needsCgroups": True}))
    entries.insert(1, {"type": "launch", "case": "box", "round": 1, "facts": {}, "without": ["cgroups"]})
    assert score_claims(read(entries))[0].reason == "box ran without cgroups"


@pytest.mark.parametrize(("stacked", "measured", "verdict"), [(40, 100, "reproduced"), (20, 50, "contradicted")])
def test_that_the_losses_of_layers_multiply_is_one_ratio(stacked, measured, verdict):
    claim = {"of": ["vm+box", "native"], "against": ["vm", "box"], "low": 90, "high": 110}
    found = score({"vm": 50, "box": 80, "vm+box": stacked}, claim)
    assert (found.verdict, found.interval.relative) == (verdict, pytest.approx(measured, rel=0.03))


def test_a_time_is_judged_as_performance():
    assert score({"box": 100 / 0.65}, SIZE | {"metrics": ["time"]}, metrics=["time"]).verdict == "reproduced"


def test_a_report_has_the_scorecard_and_claims_csv(tmp_path):
    found = page(run({"native": 100, "box": 65}, paper=paper(SIZE)))
    assert "1 claim: 1 reproduced, 0 contradicted" in render([found])
    write_report([found], tmp_path)
    header, row = (tmp_path / "claims.csv").read_text().splitlines()
    assert header.split(",") == COLUMNS and row.startswith("A box costs,Table 1,65%,6") and row.endswith("reproduced")
