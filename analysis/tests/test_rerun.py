import json

import pytest
from journals import fail, read, run, save

from tare_analysis.rerun import score_rerun
from tare_cli.main import parse_arguments
from tare_model.errors import UsageError

CLAIM = {"text": "A box costs | a third", "source": "Table 1", "published": "65%", "benchmark": "work"}
CLAIM |= {"metrics": ["rate"], "of": ["box"], "against": ["native"], "low": 53, "high": 77}
PAPER = {"citation": "A paper", "claims": [CLAIM]}


def measure(level, noise=0.01, seed=1, **options):
    return run({"native": 100, "box": level}, noise, seed, **options)


def outcome(original, rerun):
    scorecard = score_rerun(read(original), read(rerun))
    (check,) = scorecard.claims
    assert scorecard.passes == (check.agreement == "agrees")
    return check.agreement


@pytest.mark.parametrize(
    ("first", "second", "noise", "expected"),
    [
        (65, 70, 0.01, "agrees"),
        (90, 95, 0.01, "agrees"),
        (65, 90, 0.01, "disagrees"),
        (90, 65, 0.01, "disagrees"),
        (65, 65, 0.5, "open"),
        (65, None, 0.01, "open"),
        (None, 65, 0.01, "not claimed"),
    ],
)
def test_each_claim_of_the_paper_is_judged_in_both_runs(first, second, noise, expected):
    assert outcome(measure(first, paper=PAPER), measure(second, noise, seed=2, paper=PAPER)) == expected


@pytest.mark.parametrize(("second", "expected"), [(70, "agrees"), (130, "disagrees")])
def test_a_run_that_decided_none_of_the_papers_claims_is_held_to_its_figures(second, expected):
    paper = PAPER | {"claims": [CLAIM | {"needsLink": True}]}
    assert outcome(measure(65, paper=paper), measure(second, seed=2, paper=paper)) == expected


def test_a_rerun_cannot_pass_by_changing_the_claim():
    wider = PAPER | {"claims": [CLAIM | {"high": 99}]}
    assert outcome(measure(65, paper=PAPER), measure(90, paper=wider)) == "disagrees"


@pytest.mark.parametrize(
    ("first", "rerun", "expected"),
    [
        (65, measure(80, seed=2), "agrees"),
        (100, measure(100, seed=2), "agrees"),
        (65, measure(100, seed=2), "disagrees"),
        (65, measure(130, seed=2), "disagrees"),
        (65, measure(100, 0.5), "open"),
        (65, measure(65, machine={"emulated": True}), "open"),
        (65, measure(65, scale="smoke", benchmark={"scales": {"smoke": {}}}), "open"),
        (65, fail(measure(65, seed=2), "box", [1]), "open"),
        (65, run({"native": 100, "other": 65}), "open"),
    ],
)
def test_without_a_paper_each_figures_verdict_is_the_claim(first, rerun, expected):
    assert outcome(measure(first), rerun) == expected


def test_two_verdicts_on_either_side_of_the_margin_do_not_disagree():
    original, rerun = measure(97.5, 0.002), measure(97.3, 0.01, seed=2)
    (check,) = score_rerun(read(original), read(rerun)).claims
    assert (check.original.verdict, check.rerun.verdict, check.agreement) == ("equivalent", "slower", "open")


def test_a_copy_of_the_run_is_no_rerun():
    with pytest.raises(UsageError, match="the same run"):
        outcome(measure(65), measure(65))


def test_the_command_prints_the_table_and_what_differs(tmp_path, capsys):
    old = save(tmp_path / "old", measure(65, paper=PAPER))
    new = save(tmp_path / "new", measure(90, paper=PAPER, machine={"kernel": "7.0"}))
    args = parse_arguments(["score", str(old), str(new)])
    assert args.run_command(args) == 1
    text = capsys.readouterr().out
    assert "agrees on 0, disagrees on 1" in text and r"A box costs \| a third" in text and "6.1 is now 7.0" in text
    args.json = True
    args.run_command(args)
    (check,) = json.loads(capsys.readouterr().out)["claims"]
    assert (check["rerun"]["verdict"], check["rerun"]["measured"]) == ("contradicted", pytest.approx(90, abs=2))
