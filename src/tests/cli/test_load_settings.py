import pytest

from tare_model.errors import UsageError

SERVICE = '[service]\ncommand = "serve"\nport = 80\n[load]\ncommand = "ask"\n'


@pytest.mark.parametrize(("value", "share"), [("0", 0), ("0.5", 0.5), ('"2%"', 2), ("100", 100)])
def test_a_study_allows_a_share_of_errors_and_a_flag_outranks_it(plan, study, value, share):
    path = study(f"max_errors = {value}\n{SERVICE}")
    assert (plan(path).request.method.max_errors, plan(path, "--max-errors=0").request.method.max_errors) == (share, 0)


@pytest.mark.parametrize(
    ("text", "flags", "said"),
    [
        (f"max_errors = 101\n{SERVICE}", [], "not a percentage from 0 to 100"),
        (f"{SERVICE}max_errors = 1", [], "at the top of the file"),
        (f"{SERVICE}requests = 'a'", [], "requests gives the total for failures"),
        (f"{SERVICE}failures = '('", [], "failures is no regular expression"),
        (SERVICE, ["--failures=a"], "need --load"),
        ('benchmarks = ["cpu"]', ["--max-errors=1"], "has no service"),
    ],
)
def test_a_setting_that_would_not_apply_is_refused(plan, study, text, flags, said):
    with pytest.raises(UsageError, match=said):
        plan(study(text), *flags)


def test_a_server_is_up_alone_and_without_a_warm_up_gets_one_load(plan, study):
    assert plan().request.takes_turns and not plan(study(SERVICE)).request.takes_turns
    assert plan(study(f"{SERVICE}warm_up = false")).request.workload.definition.slices.turns == 1
