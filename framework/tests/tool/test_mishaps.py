"""Files and folders as real projects have them: links, merges, other systems' rules, full disks, other tools' quirks."""

import json
import resource
import signal
import subprocess

import pytest
from tool_inputs import GPU, KEYS, SORT_FILE, google, nvbench, plain, result, row, state


def test_the_baselines_own_runs_fail_a_strict_check_unless_they_were_accepted_as_a_change(tool):
    first, slower = tool.file(plain(100)), tool.file(plain(120))
    tool.accept(first)
    assert "nothing new was measured" in tool.check(first, status=1, CI="1").stdout
    tool.check(first, plain(100), CI="1")
    tool.accept(slower)
    tool.check(slower, CI="1")


def test_overlapping_results_are_added_once(tool):
    runs = plain(100, runs=15)
    tool.accept(runs[:10])
    tool.accept(runs[5:], "--add")
    assert len(tool.entries()[KEYS]["cards"][0]["times_us"]) == 15


@pytest.mark.parametrize(("value", "status"), [("false", 0), ("0", 0), ("OFF", 0), ("true", 1), ("woodpecker", 1)])
def test_ci_may_be_false(tool, value, status):
    tool.check(plain(100), status=status, CI=value)


def test_complete_fails_on_an_empty_shard_and_not_on_a_missing_advisory_measurement(tool):
    tool.accept(result(100), result(5, "Copy.Pinned", assertion={"advisory": "noisy"}))
    tool.check(result(100), "--complete")
    (tool.folder / "lost").mkdir()
    assert "lost holds no results" in tool.check(result(100), "lost", "--complete", status=1).stdout


def test_an_entry_is_made_advisory_by_hand_and_stays_so(tool):
    tool.accept(plain(100))
    tool.edit(SORT_FILE, lambda suite: suite["entries"][0].update(advisory=True))
    assert tool.verdicts(plain(200), CI="1") == {KEYS: "regressed"}
    tool.accept(plain(200), "--force")
    assert tool.entries()[KEYS]["advisory"] is True


def test_a_busy_gpu_is_offered_a_rerun_and_no_accept(tool):
    tool.accept(result(100))
    done = tool.check(result(200, busy=True, rerun="again"), status=1, CI="1")
    assert "accept" not in done.stdout and done.stdout.endswith("Next\n  again\n")


def test_the_offered_command_works_with_a_tolerance_and_for_a_percentile(tool):
    def lines(level):
        return plain(0, "sort", samples=[100] * 90 + [level] * 10)

    options = "--percentile", "95", "--tolerance", "0.5%"
    tool.accept(lines(1000), *options[:2])
    offered = tool.judge(lines(1015), *options, status=1)["sort/p95"]["accept"].replace('"..."', "meant")
    path = {"PATH": f"{tool.path.parent}:{tool.variables['PATH']}"}
    subprocess.run(["sh", "-c", offered], cwd=tool.folder, env=tool.variables | path, check=True)
    tool.check(lines(1015), *options)


@pytest.mark.parametrize("names", [("Sort.Pairs/cold", "Sort.Strings/cold"), ("Sort.Keys/n1", "Sort.Keys/n2")])
def test_branches_that_each_add_to_a_suite_merge(repo, names):
    repo.accept(plain(100))
    repo.edit(SORT_FILE, lambda suite: suite.update(tolerance={"percent": 7}))
    repo.commit()
    for branch, name in zip(("theirs", "ours"), names, strict=True):
        repo.git("switch", "--create", branch, "main")
        repo.accept(plain(50, name))
        repo.commit()
    repo.git("merge", "--no-edit", "theirs")
    found = repo.judge(plain(100), *(plain(50, name) for name in names), "--complete", CI="1")
    assert [item["comparison"]["tolerance_percent"] for item in found.values()] == [7, 7, 7]


def test_file_names_suit_macos_and_windows(tool):
    names = ["Gemm.A", "GEMM.A", "Aux.A", "com1.A"]
    tool.accept(*(plain(100, name) for name in names))
    tool.accept(plain(100, "gemm.A"))
    stems = [path.split("/")[1].split(".")[0].lower() for path in tool.baselines()]
    assert len(set(stems)) == 5 and not {"aux", "com1"} & set(stems)
    assert set(tool.verdicts(*(plain(100, name) for name in names), CI="1").values()) == {"pass"}
    assert "letter case" in tool.accept(plain(100, device=GPU.lower()), status=2).stderr


def test_googletests_spellings_of_a_type_are_one(tool):
    tool.accept(result(100, axes={"type": "std::pair<int, std::pair<int, float> >"}))
    found = tool.judge(result(100, axes={"type": "std::pair<int,std::pair<int,float>>"}), CI="1")
    assert [item["verdict"] for item in found.values()] == ["pass"]


