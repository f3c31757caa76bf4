import json
import random
import time

import pytest
from tool_inputs import KEYS, SORT_FILE, plain, result


def suite_of(count, slower=(), runs=10):
    lines = (plain(120 if i in slower else 100, f"Sort.Test{i:03}/cold", runs) for i in range(count))
    return [line for test in lines for line in test]


def test_one_change_among_200_is_a_one_entry_diff(repo):
    repo.accept(suite_of(200))
    repo.commit()
    before = repo.entries()
    rerun = [line | {"samples": [line["samples"][0] * 1.002]} for line in suite_of(200, slower=[77])]
    assert "1 changed, 199 unchanged" in repo.accept(rerun, reason="stable now").stdout
    after = repo.entries()
    assert [name for name in after if after[name] != before[name]] == ["Sort.Test077/cold"]
    assert after["Sort.Test077/cold"]["reason"] == "stable now"
    assert int(repo.git("diff", "--numstat").split()[0]) <= 3  # the reason, the times, and at midnight the date


@pytest.mark.parametrize("options", [[], ["--force"], ["--add"], ["--only", "Sort"]])
def test_a_second_run_changes_nothing(tool, options):
    tool.accept(plain(100))
    slower = tool.file(plain(120, runs=3))
    tool.accept(slower, *options)
    before = tool.baselines()
    assert "wrote 0 files" in tool.accept(slower, *options, reason="again").stdout
    assert tool.baselines() == before


def test_only_the_chosen_tests_move(tool):
    tool.accept(suite_of(3))
    slower = tool.file(suite_of(3, slower=[0, 1]))
    tool.accept(slower, "--only", "Test001")
    assert list(tool.verdicts(slower, status=1).values()) == ["regressed", "pass", "pass"]


def test_force_replaces_what_did_not_change(tool):
    tool.accept(plain(100))
    tool.accept(plain(100.5), reason="ignored")
    assert tool.entries()[KEYS]["reason"] == "first"
    tool.accept(plain(100.5), "--force", reason="forced")
    assert tool.entries()[KEYS]["reason"] == "forced"


@pytest.mark.parametrize("keys", [{}, {"method": "cupti"}])
def test_tolerances_and_notes_set_by_hand_survive(tool, keys):
    by_hand = {"tolerance": {"percent": 7.5, "us": 2}, "note": "PCIe \u2260 NVLink"}
    tool.accept(plain(100))
    tool.edit(SORT_FILE, lambda suite: (suite.update(by_hand), suite["entries"][0].update(by_hand)))
    assert "1 changed" in tool.accept(plain(150, **keys)).stdout
    assert by_hand.items() <= tool.load(SORT_FILE).items()
    assert by_hand.items() <= tool.entries()[KEYS].items()


@pytest.mark.parametrize(
    "theirs",
    [
        lambda tool: tool.accept(plain(130, "Sort.Test001/cold")),
        lambda tool: tool.accept(plain(130, "Sort.Test003/cold")),
        lambda tool: tool.accept(plain(100, "Sort.Test003/cold", device_id="b"), "--add"),
        lambda tool: tool.accept(plain(5, "Sort.Test002a/cold")),
        lambda tool: tool.accept(plain(5, "Sort.Last/cold") + plain(5, "Sort.Zoo/cold")),
        lambda tool: tool("prune", "--baselines", "baselines", "--only", "Test001"),
        lambda tool: tool("prune", "--baselines", "baselines", "--only", "Test003"),
    ],
    ids=["previous", "next", "card", "insert", "ends", "prune previous", "prune next"],
)
def test_branches_that_touch_neighbouring_entries_merge(repo, theirs):
    repo.accept(suite_of(4))
    repo.commit()
    repo.git("switch", "--create", "theirs")
    theirs(repo)
    repo.commit()
    expected = repo.entries()
    repo.git("switch", "main")
    repo.accept(plain(120, "Sort.Test002/cold", runs=3), reason="ours")
    repo.commit()
    expected["Sort.Test002/cold"] = repo.entries()["Sort.Test002/cold"]
    repo.git("merge", "--no-edit", "theirs")
    assert repo.entries() == expected


def test_few_runs_move_the_level_and_keep_the_spread(tool):
    tool.accept(plain(100, spread=0.03))
    tool.accept(plain(150, runs=2, spread=0))
    entry = tool.entries()[KEYS]
    assert entry["cards"][0]["times_us"] == [150, 150]
    assert entry["earlier_spread"]["process"]["percent"] == pytest.approx(3, rel=0.1)
    assert tool.verdicts(plain(159, runs=1)) == {KEYS: "inconclusive"}


