"""A pytest suite that follows PLAN_suite, so that it can meet the faults that the other programs meet."""

import pytest
import torch  # noqa: F401
from planned import meet_mishap, plan_of
from scripted import take

PLAN = {name.partition("[")[2][:-1]: step for name, step in plan_of("suite").items()}


@pytest.mark.parametrize("place", PLAN)
def test_planned(perf, place):
    take(perf, float(meet_mishap(PLAN[place])))
