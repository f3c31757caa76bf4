"""`cugate history` over the results of many nights."""

import math
import shlex

import pytest
from test_formats import validate
from tool_inputs import KEYS, plain, result, verdict_file

NIGHTS = 12


def commits_of(repo, count=NIGHTS):
    """Made in one second, as by a rebase, so that only their parents order them."""
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.invalid> 1800000000 +0000\ndata 2\n{number % 10}\n"
        + ("from refs/heads/main^0\n" if number == 0 else "")
        for number in range(count)
    )
    repo.git("fast-import", "--quiet", input=stream)
    return repo.git("rev-list", "--reverse", f"--max-count={count}", "main").split()


def level(night, step_at=None, factor=1.015):
    return (100 + 0.15 * math.sin(2.4 * night)) * (factor if step_at is not None and night >= step_at else 1)


def history(repo, *arguments):
    done = repo("history", *(arguments or ["kept"]), "--json", "history.json")
    found = repo.load("history.json")
    validate("history", found)
    points = {series["name"]: [point["commit"] for point in series["change_points"]] for series in found["series"]}
    return done, found, points


def test_steps_are_grouped_and_put_at_their_commits(repo):
    commits = commits_of(repo, 3 * NIGHTS)[::3]
    steps = {KEYS: (6, 1.03), "Sort.Pairs/cold": (6, 1.015), "Scan.Sum/cold": (9, 0.9), "Still.Test/cold": (0, 1)}
    for night, commit in enumerate(commits):
        lines = [plain(level(night, *step), name, runs=1, commit=commit)[0] for name, step in steps.items()]
        repo.write(f"kept/{commit}.jsonl", lines)
    done, found, points = history(repo)
    assert points == dict(zip(steps, [[commits[6]], [commits[6]], [commits[9]], []], strict=True))
    assert found["series"][1]["change_points"][0]["change_percent"] == pytest.approx(3, abs=0.1)
    slower, faster = found["change_groups"]
    assert (slower["series"], slower["good"], slower["bad"], slower["commits"]) == ([1, 2], commits[5], commits[6], 3)
    assert shlex.split(slower["bisect"]) == [
        *("cugate", "bisect", "--good", commits[5], "--bad", commits[6]),
        *("-R", r"^Sort\.Keys$", "--tolerance", "1.5%,0us", "--test-dir", "build"),
    ]
    assert "bisect" not in faster
    assert f"2 measurements stepped at {commits[6][:7]}" in done.stdout
    assert slower["bisect"] in done.stdout
    assert done.stdout.endswith("3 of 4 measurements stepped in the kept results\n")
    own = "--benchmark b --format samples -- ./b"
    assert history(repo, "kept", "--bisect-with", own)[1]["change_groups"][0]["bisect"].endswith(own)
    assert history(repo, "kept", "--since", commits[6])[2][KEYS] == []


def test_what_json_wrote_for_each_night_gives_the_same_steps(repo):
    commits = commits_of(repo)
    for night, commit in enumerate(commits):
        software = {"driver": "570" if night < 7 else "580"}
        repo.write(f"kept/{night}.json", result(level(night, 7), axes={"n": 8}, commit=commit, software=software))
        repo("history", f"kept/{night}.json", "--json", f"short/{night}.json")
    groups = history(repo)[1]["change_groups"]
    assert (groups[0]["commit"], groups[0]["differences"]) == (commits[7], ["driver 570 -> 580"])
    assert history(repo, "short")[1]["change_groups"] == groups
    assert "holds cugate-history, not results" in repo.check("short", status=2).stderr


