"""check --against shows a reviewer how a branch loosens its own gate."""

import shutil

import pytest
from tool_inputs import GPU, KEYS, SORT_FILE, result


@pytest.fixture
def branch(repo):
    repo.accept(result(100), result(5, "Scan.Ints"))
    repo.commit()
    repo.git("switch", "--create", "branch")
    return repo


def changes(tool, *options, measured=None):
    done = tool.check(measured or result(100), "--against", "main", "--json", "out.json", *options, status=None)
    found = tool.load("out.json")["baseline_changes"]
    assert all(change in done.stdout for change in found)
    return found


def test_nothing_differs_after_reformatting(branch):
    branch.edit(SORT_FILE, lambda suite: None)
    assert changes(branch) == []


def test_a_moved_baseline_is_listed_with_its_reason(branch):
    branch.accept(result(120), reason="stable now")
    branch.commit()
    assert changes(branch) == [f"{KEYS} on {GPU}: 100.0 us -> 120.0 us (+20.0%), reason: stable now"]


def test_tolerances_of_every_kind_are_listed(branch):
    branch.edit(SORT_FILE, lambda suite: suite.update(tolerance={"percent": 30}))
    branch.edit(SORT_FILE, lambda suite: suite["entries"][0].update(tolerance={"us": 9}))
    loosened = result(100, assertion={"tolerance": {"percent": 50}, "advisory": "flaky"})
    assert changes(branch, "--tolerance", "40%", measured=loosened) == [
        f"the suite Sort on {GPU}: tolerance unset -> 30%",
        f"{KEYS} on {GPU}: tolerance unset -> 9us",
        "every tolerance is overridden with 40%",
        f"{KEYS}, in its source: asserted tolerance unset -> 50%, made advisory",
    ]


def test_a_widened_spread_is_listed(branch):
    wide = {"process": {"percent": 50, "df": 9}}
    branch.edit(SORT_FILE, lambda suite: suite["entries"][0].update(earlier_spread=wide))
    assert changes(branch) == [f"{KEYS} on {GPU}: spread 0.11% -> 35%"]


def test_removed_and_untracked_files_are_listed(branch):
    shutil.rmtree(branch.folder / "baselines")
    branch.accept(result(100), result(7, "New.Test"))
    assert changes(branch) == [f"New.Test/cold on {GPU}: added at 7.000 us", f"Scan.Ints/cold on {GPU}: removed"]


def test_a_branch_can_repair_a_baseline_that_the_target_broke(branch):
    good = branch.text(SORT_FILE)
    branch.git("switch", "main")
    branch.write(SORT_FILE, "<<<<<<< HEAD\n" + good)
    branch.commit()
    branch.git("switch", "branch")
    found = changes(branch)
    assert found[0].startswith("cannot be read on the target branch: main:NVIDIA_H100_80GB_HBM3/Sort.json")
    assert found[1:] == [f"{KEYS} on {GPU}: added at 100.0 us"]


def test_the_variable_stands_for_the_option(branch):
    branch.accept(result(120))
    assert "Differs from the target branch" in branch.check(result(120), CUGATE_AGAINST="main").stdout


@pytest.mark.parametrize("revision", ["origin/main", "--all", "main..branch"])
def test_an_unknown_revision_is_an_error(branch, revision):
    assert f"no revision '{revision}'" in branch.check(result(100), f"--against={revision}", status=2).stderr
