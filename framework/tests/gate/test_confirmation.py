"""What is not clearly fine is measured again in fresh processes."""

import json

import pytest
from outside_project import STEADY, STRICT


def times(item):
    return [run["time_us"] for run in item["runs"]]


def test_a_gross_regression_takes_one_more_run(recorded, sort_now):
    sort_now("time 200").assert_red("Sort.Keys")
    assert (recorded.processes("Sort.Keys"), recorded.processes("Scan.Sum")) == (2, 1)


def test_a_moderate_regression_takes_six_runs_and_keeps_them(recorded, sort_now):
    sort_now("time 110 110.1 110.2 110.3 110.4 110.5").assert_red("Sort.Keys")
    assert recorded.processes("Sort.Keys") == 6
    stored = recorded.stored()["Sort.Keys/hot"]
    assert times(stored) == [110, 110.1, 110.2, 110.3, 110.4, 110.5]
    assert len({run["id"] for run in stored["runs"]}) == 6


@pytest.mark.parametrize("fluke", [110, 300])
def test_a_slow_first_run_alone_passes(sort_now, either_mode, fluke):
    item = sort_now(f"time {fluke} 100", **either_mode).assert_green().results["Sort.Keys/hot"]
    assert item["verdict"] == "pass"
    assert times(item)[:2] == [fluke, 100]


def test_an_improvement_is_confirmed(recorded, sort_now):
    assert sort_now("time 80").assert_green().kinds["Sort.Keys/hot"] == "improved"
    assert recorded.processes("Sort.Keys") == 3


def test_a_fast_first_run_alone_is_no_improvement(sort_now):
    assert sort_now("time 80 100").assert_green().kinds["Sort.Keys/hot"] != "improved"


def test_measurements_of_one_test_share_its_processes(project):
    project.plan({"Sort.Keys": "time 100; second 50"})
    project.record()
    project.plan({"Sort.Keys": "time 100; second 100"})
    slower = project.gate().assert_red("Sort.Keys")
    assert slower.kinds == {"Sort.Keys/hot": "pass", "Sort.Keys/second": "regressed"}
    assert project.processes("Sort.Keys") == 2


def test_a_new_test_gathers_a_whole_baseline_in_strict_mode_only(project):
    project.plan({"Sort.Keys": STEADY})
    project.gate().assert_green()
    assert project.processes("Sort.Keys") == 1

    new = project.gate(**STRICT).assert_red("Sort.Keys", "cugate.summary")
    assert project.processes("Sort.Keys") == 10
    assert "warning" not in project.follow(new.next_command)
    project.gate(**STRICT).assert_green()


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("@2 crash; time 200", "killed by signal 6"),
        ("@2 vanish; time 200", "exited with 0"),
        ("time 200; @2 fail", "wrong output"),
        ("@1 time 200", "did not take this measurement"),
    ],
)
def test_a_confirming_run_that_breaks_is_an_error(sort_now, steps, reason):
    item = sort_now(steps).assert_red("Sort.Keys").results["Sort.Keys/hot"]
    assert item["verdict"] == "error"
    assert reason in item["reason"]


def test_a_direct_run_confirms_too_and_keeps_its_own_report(recorded, tmp_path):
    recorded.plan({"Sort.Keys": "time 200", "Scan.Sum": STEADY})
    recorded.direct(status=1, GTEST_OUTPUT=f"json:{tmp_path / 'report.json'}", GTEST_FILTER="S*")
    assert (recorded.processes("Sort.Keys"), recorded.processes("Scan.Sum")) == (2, 1)
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["tests"], report["failures"]) == (2, 1)


def test_shards_of_a_direct_run_confirm_and_keep_each_others_results(recorded):
    recorded.plan({"Sort.Keys": "time 200", "Scan.Sum": "time 200"})
    for index in (0, 1):
        recorded.direct(status=1, GTEST_TOTAL_SHARDS=2, GTEST_SHARD_INDEX=index)
    assert [item["verdict"] for item in recorded.stored().values()] == ["regressed"] * 2
