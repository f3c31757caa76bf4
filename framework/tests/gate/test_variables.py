"""The environment variables that steer a run."""

import json

import pytest
from outside_project import STEADY, STRICT


@pytest.mark.parametrize(
    ("variables", "strict"),
    [({}, False), ({"CI": "1"}, True), ({"CI": "1", "CUGATE_STRICT": "0"}, False), ({"CUGATE_STRICT": "1"}, True)],
)
def test_strict_mode(project, variables, strict):
    project.plan({"Sort.Keys": STEADY})
    gate = project.gate(**variables)
    assert (gate.verdicts["strict"], gate.status != 0) == (strict, strict)


def test_allow_new_excuses_a_missing_baseline_and_nothing_else(recorded):
    allowing = STRICT | {"CUGATE_ALLOW_NEW": "1"}
    recorded.plan({"Sort.Keys": STEADY, "Scan.Sum": STEADY, "Sort.Pairs": STEADY})
    new = recorded.gate(**allowing).assert_green()
    assert new.skipped == {"Sort.Pairs"}
    assert len(new.results["Sort.Pairs/hot"]["runs"]) == 10

    recorded.gate("-R", "Pairs", **allowing).assert_red("cugate.summary")
    recorded.plan({"Sort.Keys": "resized 100", "Scan.Sum": "time 200"})
    recorded.gate(**allowing).assert_red("Sort.Keys", "Scan.Sum")


def test_tolerance_overrides_in_both_directions(sort_now):
    loose = sort_now("time 110", CUGATE_TOLERANCE="15%").assert_green()
    assert loose.results["Sort.Keys/hot"]["comparison"]["tolerance_source"] == "override"
    sort_now("tolerant 110", CUGATE_TOLERANCE="2%").assert_red("Sort.Keys")


def test_a_runner_class_has_baselines_of_its_own(recorded):
    other = recorded.gate(CUGATE_RUNNER="big/box", **STRICT).assert_red("Sort.Keys", "Scan.Sum", "cugate.summary")
    assert other.results["Sort.Keys/hot"]["device"].endswith("@big/box")
    recorded.plan({"Sort.Keys": "time 300", "Scan.Sum": STEADY})
    recorded.record(CUGATE_RUNNER="big/box")
    assert len(list(recorded.baselines.iterdir())) == 2
    recorded.gate(CUGATE_RUNNER="big/box", **STRICT).assert_green()
    recorded.gate(**STRICT).assert_red("Sort.Keys")


def test_against_shows_how_a_branch_loosened_its_gate(recorded):
    target = recorded.commit()
    assert recorded.gate(CUGATE_AGAINST=target).assert_green().verdicts["baseline_changes"] == []

    recorded.plan({"Sort.Keys": "time 150", "Scan.Sum": "tolerant 100"})
    recorded.record("-R", "Sort", "--reason", "trust me")
    path = next(recorded.baselines.rglob("Scan.json"))
    path.write_text(json.dumps(json.loads(path.read_text()) | {"tolerance": {"percent": 40}}))
    recorded.commit()
    summary = recorded.gate(CUGATE_AGAINST=target, CUGATE_TOLERANCE="30%").assert_green().summary
    changes = summary.split("Differs from the target branch\n")[1].split("\n\n")[0]
    for change in ("100.0 us -> 150.0 us", "trust me", "-> 40%", "overridden with 30%", "Scan.Sum/hot, in its source"):
        assert change in changes


def test_against_an_unknown_revision_fails(recorded):
    assert "no-such-branch" in recorded.gate(CUGATE_AGAINST="no-such-branch").assert_red("cugate.summary").summary


@pytest.mark.parametrize("steps", ["hang", "time 200; @2 hang"])
def test_timeout_ends_a_test_that_hangs(sort_now, steps):
    hung = sort_now(steps, "-R", "Sort", CUGATE_TIMEOUT=2)
    assert "Sort.Keys" in hung.failed
    assert "did not end within 2 s" in hung.output
    assert not hung.verdicts["holds"]


def test_profile_judges_nothing_and_writes_no_results(recorded):
    recorded.plan({"Sort.Keys": "time 200"})
    recorded.direct(CUGATE_PROFILE=1)
    assert recorded.processes("Sort.Keys") == 1
    assert not recorded.results.exists()


@pytest.mark.parametrize(
    "name", ["CUGATE_STRICT", "CUGATE_ALLOW_NEW", "CUGATE_TOLERANCE", "CUGATE_TIMEOUT", "CUGATE_PROFILE"]
)
def test_a_value_that_makes_no_sense_fails(recorded, name):
    gate = recorded.gate(**{name: "perhaps"})
    assert gate.status != 0
    assert "'perhaps'" in gate.output