def with_file_limit(tool, size, *arguments):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    words = [tool.path, *arguments, "--baselines", "baselines"]
    return subprocess.run(
        words, cwd=tool.folder, env=tool.variables, preexec_fn=limit, capture_output=True, check=False
    )


def test_a_linked_baseline_survives_a_full_disk_and_stays_a_link(tool):
    tool.accept(plain(100))
    link = tool.folder / SORT_FILE
    link.symlink_to(link.rename(tool.folder / "real.txt"))
    before, slower = tool.baselines(), tool.file(plain(200))
    assert with_file_limit(tool, 200, "accept", slower, "--reason", "full").returncode == 2
    assert tool.baselines() == before
    tool.accept(slower)
    assert link.is_symlink() and tool.verdicts(plain(200)) == {KEYS: "pass"}


def test_a_rename_reaches_a_linked_folder_and_can_be_finished(tool):
    tool.accept(plain(100), *(plain(100, f"Sort.Other{n}") for n in range(30)))
    folder = (tool.folder / SORT_FILE).parent
    folder.symlink_to(folder.rename(tool.folder / "real"))
    assert with_file_limit(tool, 3000, "rename", "Sort.Keys", "Radix.Keys").returncode == 2
    tool("rename", "--baselines", "baselines", "Sort.Keys", "Radix.Keys")
    assert tool.verdicts(plain(100), plain(100, "Radix.Keys/cold")) == {KEYS: "no_baseline", "Radix.Keys/cold": "pass"}


def test_output_that_cannot_be_written_is_an_error(tool):
    with open("/dev/full", "w") as full:
        assert subprocess.run([tool.path, "show", tool.file(plain(1))], cwd=tool.folder, stdout=full).returncode == 2


def test_github_gets_ten_annotations_of_a_level_with_the_worst_first(tool):
    tool.accept(*(plain(100, f"Sort.Case{n}") for n in range(30)))
    output = tool.check(*(plain(200 + n, f"Sort.Case{n}") for n in range(30)), "--annotations", status=1).stdout
    errors = [line for line in output.splitlines() if line.startswith("::error")]
    assert len(errors) == 10 and "Sort.Case29" in errors[0] and "And 21 more" in errors[-1]


def test_markdown_stays_under_githubs_limit_and_says_so(tool):
    tool.check(result(1, runs=0, error="x" * 2_000_000), "--markdown", "summary.md", status=1)
    assert len(tool.text("summary.md")) < 1 << 20 and "cut short" in tool.text("summary.md")


def test_text_that_is_not_json_is_quoted_with_the_way_to_get_json(tool):
    message = tool("show", tool.write("out.csv", "name,iterations\nBM,5\n"), status=2).stderr
    assert "line 1: name,iterations" in message and "--benchmark_out" in message and "--json" in message


def test_a_flood_of_empty_objects_is_refused(tool):
    assert "far more objects" in tool("show", tool.write("a.json", "[" + "{}," * 2_000_000 + "{}]"), status=2).stderr


@pytest.mark.parametrize("name", ["iterations", "real_time", "name", "skipped", "error_occurred", "Skipped"])
def test_a_google_counter_may_have_any_name(tool, name):
    text = json.dumps(google(row("BM", 100, last=0))).replace('"last": 0', f'"{name}": 256')
    found = tool.judge(tool.write("a.json", text))["BM"]
    assert (found["time_us"], found["counters"]) == (100, {name: 256})


@pytest.mark.parametrize("name", ["iterations", "repeats"])
def test_a_google_argument_may_have_the_name_of_an_option(tool, name):
    found = tool.judge(google(*(row(f"BM/{name}:{n}", n, repetitions=1) for n in (10, 20))))
    assert [item["axes"] for item in found.values()] == [{name: 10}, {name: 20}]


def test_google_work_may_be_a_constant_total_and_other_work_is_not_comparable(tool):
    def measured(iterations, total):
        return google(row("BM/manual_time", 1e5, iterations=iterations, bytes_per_second=total / iterations * 10))

    tool.accept(measured(5, 1200), measured(6, 1200))
    assert tool.verdicts(measured(4, 1200)) == {"BM/manual_time": "pass"}
    assert tool.verdicts(measured(5, 2400)) == {"BM/manual_time": "not_comparable"}


def test_another_programs_baseline_is_not_used_in_silence(tool):
    tool.accept(nvbench(state(100), program="sort"))
    assert "scan measured this, and sort its baseline" in tool.check(nvbench(state(100), program="scan")).stdout


def test_nvbench_states_given_twice_cards_and_multiprocessors(tool):
    def on(multiprocessors):
        measured = nvbench(*(state(100, N=1, device=device) for device in (0, 0, 1, 1)), devices=[GPU, GPU])
        for device in measured["devices"]:
            device["number_of_sms"] = multiprocessors
        return measured

    tool.accept(on(132))
    assert [len(entry["cards"]) for entry in tool.entries().values()] == [2, 2]
    assert set(tool.verdicts(on(66)).values()) == {"not_comparable"}