def test_another_cards_runs_are_added_only_on_request(tool):
    tool.accept(plain(100))
    other = tool.file(plain(100.4, device_id="b"))
    tool.accept(other)
    assert [card["card"] for card in tool.entries()[KEYS]["cards"]] == ["a"]
    assert "1 extended" in tool.accept(other, "--add").stdout
    assert [card["card"] for card in tool.entries()[KEYS]["cards"]] == ["a", "b"]
    assert "leave out --add" in tool.accept(plain(100, method="cupti"), "--add", status=1).stdout


def test_results_of_another_commit_or_a_dirty_tree_are_flagged(repo):
    old, head = repo.commit(), repo.commit()
    assert "warning" not in repo.accept(result(100, commit=head)).stdout
    assert f"at commit {old[:7]}, and {head[:7]} is checked out" in repo.accept(result(120, commit=old)).stdout
    assert "uncommitted changes" in repo.accept(result(140, commit=head, dirty=True)).stdout
    assert (repo.entries()[KEYS]["commit"], repo.entries()[KEYS]["dirty"]) == (head, True)


@pytest.mark.parametrize(("keys", "why"), [({"busy": True}, "busy"), ({"setup": {"build": "debug"}}, "debug build")])
def test_a_busy_gpu_and_a_debug_build_are_refused_and_the_rest_is_written(tool, keys, why):
    assert why in tool.accept(result(100, **keys), result(5, "Scan.Ints"), status=1).stdout
    assert list(tool.entries()) == ["Scan.Ints/cold"]


def test_busy_runs_stay_out_of_the_baseline(tool):
    tool.accept(result(100, runs=4), result(300, runs=2, busy=True))
    assert tool.entries()[KEYS]["cards"][0]["times_us"] == [100.1, 99.9, 100.1, 99.9]


def test_nothing_to_accept_is_no_success(tool):
    (tool.folder / "empty").mkdir()
    assert "no results" in tool.accept("empty", status=2).stderr
    assert "nothing was measured" in tool.accept(result(0, runs=0, skipped="no GPU"), status=1).stdout
    assert tool.baselines() == {}


def test_it_says_what_each_baseline_can_catch(tool):
    assert "  catches " in tool.accept(plain(100)).stdout
    assert "too noisy for its tolerance" in tool.accept(plain(100, "Noisy.Test/cold", spread=0.1)).stdout


@pytest.mark.parametrize("name", ["../../outside", "..", "a" * 5000, "nul\0", ".hidden/x"], ids=range(5))
def test_no_name_leads_out_of_the_folder(tool, name):
    results = tool.file(plain(100, name, device=name))
    tool.accept(results)
    assert [len(path.split("/")) for path in tool.baselines()] == [2]
    assert tool.verdicts(results) == {name: "pass"}


def test_accepts_at_once_lose_nothing(tool):
    tool.accept(suite_of(200, runs=2))
    inputs = [tool.file(plain(100, f"Sort.Writer{i}/cold")) for i in range(8)]
    writers = [tool.start("accept", name, "--baselines", "baselines", "--reason", "race") for name in inputs]
    assert [writer.wait() for writer in writers] == [0] * 8
    assert len(tool.entries()) == 208


def test_killing_it_leaves_every_file_whole(tool):
    suites, tests = 24, 10
    chance = random.Random(1)

    def arguments(level):
        lines = [plain(level, f"S{i:02}.T{j}/cold", runs=1)[0] for i in range(suites) for j in range(tests)]
        return "accept", tool.write("all.jsonl", lines), "--baselines", "baselines", "--force", "--reason", "moved"

    started = time.monotonic()
    tool(*arguments(100))
    lifetime = time.monotonic() - started
    paths = sorted((tool.folder / "baselines").glob("*/*.json"))
    levels = dict.fromkeys(paths, 100)
    for level in range(101, 201):
        # Writing is a small part of its life, so every other kill waits for a file to be touched.
        watched, delay = chance.choice(paths), chance.uniform(0, lifetime)
        untouched = watched.stat().st_mtime_ns
        with tool.start(*arguments(level)) as writer:
            if level % 2:
                time.sleep(delay)
            else:
                while writer.poll() is None and watched.stat().st_mtime_ns == untouched:
                    pass
            writer.kill()
        for path in paths:
            found = [entry["cards"][0]["times_us"][0] for entry in json.loads(path.read_bytes())["entries"]]
            assert found in ([levels[path]] * tests, [level] * tests)
            levels[path] = found[0]

    tool(*arguments(300))
    assert len(tool.baselines()) == suites
    assert set(tool.verdicts("all.jsonl").values()) == {"pass"}
