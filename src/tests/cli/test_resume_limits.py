"""What the flags of `resume` may change."""

import pytest

from tare_cli.request.resume import change_limits
from tare_model.errors import UsageError
from tare_model.flags import Flags


@pytest.mark.parametrize("flag", ["--budget=150s", "--precision=1%"])
def test_a_run_that_had_a_budget_can_be_given_a_larger_one(plan, flag):
    assert change_limits(plan(flag).request, Flags(budget=7200)).stop.budget == 7200


def test_a_run_of_fixed_rounds_refuses_a_budget(plan):
    with pytest.raises(UsageError, match="fixed number of rounds"):
        change_limits(plan("--rounds=3").request, Flags(budget=7200))
