from datetime import datetime

import pytest
from tool_inputs import GPU, KEYS, SORT_FILE, nvbench, plain, state


def step(repo, level, *options, reason="step", **keys):
    repo.accept(plain(level, **keys), *(options or ["--force"]), reason=reason)
    return repo.commit()


def run(repo, *arguments, status=0):
    return repo("history", "--baselines", "baselines", *arguments, "--json", "history.json", status=status)


def series(repo, *arguments, name=KEYS):
    run(repo, *arguments)
    return {item["name"]: item for item in repo.load("history.json")["series"]}[name]


def changes(found):
    return [round(item["change_percent"], 2) if "change_percent" in item else None for item in found["steps"]]


def test_ten_steps_of_one_percent_compound(repo):
    commits = [step(repo, 100 * 1.01**i, reason=f"step {i}") for i in range(11)]
    found = series(repo)
    assert found["drift_percent"] == pytest.approx(10.46, abs=0.01)
    assert changes(found) == [None] + [1] * 10
    assert [(item["commit"], item["reason"]) for item in found["steps"]] == [
        (commit, f"step {i}") for i, commit in enumerate(commits)
    ]
    dates = [datetime.fromisoformat(item["date"]) for item in found["steps"]]
    assert dates == sorted(set(dates))
    assert (found["test"], found["label"], found["device"], found["results"]) == ("Sort.Keys", "cold", GPU, [])


def test_since_a_tag(repo):
    step(repo, 50)
    repo.accept(plain(7, "Still.Test/cold"))
    step(repo, 100, reason="wider keys")
    tagged = repo.commit()
    repo.git("tag", "--annotate", "--message", "release", "v1")
    last = step(repo, 110, reason="stable\n::error::now")
    text = run(repo, "--since", "v1").stdout
    dates = [item["date"][:10] for item in series(repo, "--since", "v1")["steps"]]
    assert text == (
        f"{KEYS} on {GPU}: +10.0% in 1 step\n"
        f"  {dates[0]}  {tagged[:7]}  100.0 us              wider keys\n"
        f"  {dates[1]}  {last[:7]}  110.0 us   +10.0%     stable ::error::now\n"
        "\n"
        "1 of 2 measurements moved since v1\n"
    )
    assert repo.load("history.json")["since"] == "v1"


def test_since_a_time_before_the_folder(repo):
    start = repo.commit()
    step(repo, 100)
    step(repo, 120)
    assert changes(series(repo, "--since", start)) == [None, 20]


def test_since_a_release_branch(repo):
    step(repo, 100)
    repo.git("switch", "--create", "release")
    step(repo, 80)
    repo.git("switch", "main")
    assert changes(series(repo, "--since", "release")) == [None, 25]


def test_added_runs_and_edited_tolerances_are_no_steps(repo):
    step(repo, 100)
    step(repo, 108, "--add", device_id="b")
    step(repo, 101, "--add", device_id="b", runs=2)
    repo.edit(SORT_FILE, lambda suite: suite["entries"][0].update(tolerance={"percent": 9}))
    repo.commit()
    assert (changes(series(repo)), series(repo)["drift_percent"]) == ([None], 0)
    step(repo, 110)
    assert changes(series(repo)) == [None, 10]


def test_a_change_of_setup_is_a_step_of_unknown_size(repo):
    for level, keys in (100, {}), (110, {}), (20, {"method": "cupti"}), (22, {"method": "cupti"}):
        step(repo, level, **keys)
    assert changes(series(repo)) == [None, 10, None, 10]
    assert "+21.0% in 2 steps, not counting 1 change of setup" in run(repo).stdout


def test_drift_survives_a_rename_and_a_prune(repo):
    repo.accept(plain(7, "Still.Test/cold"))
    step(repo, 100)
    step(repo, 110)
    repo("rename", "--baselines", "baselines", "Sort.Keys", "Radix.Keys")
    repo.commit()
    repo("prune", "--baselines", "baselines", "--only", "Radix")
    repo.commit()
    assert run(repo).stdout == "0 of 1 measurement moved\n"
    step(repo, 121, name="Radix.Keys/cold")
    assert changes(series(repo, name="Radix.Keys/cold")) == [None, 10, 10]


def test_a_merge_is_one_step(repo):
    step(repo, 100)
    repo.git("switch", "--create", "branch")
    step(repo, 300)
    step(repo, 120, reason="tuned")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-edit", "branch")
    merge = repo.git("rev-parse", "HEAD").strip()
    repo.commit()
    found = series(repo)
    assert (changes(found), found["steps"][1]["commit"], found["steps"][1]["reason"]) == ([None, 20], merge, "tuned")


def test_a_broken_past_version_is_passed_over(repo):
    step(repo, 100)
    good = repo.text(SORT_FILE)
    repo.write(SORT_FILE, "<<<<<<< HEAD\n" + good)
    broken = repo.commit()
    repo.write(SORT_FILE, good)
    step(repo, 120)
    assert f"passed over {broken[:7]}:" in run(repo).stderr
    assert changes(series(repo)) == [None, 20]


def test_kept_results_are_pooled_by_commit_and_ordered_by_date(repo):
    first, second, third = step(repo, 100), repo.commit(), repo.commit()
    repo.write("kept/a.jsonl", plain(103, commit=third[:10]) + plain(101, commit=first))
    repo.write("kept/b.jsonl", plain(101, commit=second, runs=1))
    repo.write("kept/c.jsonl", plain(103, commit=second, runs=1))
    repo.write("kept/d.jsonl", plain(104, commit="--all") + plain(0, commit="invalid samples"))
    repo.write("kept/e.jsonl", plain(105))
    found = series(repo, "kept")["results"]
    assert [(item["source"], item.get("commit"), "date" in item, item["time_us"]) for item in found] == [
        ("kept/a.jsonl", first, True, 101),
        ("kept/b.jsonl", second, True, 102),
        ("kept/a.jsonl", third[:10], True, 103),
        ("kept/d.jsonl", "--all", False, 104),
        ("kept/e.jsonl", None, False, 105),
    ]
    assert series(repo, "kept", "--since", second)["results"] == found[1:]


def test_kept_results_need_no_baseline(repo):
    found = series(repo, repo.file(nvbench(state(100, N=1))), name="copy/N=1/cold")
    assert (found["steps"], found["axes"], found["results"][0]["time_us"]) == ([], {"N": 1}, 100)
    assert "drift_percent" not in found


def test_only(repo):
    repo.accept(plain(7, "Still.Test/cold"))
    step(repo, 100)
    run(repo, "--only", "Still")
    assert [item["name"] for item in repo.load("history.json")["series"]] == ["Still.Test/cold"]
    assert "no measurement matches" in run(repo, "--only", "Typo", status=2).stderr


def test_a_shallow_clone_is_flagged(repo):
    step(repo, 100)
    step(repo, 120)
    repo.git("clone", "--quiet", "--depth=1", repo.folder.as_uri(), "clone")
    assert "shallow" in repo("history", "--baselines", "clone/baselines").stderr


def test_outside_a_repository(tool):
    tool.accept(plain(100))
    assert "not in a repository" in run(tool, status=2).stderr


def test_nothing_committed_or_no_such_revision(repo):
    repo.accept(plain(100))
    assert "no baseline is committed" in run(repo, status=2).stderr
    assert "no revision 'v9'" in run(repo, "--since", "v9", status=2).stderr
