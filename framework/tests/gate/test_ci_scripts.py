"""The scripts that the workflows in ci/github call."""

import os
import shutil
from pathlib import Path

import pytest
from cugate_build import SOURCE, git
from outside_project import STEADY, STRICT

SUITE = {f"Sort.Case{n}": STEADY for n in range(5)}


@pytest.fixture
def script(project):
    path = f"{Path(project.cugate.ctest).parent}{os.pathsep}{os.environ['PATH']}"
    return lambda name, *words, **settings: (
        project.run(SOURCE / "ci" / name, *words, PATH=path, **STRICT, **settings).stdout
    )


def test_gate_ends_with_the_summary(recorded, script):
    output = script("gate.sh", "build")
    assert output.endswith((recorded.tree / "cugate-summary/summary.txt").read_text())
    assert "The gate holds (strict): 1 pass" in script("gate.sh", "build", "-R", "Sort")


def test_gate_writes_githubs_summary_and_annotations(recorded, script, tmp_path):
    recorded.plan({"Sort.Keys": "time 200", "Scan.Sum": STEADY})
    assert "::error" not in script("gate.sh", "build", status=1)
    output = script("gate.sh", "build", status=1, GITHUB_STEP_SUMMARY=tmp_path / "step.md")
    assert "\n::error file=planned_test.cpp,line=" in output
    assert (tmp_path / "step.md").read_text().startswith("## The gate fails")


def test_annotations_start_at_the_top_of_the_checkout_when_the_project_is_below_it(recorded, sort_now):
    inner, outer = recorded.source / ".git", recorded.source.parent / ".git"
    inner.rename(outer)
    try:
        gate = sort_now("time 200").assert_red("Sort.Keys")
    finally:
        outer.rename(inner)
    assert recorded.stored()["Sort.Keys/hot"]["file"] == "Ann's project/planned_test.cpp"
    annotations = (recorded.tree / "cugate-summary/annotations.txt").read_text()
    assert annotations.startswith("::error file=Ann's project/planned_test.cpp,line=")
    assert "\nAnn's project/planned_test.cpp:" in gate.output


def test_gate_fails_when_the_label_matches_nothing(script, tmp_path):
    (tmp_path / "CTestTestfile.cmake").write_text("add_test(unit true)\n")
    assert "did not get as far as a summary" in script("gate.sh", tmp_path, status=1)


def test_gate_never_shows_an_earlier_summary(recorded, script):
    script("gate.sh", "build")
    assert "The gate holds" not in script("gate.sh", "build", "-R", "Typo", status=1)


@pytest.fixture
def shards(project, script, tmp_path):
    """Runs two shards, and returns their results and the tests that each measured."""
    project.plan(SUITE)
    project.record()

    def run_both(plan, statuses=(0, 0)):
        project.plan(plan)
        found = {}
        for number, status in enumerate(statuses, 1):
            script("shard.sh", "build", number, 2, status=status)
            tests = [item["test_case"] for item in project.stored().values()]
            found[shutil.move(project.results, tmp_path / f"results-{number}")] = tests
        return found

    return run_both


def test_shards_cover_each_test_once_and_a_lost_one_fails(project, script, shards, tmp_path):
    found = shards(SUITE)
    assert sorted(test for tests in found.values() for test in tests) == list(SUITE)
    assert sorted(map(len, found.values())) == [2, 3]

    merge = ["merge.sh", project.tool_path, "baselines", tmp_path / "summary"]
    assert "The gate holds (strict): 5 pass" in script(*merge, *found)
    assert "it has a baseline and no result" in script(*merge, next(iter(found)), status=1)


def test_a_regression_fails_its_shard_and_the_merge(project, script, shards, tmp_path):
    found = shards(SUITE | {"Sort.Case1": "time 200"}, (0, 1))
    step = tmp_path / "step.md"
    script("merge.sh", project.tool_path, "baselines", tmp_path / "summary", *found, status=1, GITHUB_STEP_SUMMARY=step)
    assert "4 pass, 1 regressed" in step.read_text()


def test_refresh_leaves_a_patch_of_new_and_changed_baselines(recorded, script):
    recorded.commit()
    recorded.plan({"Sort.Keys": "time 200", "Scan.Sum": STEADY, "Copy.Bytes": STEADY})
    reason = "it's $(slower); on purpose"
    script("refresh.sh", recorded.tool_path, "build", "baselines", "--reason", reason, "-R", "")
    assert git(recorded.source, "diff", "--cached") == ""

    git(recorded.source, "reset", "--hard")
    git(recorded.source, "clean", "-df")
    recorded.gate(**STRICT).assert_red("Sort.Keys", "Copy.Bytes")
    git(recorded.source, "apply", "build/baselines.patch")
    recorded.gate(**STRICT).assert_green()
    assert recorded.entries()["Sort.Keys/hot"]["reason"] == reason


def test_refresh_fails_when_a_test_does(recorded, script):
    recorded.plan({"Sort.Keys": "time 100; fail", "Scan.Sum": STEADY})
    assert "refused" in script("refresh.sh", recorded.tool_path, "build", "baselines", status=1)


def test_keep_adds_a_night_and_survives_one_without_results(recorded, script, tmp_path):
    recorded.commit()
    keep = ["keep.sh", recorded.tool_path, "build", tmp_path / "nights"]
    script("gate.sh", "build")
    assert "no step was looked for" in script(*keep, GITHUB_STEP_SUMMARY=tmp_path / "step.md")
    assert "    Sort.Keys/hot" in (tmp_path / "step.md").read_text()
    shutil.rmtree(recorded.tree / "cugate-summary")
    assert "This night has no results" in script(*keep)
    assert len(list((tmp_path / "nights").iterdir())) == 1