def test_a_history_of_the_last_release_is_read(repo):
    commits = commits_of(repo)
    kept = [{"source": "a", "commit": commit, "time_us": level(night, 5)} for night, commit in enumerate(commits)]
    series = {"name": KEYS, "test": "Sort.Keys", "label": "cold", "device": "GPU", "steps": [], "results": kept}
    repo.write("kept/old.json", {"format": "cugate-history", "version": 1, "series": [series]})
    assert history(repo)[2] == {KEYS: [commits[5]]}
    kept[3]["conditions"] = 2
    repo.write("kept/old.json", {"format": "cugate-history", "version": 1, "series": [series]})
    assert "no such conditions" in repo("history", "kept", status=2).stderr


def test_a_driver_that_changed_within_a_commit_gets_no_bisect(repo):
    commits = commits_of(repo)
    commits[6] = commits[5]
    for night, commit in enumerate(commits):
        software = {"driver": "570" if night < 6 else "580"}
        repo.write(f"kept/{night}.json", result(level(night, 6), commit=commit, software=software))
    done, found, _ = history(repo)
    (group,) = found["change_groups"]
    assert (group["good"], group["bad"], "bisect" in group) == (commits[5], commits[5], False)
    assert "measured at both levels" in done.stdout


@pytest.mark.parametrize("other", [{"method": "cupti"}, {"device": "NVIDIA H200"}, {"device_id": "b"}])
def test_another_setup_device_or_card_is_no_step(repo, other):
    for night, commit in enumerate(commits_of(repo)):
        repo.write(f"kept/{night}.jsonl", plain(level(night, 6, 1.03), commit=commit, **(other if night >= 6 else {})))
    assert history(repo)[1]["change_groups"] == []


def test_a_commit_counts_once_however_often_it_was_measured(repo):
    commits = commits_of(repo)
    for night, commit in enumerate(commits + commits[-1:] * 3):
        repo.write(f"kept/{night}.json", verdict_file(result(level(night, NIGHTS - 1), commit=commit)))
    _, found, points = history(repo)
    assert (len(found["series"][0]["results"]), points) == (NIGHTS, {KEYS: []})


def test_results_that_cannot_be_placed_are_named(repo):
    for night, commit in enumerate(commits_of(repo)):
        repo.write(f"kept/{night}.json", result(level(night), commit=commit))
    for night in range(3):
        repo.write(f"kept/nameless{night}.json", result(150))
        repo.write(f"kept/other{night}.json", result(150, commit=f"{night:040}"))
    repo.write("kept/shared.json", result(150, commit=commit, busy=True))
    done, _, points = history(repo)
    assert points == {KEYS: []}
    assert "kept/nameless0.json and 2 other files name no commit" in done.stderr
    assert "kept/other0.json and 2 other files are of commits that HEAD does not descend from" in done.stderr
    assert "kept/shared.json have runs that shared the GPU" in done.stderr
    assert "so no step was looked for" in history(repo, "kept/nameless0.json")[0].stdout


def test_without_git_the_names_of_the_files_give_the_order(tool):
    for night in range(NIGHTS):
        tool.write(f"kept/night{night}.jsonl", plain(level(night, 8), commit=f"{99 - night:07}"))
    done, _, points = history(tool)
    assert points == {KEYS: ["0000091"]}
    assert "the names of the files give their order" in done.stderr
    assert "no results in this folder" in tool("history", "baselines", status=2).stderr
    assert "give a folder of kept results" in tool("history", status=2).stderr


def test_overall_informs_and_does_not_fail(tool):
    def suite(level, **keys):
        return [line for number in range(30) for line in plain(level, f"Suite.Test{number}/cold", **keys)]

    tool.accept(suite(100))
    for card in "ab":
        text = tool.check(suite(101.2, runs=3, device_id=card), "--json", "verdicts.json").stdout
        overall = tool.load("verdicts.json")["overall"]
        assert 0 < overall["low_percent"] < overall["change_percent"] == pytest.approx(1.2, abs=0.05)
        assert text.splitlines()[1].startswith("Overall +1.2% [")
        assert ("could explain" in text) == ("card_percent" in overall) == (card == "b")
    validate("results", tool.load("verdicts.json"))
