"""A user's own number is gated like a time."""

from outside_project import STRICT

SCRATCH = "Sort.Keys/hot/scratch"


def test_it_is_recorded_fails_is_shown_and_is_accepted(project):
    project.plan({"Sort.Keys": "mebibytes 64"})
    assert f"new        {SCRATCH}  64 MiB" in project.record()
    assert project.gate(**STRICT).assert_green().kinds == {"Sort.Keys/hot": "pass", SCRATCH: "pass"}

    project.plan({"Sort.Keys": "mebibytes 4096"})
    grown = project.gate().assert_red("Sort.Keys")
    assert grown.kinds == {"Sort.Keys/hot": "pass", SCRATCH: "regressed"}
    assert f"{SCRATCH} regressed" in grown.output
    assert "baseline  64 MiB" in grown.output and "now       4 GiB" in grown.output
    assert "4 GiB" in project.tool("show", project.results)

    project.follow(grown.next_command)
    project.gate(**STRICT).assert_green()


def test_zero_is_a_level(project):
    project.plan({"Sort.Keys": "mebibytes 0"})
    project.record()
    project.gate(**STRICT).assert_green()
    project.plan({"Sort.Keys": "mebibytes 1"})
    assert "+1 MiB" in project.gate().assert_red("Sort.Keys").summary


def test_its_direction_counts_and_one_without_a_direction_is_a_note(project):
    project.plan({"Sort.Keys": "hits 90"})
    project.record()
    project.plan({"Sort.Keys": "hits 99"})
    better = project.gate(**STRICT).assert_green()
    assert better.kinds == {"Sort.Keys/hot": "pass", "Sort.Keys/hot/hits": "improved"}
    assert better.results["Sort.Keys/hot"]["counters"] == {"note": 99}
    project.plan({"Sort.Keys": "hits 81"})
    assert project.gate().assert_red("Sort.Keys").results["Sort.Keys/hot/hits"]["comparison"]["change_percent"] == -10


def test_dropping_it_fails_a_strict_run(project):
    project.plan({"Sort.Keys": "mebibytes 64"})
    project.record()
    project.plan({"Sort.Keys": "time 100"})
    assert project.gate(**STRICT).assert_red("Sort.Keys").kinds[SCRATCH] == "skipped"
