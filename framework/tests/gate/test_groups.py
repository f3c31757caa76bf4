"""GROUP suite and GROUP target: many cases in one CTest test."""

import xml.etree.ElementTree as ET

import pytest
from outside_project import STEADY, STRICT

WHOLE, GROUP = "groups_whole", "whole.*"
AROUND = {"Sort.First": STEADY, "Sort.Middle": STEADY, "Sort.Last": STEADY, "Scan.Sum": STEADY}


def failures(gate):
    return {item["test_case"] for item in gate.verdicts["results"] if item["fails"]}


@pytest.fixture
def middle_now(grouped, recorded_once):
    """Records four tests, and then gates them with other steps for the second."""
    grouped.plan(AROUND, WHOLE)
    recorded_once(grouped, "around")

    def change(steps, *options, others=None, **variables):
        grouped.plan(AROUND | {"Sort.Middle": steps} | (others or {}), WHOLE)
        return grouped.gate(*options, **variables)

    return change


def test_a_suite_is_one_ctest_test_and_each_case_keeps_its_result(grouped):
    grouped.plan(AROUND | {"Sort.Ordinary": "", "Sort.DISABLED_Off": "fail"}, "groups_suites")
    grouped.record()
    gate = grouped.gate(**STRICT).assert_green()
    assert set(gate.states) == {"cugate.begin", "Scan.*", "Sort.*", "cugate.summary"}
    assert len(grouped.all_processes()) == 2

    grouped.plan(AROUND | {"Sort.Middle": "time 200"}, "groups_suites")
    gate = grouped.gate().assert_red("Sort.*")
    assert "Sort.Middle/hot regressed" in gate.output
    cases = ET.parse(grouped.tree / "cugate-summary/junit.xml").iter("testcase")
    assert sorted(case.find("failure") is not None for case in cases) == [False, False, False, True]
    assert list(grouped.gate("-R", r"^Scan\.").assert_green().kinds) == ["Scan.Sum/hot"]

    assert "Sort.Middle/hot regressed" in grouped.follow(gate.results["Sort.Middle/hot"]["rerun"], status=1)
    assert grouped.processes("Sort.First", "groups_suites") == 0
    grouped.follow(gate.next_command)
    grouped.gate(**STRICT).assert_green()


def test_a_thousand_points_fail_on_exactly_the_three_that_are_slower(grouped):
    grouped.variables["POINTS"] = 1000
    grouped.record("--runs", "3")
    gate = grouped.gate(SLOW=" 0 417 999 ", **STRICT).assert_red(GROUP)
    assert failures(gate) == {f"Crowd.Point/{point}" for point in (0, 417, 999)}
    assert list(gate.kinds.values()).count("pass") == 997
    # One for all, up to ten for the three, and one for each of them alone.
    assert len(grouped.all_processes()) == 1 + gate.results["Crowd.Point/0/hot"]["comparison"]["runs"] + 3


def test_new_and_slower_points_share_their_processes(grouped):
    grouped.variables["POINTS"] = 60
    new = grouped.gate(**STRICT).assert_red(GROUP, "cugate.summary")
    assert {len(item["runs"]) for item in new.results.values()} == {10}
    assert len(grouped.all_processes()) == 10
    grouped.tool("accept", grouped.results, "--baselines", "baselines", "--reason", "new")

    slower = grouped.gate(SLOW="even").assert_red(GROUP)
    assert failures(slower) == {f"Crowd.Point/{point}" for point in range(0, 60, 2)}
    assert len(grouped.all_processes()) == 1 + 6 + 10
    assert slower.output.count("regressed on") == 30
    assert slower.output.count("\n  baseline ") == 20


def test_points_are_counted_together_and_only_ten_at_a_time_are_traced_to_lines(grouped):
    grouped.variables["POINTS"] = 30
    grouped.record("--runs", "3")
    gate = grouped.gate(COUNTERS=1, SLOW=" 29 ").assert_red(GROUP)
    traced = grouped.log.read_text().split()
    # Ten of those that pass, and the one that was confirmed apart from them.
    assert (len(traced), traced.count("29")) == (10 + 1, 1)
    assert grouped.log_of_all.read_text().count("diagnosis:") == 2 + 1
    assert not any("wants_counters" in item for item in gate.results.values())


