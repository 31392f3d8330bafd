import random
import re

import pandas as pd
import pytest
from journals import page, read, run

from tare_analysis.claims import COLUMNS, score_claims
from tare_analysis.report.sections.scorecard import describe_next_steps, sum_up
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
    assert header.split(",") == COLUMNS and row.startswith("A box costs,Table 1,65%,6") and row.endswith("reproduced,")


def test_each_open_claim_says_what_it_needs_and_the_scorecard_ends_with_the_command(tmp_path):
    claims = {
        "noisy": SIZE,
        "guest": COST | {"of": ["kvm:partition"]},
        "card": COST | {"needsLink": True},
        "graphics": COST | {"differs": "there is no GPU"},
    }
    published = {"claims": [paper(claim | {"text": text})["claims"][0] for text, claim in claims.items()]}
    needs, left_out = {"kvm:partition": ["partition", "kvm"]}, {"guest": "no guest boots"}
    agenda = {"claims": ["noisy"], "left_out": left_out, "needs": needs, "full_budget": 4300}
    found = page(run({"native": 100, "box": 65}, 0.5, paper=published, agenda=agenda, budget=1200))
    write_report([found], tmp_path)
    noisy, guest, card, graphics = pd.read_csv(tmp_path / "claims.csv")["reason"]
    assert re.fullmatch(r"the interval reaches beyond the claim. It needs about \d+ more rounds", noisy)
    assert guest == "no guest boots. It needs working KVM and an empty partition"
    assert "--peer" in card and graphics == "there is no GPU"
    never, here, there = describe_next_steps(found.results, found.claim_scores)
    assert "1 claim" in never and here.endswith("1 claim: `./tare resume THIS-FOLDER --budget 40m`.")
    assert there.startswith("A machine with working KVM, an empty partition and a link to a second machine can judge 2")
    assert "<code>sudo ./tare run s --partition DEVICE --peer HOST --budget 80m</code>" in render([found])


def test_a_claim_that_only_the_budget_left_out_is_not_said_to_need_another_machine():
    claims = {"slow": COST | {"of": ["jar"]}, "card": COST | {"needsLink": True}}
    published = {"claims": [paper(claim | {"text": text})["claims"][0] for text, claim in claims.items()]}
    scores = score_claims(
        read(run({"native": 100, "box": 65}, paper=published, agenda={"left_out": {"slow": "no time"}}))
    )
    assert sum_up(scores).endswith("can judge 1 more, and one with a link to a second machine another 1.")


def test_a_platform_that_the_run_skipped_gives_its_cause_and_its_engines_needs():
    engines = {"box": {"requires": [{"need": "root"}, {"need": "boot-test", "name": "kvm"}]}}
    entries = run({"native": 100, "box": None}, paper=paper(COST), engines=engines)
    entries.insert(1, {"type": "skip", "case": "box", "benchmark": None, "cause": "it hung", "remedy": ""})
    assert score_claims(read(entries))[0].reason == "box was not measured: it hung. It needs working KVM"


def test_more_rounds_are_foreseen_only_from_enough_of_them_and_advised_only_if_they_may_help():
    assert score({"box": 65}, SIZE, 0.5, rounds=2).reason.endswith("after only 2 rounds")
    edge = score({"box": 65}, SIZE, 0.1).interval.relative + 0.01
    found = page(run({"native": 100, "box": 65}, 0.1, paper=paper(SIZE | {"high": edge})))
    assert list(describe_next_steps(found.results, found.claim_scores)) == [
        "Only a quieter machine is likely to decide 1 claim."
    ]


def test_a_scorecard_with_every_claim_decided_asks_for_nothing():
    found = page(run({"native": 100, "box": 65}, paper=paper(SIZE)))
    assert not list(describe_next_steps(found.results, found.claim_scores))


def test_a_papers_sweep_names_the_best_number_of_containers_in_its_own_metric_alone():
    levels = {"native": 100, "box/containers=1": 80, "box/containers=5": 95, "box/containers=26": 60}
    cases = [{"name": "native", "platform": "native", "reference": "native"}] + [
        {"name": f"box/containers={n}", "platform": f"box@{n}", "reference": "native", "point": {"containers": n}}
        for n in ("1", "5", "26")
    ]
    sweep = {"benchmark": "work", "metrics": ["rate"], "platforms": ["box"], "containers": ["1", "5", "26"]}
    found = page(run(levels, metrics=["rate", "other"], cases=cases, paper={"sweep": sweep}))
    assert [each.metric for each in found.sweeps] == ["rate"] and "is containers=5, at" in render([found])
