"""Every kind of GoogleTest test, and baselines that follow a case's value and not its position."""

import pytest
from outside_project import KEY_TYPES, STRICT

TESTS = {
    "Plain.Test",
    "Plain.PerfTest",
    "Fixture.Test",
    "Sizes/Values.Test/0",
    "Sizes/Values.Test/1",
    "Frames.Test/0",
    "Named.Test/tall",
    "Sweep.Test/rows_100_memory_pinned",
    "Sweep.Test/rows_200_memory_pinned",
    "Convert.Test/in_int8_t_bytes_1KiB_out_half",
    "Convert.Test/in_uint32_t_bytes_1KiB_out_half",
    "Typed/0.Test",
    "Typed/1.Test",
}


def test_each_kind_passes_and_fails_and_is_accepted(shapes):
    assert shapes.gate(**STRICT).assert_green().kinds == {f"{test}/hot": "pass" for test in TESTS}
    for item in shapes.gate(SCALE=2).assert_red(*TESTS).results.values():
        assert "1 changed; wrote 1 file" in shapes.follow(item["accept"])
    shapes.gate(SCALE=2, **STRICT).assert_green()


def test_a_value_at_the_front_borrows_no_baseline(shapes):
    kinds = shapes.gate("-R", "Values", VALUES="50 100 200").assert_green().kinds
    assert [kinds[f"Sizes/Values.Test/{n}/hot"] for n in range(3)] == ["no_baseline", "pass", "pass"]


def test_a_point_at_the_front_borrows_no_baseline(shapes):
    results = shapes.gate("-R", "Sweep", ROWS="50 100 200").assert_green().results.values()
    assert {item["axes"]["rows"]: item["verdict"] for item in results} == {50: "no_baseline", 100: "pass", 200: "pass"}


def test_a_type_at_the_front_borrows_no_baseline(shapes):
    try:
        results = shapes.build("-DKEY_TYPES=char,short,int").gate("-R", "Typed").assert_green().results.values()
    finally:
        shapes.build(KEY_TYPES)
    verdicts = {item["axes"]["type"]: item["verdict"] for item in results}
    assert verdicts == {"char": "no_baseline", "short": "pass", "int": "pass"}


def test_a_removed_value_leaves_an_orphan(shapes):
    results = shapes.gate(VALUES="200", **STRICT).assert_red("cugate.summary").verdicts["results"]
    assert [item["axes"] for item in results if item["fails"]] == [{"value": 100}]


def test_a_duplicate_value_is_an_error(shapes):
    gate = shapes.gate(VALUES="100 200 100").assert_red("Sizes/Values.Test/0", "Sizes/Values.Test/2")
    assert "has the same parameter" in gate.summary


def test_a_duplicate_point_is_an_error(shapes):
    assert "two points of a sweep" in shapes.gate(ROWS="100 100").assert_red("shapes.NOT_LISTED").summary


def test_a_parameter_that_prints_as_bytes_is_an_error(shapes):
    assert "name generator" in shapes.gate(OPAQUE=1).assert_red("Opaque.Test/0").summary


def test_a_point_skips_with_its_reason(shapes):
    gate = shapes.gate(ROWS="100 200 5000", **STRICT).assert_green()
    assert gate.skipped == {"Sweep.Test/rows_5000_memory_pinned"}
    assert "1 skipped: too many rows" in gate.summary


@pytest.mark.parametrize("fault", ["suite_setup_fails", "teardown_fails", "suite_teardown_fails"])
def test_a_failing_fixture_voids_the_measurement(shapes, fault):
    shapes.gate(FIXTURE=fault).assert_red("Fixture.Test")
    before = shapes.entries()
    shapes.record(status=1, FIXTURE=fault, SCALE=2)
    assert [name for name, entry in shapes.entries().items() if entry == before[name]] == ["Fixture.Test/hot"]