@pytest.mark.parametrize("fault", ["crash", "hang", "exit", "vanish", "spoil", "fail", "throw"])
def test_the_guilty_case_fails_and_the_rest_go_on_together(grouped, middle_now, fault):
    gate = middle_now(f"time 100; {fault}", CUGATE_TIMEOUT=1 if fault == "hang" else 300).assert_red(GROUP)
    assert failures(gate) == {"Sort.Middle"}
    assert sorted(gate.kinds.values()) == ["error", "pass", "pass", "pass"]
    assert [grouped.processes(test, WHOLE) for test in AROUND] == [1, 1, 1, 1]
    assert len(grouped.all_processes()) == (1 if fault in ("fail", "throw") else 2)


def test_a_neighbour_that_passes_does_not_slow_a_case(middle_now):
    gate = middle_now("sensitive 100", others={"Sort.First": "time 100; heat"}, **STRICT).assert_green()
    assert [run["time_us"] for run in gate.results["Sort.Middle/hot"]["runs"]] == [100, 100]


def test_neighbours_that_regressed_do_not_take_a_case_with_them(middle_now):
    heaters = dict.fromkeys(("Sort.First", "Sort.Last", "Scan.Sum"), "time 200; heat")
    # Wherever the shuffle puts it, it is slow in the two processes that it shares with them.
    gate = middle_now("time 200 200 200 100", others=heaters, **STRICT).assert_red(GROUP)
    assert failures(gate) == set(heaters)
    assert len(gate.results["Sort.Middle/hot"]["runs"]) == 3


def test_one_quick_run_does_not_overrule_a_regression(middle_now):
    assert failures(middle_now("time 200 200 200 100 200", others={"Scan.Sum": "time 200"}, **STRICT)) == {
        "Sort.Middle",
        "Scan.Sum",
    }


def test_a_failure_among_others_is_not_retried(middle_now):
    assert failures(middle_now("time 100; @1 fail").assert_red(GROUP)) == {"Sort.Middle"}


def test_ctest_finds_a_case_by_its_name(middle_now):
    assert middle_now("time 200", "-R", r"^Sort\.Middle$").assert_red("Sort.Middle").kinds == {
        "Sort.Middle/hot": "regressed"
    }
    assert len(middle_now("time 200", "--rerun-failed").assert_red(GROUP).kinds) == 4


def test_googletests_report_shows_a_regression(grouped, middle_now, tmp_path):
    grouped.plan(AROUND | {"Sort.Middle": "time 200"}, WHOLE)
    for number, variables in enumerate(({}, {"EXCLUSIVE": 1})):
        grouped.direct(f"--gtest_output=xml:{tmp_path}/{number}.xml", program="whole", status=1, **variables)
    grouped.gate(GTEST_OUTPUT=f"xml:{tmp_path}/2.xml")
    for number in range(3):
        cases = ET.parse(tmp_path / f"{number}.xml").iter("testcase")
        assert sorted(case.find("failure") is not None for case in cases) == [False, False, False, True]


@pytest.mark.parametrize("steps", ["skip", "", "second 100"])
def test_a_case_that_no_longer_measures_fails_only_a_strict_run(middle_now, steps):
    middle_now(steps).assert_green()
    assert failures(middle_now(steps, **STRICT).assert_red(GROUP)) == {"Sort.Middle"}


def test_a_retry_does_not_overrule_a_failure(middle_now):
    gate = middle_now("time 200 200 200 100", "--repeat", "until-pass:2").assert_red(GROUP)
    assert sorted(gate.kinds.values()) == ["pass", "pass", "pass", "regressed"]


def test_googletests_own_filters_do_not_thin_a_group(middle_now):
    gate = middle_now("time 200", GTEST_FILTER="Scan.*", GTEST_TOTAL_SHARDS=4, GTEST_SHARD_INDEX=0).assert_red(GROUP)
    assert len(gate.results) == 4


def test_a_name_with_a_dash_is_a_case_of_its_own(grouped):
    grouped.plan({"Sort.Keys": "limit 50", "Sort.Keys-large": "limit 300", "Sort.Keys_large": "limit 50"}, WHOLE)
    assert failures(grouped.gate().assert_red(GROUP)) == {"Sort.Keys-large"}


