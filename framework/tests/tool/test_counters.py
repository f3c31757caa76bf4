"""Numbers that are not times, from plain samples."""

import json

import pytest
from test_formats import validate
from tool_inputs import plain

NAME = "Sort.Keys/scratch"


def counter(value, direction="lower_is_better", unit="MiB", **keys):
    return plain(0, NAME, runs=2, samples=[value], unit=unit, direction=direction, **keys)


@pytest.mark.parametrize("level", [64, 0, -3.5])
def test_it_is_accepted_judged_shown_and_followed(repo, level):
    repo.accept(counter(level))
    repo.commit()
    assert repo.verdicts(counter(level), CI="1") == {NAME: "pass"}
    found = repo.judge(counter(4096), status=1)[NAME]
    assert (found["comparison"]["reference"], found["comparison"]["now"], found["value"]) == (level, 4096, 4096)
    assert found["quantity"] == {"kind": "counter", "unit": "MiB", "better": "lower"}
    validate("results", repo.load("verdicts.json"))
    assert "4096 MiB" in repo("show", "verdicts.json").stdout

    repo.accept("verdicts.json")
    repo.commit()
    validate("baseline", json.loads(next(iter(repo.baselines().values()))))
    assert "4096 MiB" in repo("history", "--baselines", "baselines", "--json", "history.json").stdout
    validate("history", repo.load("history.json"))
    assert [step["value"] for step in repo.load("history.json")["series"][0]["steps"]] == [level, 4096]


def test_higher_may_be_better_and_another_unit_is_not_comparable(tool):
    tool.accept(counter(100, "higher_is_better"))
    assert tool.verdicts(counter(110, "higher_is_better")) == {NAME: "improved"}
    assert tool.verdicts(counter(90, "higher_is_better"), status=1) == {NAME: "regressed"}
    assert tool.verdicts(counter(90, "higher_is_better", "GiB")) == {NAME: "not_comparable"}


def test_a_number_without_a_direction_is_told_to_give_one_and_a_harness_may_have_its_own(tool):
    assert "lower_is_better" in tool.check(counter(1, "lower"), status=2).stderr
    assert tool.judge(counter(5, "host to device", "ms"))[NAME]["time_us"] == 5000
