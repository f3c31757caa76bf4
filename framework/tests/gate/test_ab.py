"""cugate ab: two build trees, by turns, with no stored baseline."""

import json

import pytest
from outside_project import STEADY, STRICT


@pytest.fixture(scope="module")
def base_tree(new_tree):
    return new_tree("base").build()


@pytest.fixture
def ab(project, base_tree, tmp_path):
    def compare(base, head, *options, **settings):
        project.plan(base, "base_planned")
        project.plan(head)
        path = tmp_path / "verdicts.json"
        project.tool("ab", "--base", base_tree.tree, "--head", project.tree, "--json", path, *options, **settings)
        return {item["name"]: item for item in json.loads(path.read_text())["results"]}

    return compare


def kinds(results):
    return {name: item["verdict"] for name, item in results.items()}


def test_it_fails_the_slower_test_and_no_other(project, ab):
    base = {"Sort.Keys": STEADY, "Scan.Sum": STEADY, "Copy.Bytes": STEADY}
    results = ab(base, base | {"Sort.Keys": "time 110", "Copy.Bytes": "time 80"}, status=1)
    assert kinds(results) == {"Sort.Keys/hot": "regressed", "Scan.Sum/hot": "pass", "Copy.Bytes/hot": "improved"}
    assert project.entries() == {}
    assert "Sort.Keys/hot regressed" in project.follow(results["Sort.Keys/hot"]["rerun"], status=1)
    assert project.processes("Scan.Sum") == 0


def test_the_order_is_balanced(project, ab):
    ab({"Sort.Keys": STEADY}, {"Sort.Keys": STEADY}, **STRICT)
    order = "".join("A" if line.startswith("base") else "B" for line in project.log.read_text().split())
    assert len(order) >= 12
    assert {order[start : start + 4] for start in range(0, len(order), 4)} <= {"ABBA", "BAAB"}


def test_a_tighter_tolerance_catches_one_percent(ab):
    plans = {"Sort.Keys": "time 1000"}, {"Sort.Keys": "time 1010"}
    assert kinds(ab(*plans)) == {"Sort.Keys/hot": "pass"}
    assert kinds(ab(*plans, "--tolerance", "0.5%", status=1)) == {"Sort.Keys/hot": "regressed"}


def test_what_is_on_one_side_only_is_listed(project, ab):
    project.plan({"Copy.Bytes": STEADY}, "build_other")
    base = {"Sort.Keys": "time 100; second 100", "Old.Test": STEADY, "Scan.Sum": "time 100"}
    head = {"Sort.Keys": "time 100", "New.Test": STEADY, "Scan.Sum": "time 100; second 100"}
    reasons = {name: item["reason"] for name, item in ab(base, head, **STRICT).items() if item["verdict"] == "skipped"}
    sides = {"Old.Test": "base", "Sort.Keys/second": "base", "New.Test": "head", "Scan.Sum/second": "head"}
    sides["Copy.Bytes"] = "head"
    assert reasons == {name: f"{name} is only in the {side} build" for name, side in sides.items()}


def test_nothing_in_common_fails_in_strict_mode(ab):
    assert set(kinds(ab({"Old.Test": STEADY}, {"New.Test": STEADY}, status=1, **STRICT)).values()) == {"skipped"}


def test_advisory_measurements_gate_on_request(ab):
    plans = {"Sort.Keys": "advisory 100"}, {"Sort.Keys": "advisory 200"}
    assert kinds(ab(*plans)) == kinds(ab(*plans, "--gate-advisory", status=1)) == {"Sort.Keys/shaky": "regressed"}


@pytest.mark.parametrize("broken", ["time 100; fail", "crash", "time 100; @4 crash; @5 crash"])
def test_a_broken_test_on_either_side_fails_and_spares_its_neighbours(ab, broken):
    good = {"Sort.Keys": STEADY, "Scan.Sum": STEADY}
    for plans in ((good, good | {"Sort.Keys": broken}), (good | {"Sort.Keys": broken}, good)):
        results = ab(*plans, status=1)
        assert {item["test_case"] for item in results.values() if item["fails"]} == {"Sort.Keys"}
        assert results["Scan.Sum/hot"]["verdict"] == "pass"


def test_a_debug_build_is_not_comparable(ab):
    results = ab({"Sort.Keys": "debug 300"}, {"Sort.Keys": STEADY}, status=1, **STRICT)
    assert kinds(results) == {"Sort.Keys/hot": "not_comparable"}