def test_cases_that_would_share_a_baseline_both_fail(grouped):
    assert grouped.gate(TWINS=2).assert_red(GROUP).output.count("would share its baseline") == 2
    assert {item["test_case"] for item in grouped.stored().values()} == {"Twins.Test/0", "Twins.Test/1"}


def test_a_group_that_is_killed_leaves_an_error(middle_now):
    assert set(middle_now("interrupt; hang").assert_red(GROUP, "cugate.summary").kinds.values()) == {"error"}


def test_without_a_gpu_every_case_skips_or_fails(middle_now):
    lenient = middle_now(STEADY, CUDA_VISIBLE_DEVICES="none").assert_green()
    assert lenient.skipped == {GROUP}
    assert "no usable GPU" in lenient.summary
    strict = middle_now(STEADY, CUDA_VISIBLE_DEVICES="none", **STRICT).assert_red(GROUP, "cugate.summary")
    assert failures(strict) == set(AROUND)


def test_a_direct_run_shares_the_processes_that_confirm(grouped):
    grouped.variables["POINTS"] = 60
    grouped.record("--runs", "3")
    grouped.direct(program="whole", **STRICT)
    assert len(grouped.all_processes()) == 1

    output = grouped.direct(program="whole", status=1, SLOW="even")
    assert output.count("regressed on") == 30
    stored = list(grouped.stored().values())
    slower = [item for item in stored if item["verdict"] != "pass"]
    assert {item["test_case"] for item in slower} == {f"Crowd.Point/{point}" for point in range(0, 60, 2)}
    assert (len(stored), {item["verdict"] for item in slower}) == (60, {"regressed"})
    assert len(grouped.all_processes()) == 1 + len(slower[0]["runs"]) + 10


def test_a_direct_run_gives_a_doubtful_case_two_fresh_runs(grouped, middle_now):
    grouped.plan(AROUND | {"Sort.Middle": "time 200 100"}, WHOLE)
    grouped.direct(program="whole", **STRICT)
    assert [run["time_us"] for run in grouped.stored()["Sort.Middle/hot"]["runs"]] == [100, 100]


def test_a_direct_run_that_crashes_leaves_a_doubtful_case_an_error(grouped, middle_now):
    grouped.plan(AROUND | {"Sort.Middle": "time 200", "Sort.Last": "crash"}, WHOLE)
    grouped.direct(program="whole", status=None)
    assert grouped.stored()["Sort.Middle"]["verdict"] == "error"


def test_a_direct_run_on_an_exclusive_gpu_leaves_every_run_to_workers(grouped, middle_now):
    grouped.plan(AROUND | {"Sort.Middle": "time 200"}, WHOLE)
    assert "Sort.Middle/hot regressed" in grouped.direct(program="whole", status=1, EXCLUSIVE=1)
    assert len(grouped.all_processes()) == 1 + 2


@pytest.fixture
def with_fault(grouped):
    grouped.variables["POINTS"] = 2
    grouped.record("--runs", "3", FAULT="none")
    return lambda fault, **variables: grouped.gate(FAULT=fault, **variables)


def test_a_fault_outside_a_test_fails_its_suite_and_no_other(with_fault):
    with_fault("none", **STRICT).assert_green()
    faults = [f"{when} {what}" for when in ("set-up", "tear-down") for what in ("fails", "crashes", "vanishes")]
    for fault in [*faults, "set-up spoils the exit"]:
        assert failures(with_fault(fault).assert_red(GROUP)) == {"Faulty.Test"}, fault
    assert failures(with_fault("set-up hangs", CUGATE_TIMEOUT=1).assert_red(GROUP)) == {"Faulty.Test"}


def test_a_suite_that_skips_by_leaving_does_not_skip_the_others(with_fault):
    assert failures(with_fault("set-up skips", SLOW=" 1 ").assert_red(GROUP)) == {"Crowd.Point/1"}
    assert failures(with_fault("set-up skips", **STRICT).assert_red(GROUP)) == {"Faulty.Test"}
