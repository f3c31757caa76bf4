"""cugate_add_benchmark, on the programs of benchmarks/: Google Benchmark, a script, and nvbench's stand-in."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from benchmark_project import COPY, PLANS, SORT, STATE
from cugate_build import run
from outside_project import STRICT


@pytest.fixture
def collector(cugate):
    if not cugate.has_cuda:
        pytest.skip("the collector is built only with CUDA")


def test_an_unchanged_program_is_started_once_and_passes(bench):
    gate = bench.gate(**STRICT).assert_green()
    assert set(gate.kinds.values()) == {"pass"}
    assert len(gate.kinds) == 3 + 2 + 2 * 8 + 3
    assert [len(bench.runs(program)) for program in ("google", "script", "nvbench")] == [1, 1, 1]
    assert set(bench.gate("-L", "smoke").states) == {"cugate.begin", "google", "cugate.summary"}


def test_the_device_and_the_card_are_not_the_programs_word(bench):
    here = bench.gate().results
    assert here[f"{STATE}/cold"]["device"] == "Pretend GPU"
    assert here[f"{SORT}/manual_time"]["device"] == here["mm/64"]["device"] != "Pretend GPU"
    elsewhere = bench.only("nvbench", PRETEND_CARD="new").assert_green().results
    assert elsewhere[f"{STATE}/cold"]["runs"][0]["card"] != here[f"{STATE}/cold"]["runs"][0]["card"]


@pytest.mark.parametrize(
    ("program", "name", "failing"),
    [
        ("google", SORT, {f"{SORT}/manual_time"}),
        ("google", COPY, {f"{COPY}/manual_time"}),
        ("script", "mm/64", {"mm/64"}),
        ("nvbench", STATE, {f"{STATE}/cold", f"{STATE}/hot"}),
    ],
)
def test_a_slowdown_is_confirmed_alone_and_can_be_accepted(bench, program, name, failing):
    bench.change(program, {name: 105})
    gate = bench.only(program).assert_red(program)
    assert {name: kind for name, kind in gate.kinds.items() if kind != "pass"} == dict.fromkeys(failing, "regressed")
    assert len(bench.runs(program)) > 2
    assert all(names == {name} for names in bench.runs(program)[1:])
    result = gate.results[min(failing)]
    assert "regressed" in bench.follow(result["rerun"], status=8)
    for one in failing:
        bench.follow(gate.results[one]["accept"])
    bench.only(program).assert_green()


def test_an_axis_that_nvbench_cannot_narrow_brings_its_siblings(bench):
    bench.change("nvbench", {"2d/Order=a::less/Scale=0.5": 120})
    bench.only("nvbench").assert_red("nvbench")
    assert bench.runs("nvbench")[1] == {"2d/Order=a::less/Scale=0.5", "2d/Order=b/Scale=0.5"}


def test_a_failure_names_its_kernel(bench, collector):
    bench.change("nvbench", {STATE: 105})
    result = bench.only("nvbench").results[f"{STATE}/cold"]
    assert result["where"] == ["transform: 90.00 us -> 95.00 us, all of the change"]
    assert [kernel["name"] for kernel in result["profile"]["kernels"]] == ["prepare", "transform"]
    assert bench.runs("nvbench traced") == [{STATE}]
    trace = Path(result["trace"])
    assert trace.is_relative_to(bench.results) and '"name":"transform"' in trace.read_text()
    assert [span[2] for span in result["guilty_spans"]] == ["transform"]
    bench.change("nvbench", {STATE: 100})
    bench.only("nvbench").assert_green()
    assert not trace.exists()


def test_a_collector_that_fails_says_why_and_the_verdict_stands(bench, collector):
    bench.change("nvbench", {STATE: 105})
    gate = bench.only("nvbench", PRETEND_FAULT="another profiler is using CUPTI").assert_red("nvbench")
    assert gate.kinds[f"{STATE}/cold"] == "regressed"
    assert "the kernels of nvbench are unavailable: another profiler is using CUPTI" in gate.summary


def test_the_real_collector_reports_what_stops_it(bench, collector, tmp_path):
    (library,) = bench.prefix.rglob("libcugate_collector.so")
    if "sanitize" in bench.cugate.cache["CMAKE_CXX_FLAGS"] or shutil.which("nvidia-smi"):
        pytest.skip("it must load into Python, and find no driver")
    load = "import ctypes, sys; sys.exit(ctypes.CDLL(sys.argv[1]).InitializeInjection() - 1)"
    run(sys.executable, "-c", load, library, CUGATE_INTERNAL_TRACE=tmp_path)
    (trace,) = tmp_path.glob("*.trace")
    assert trace.read_text().startswith("fault cupti")


@pytest.mark.parametrize(
    ("program", "name", "step", "why"),
    [
        ("google", SORT, "throw", "no memory"),
        ("nvbench", STATE, "throttled", "the GPU was throttled"),
        ("nvbench", STATE, "throw", "no memory"),
        ("nvbench", STATE, "skip", "its test was skipped: too narrow"),
    ],
)
def test_a_mishap_fails_its_own_benchmark_and_no_other(bench, program, name, step, why):
    bench.change(program, {name: step})
    gate = bench.only(program).assert_red(program)
    for item in gate.results.values():
        assert item["fails"] == (item["name"] + "/").startswith(name + "/"), item
        assert why in item["reason"] if item["fails"] else item["verdict"] == "pass"


@pytest.mark.parametrize(
    ("step", "why"), [("crash", "killed by signal 6"), ("silent", "printed no plain samples"), ('"x"', "samples")]
)
def test_a_script_without_results_fails_and_prunes_nothing(bench, step, why):
    bench.change("script", dict.fromkeys(PLANS["script"], step))
    assert why in bench.gate("-R", "script").assert_red("script").results["script"]["reason"]
    assert why in bench.tool("prune", "--test-dir", "build", status=2)
    assert "mm/64" in bench.entries()


def test_nvbench_gets_its_own_timeout_where_ours_left_no_sample(bench):
    bench.change("nvbench", {STATE: "throttled at first"})
    bench.only("nvbench").assert_green()
    assert bench.runs("nvbench")[1:] == [{STATE}]


def test_a_google_programs_warm_up_neither_hides_nor_invents_a_slowdown(bench):
    many = {f"More/{number}": 100 for number in range(6)}
    bench.change("google", many)
    bench.record("-R", "^google$", "--runs", "5", "--force", WARM_UP=200_000)
    assert {
        time
        for name, entry in bench.entries().items()
        if "manual_time" in name
        for time in entry["cards"][0]["times_us"]
    } == {100}
    assert bench.gate("-R", "More/5", WARM_UP=200_000, **STRICT).assert_green().kinds == {"More/5/manual_time": "pass"}
    bench.change("google", many | {SORT: 110})
    assert bench.only("google", WARM_UP=200_000).assert_red("google").kinds[f"{SORT}/manual_time"] == "regressed"


def test_a_name_is_stored_under_its_first_part_and_is_found_where_version_2_put_it(bench):
    bench.change("script", {"Norm/rows=16/n=4096/cold": 100, "Norm/eps=0.1/cold": 100})
    bench.record("-R", "^Norm")
    (stored,) = bench.baselines.glob("*/Norm.json")
    suite = json.loads(stored.read_text())
    stored.unlink()
    for name, entry in zip(("eps%3d0.json", "n%3d4096.json"), suite["entries"], strict=True):
        stored.with_name(name).write_text(json.dumps(suite | {"entries": [entry]}))
    assert list(bench.only("script").assert_green().kinds.values()) == ["pass"] * 4


def test_the_shells_filter_hides_no_benchmark(bench):
    assert "entries removed: 0" in bench.tool("prune", "--test-dir", "build", BENCHMARK_FILTER="Sort")


def test_another_programs_load_on_the_gpu_is_noticed(bench):
    bench.change("nvbench", {STATE: 150})
    before = bench.entries()
    assert "another process" in bench.record("-R", STATE, status=1, PRETEND_BUSY=1)
    assert bench.entries() == before
    assert bench.only("nvbench", PRETEND_BUSY=1).kinds[f"{STATE}/cold"] == "inconclusive"


def test_a_debug_build_is_not_recorded(bench, tmp_path):
    (tmp_path / "main.cpp").write_text(
        r"""int main() { __builtin_puts(R"({"name": "a", "unit": "us", "samples": [1]})"); }"""
    )
    for level, status in (("-O0", 1), ("-O2", 0)):
        run("g++", "-g", level, "main.cpp", cwd=tmp_path)
        said = bench.alone("record", "samples", tmp_path / "a.out", options=["--host", "--runs", "1"], status=status)
        assert ("optimis" in said or "debug" in said) == (level == "-O0")


def test_a_recording_is_spread_over_the_gpus(bench):
    bench.record("-R", "^copy/", "--runs", "1", "--force", CUGATE_GPUS=2)
    assert [len(names) for names in bench.runs("nvbench")] == [2, 2]
    assert len({entry["cards"][0]["card"] for name, entry in bench.entries().items() if "copy/" in name}) == 2


def test_a_skip_without_a_baseline_is_no_failure(bench):
    bench.tool("prune", "--baselines", "baselines", "--only", STATE)
    bench.change("nvbench", {STATE: "skip"})
    assert bench.only("nvbench").assert_green().kinds[STATE] == "skipped"


def test_a_benchmark_that_vanishes_is_red_until_it_is_pruned(bench):
    bench.change("google", {COPY: None})
    bench.change("script", {"mm/64": None})
    gate = bench.gate(**STRICT).assert_red("cugate.summary")
    gone = {f"{COPY}/manual_time", "mm/64"}
    assert {name for name, item in gate.results.items() if item["fails"]} == gone
    before = set(bench.entries())
    bench.tool("prune", "--test-dir", "build")
    assert before - set(bench.entries()) == gone
    bench.gate(**STRICT).assert_green()


def test_without_a_gpu_it_skips_or_fails_and_keeps_its_baselines(bench):
    assert bench.gate(PRETEND_NO_GPU=1).assert_green().skipped == {"nvbench"}
    assert "no usable GPU" in bench.gate(PRETEND_NO_GPU=1, **STRICT).assert_red("nvbench").summary
    assert "entries removed: 0" in bench.tool("prune", "--test-dir", "build", PRETEND_NO_GPU=1)


def test_a_retry_does_not_overrule_a_failure(bench):
    bench.change("script", {"mm/64": "crash"})
    assert "a retry does not overrule" in bench.only("script", "--repeat", "until-pass:2").output
    assert len(bench.runs("script")) == 1


def test_shards_share_out_the_benchmarks(bench):
    first, second = (set(bench.gate(CUGATE_SHARD=f"{number}/2", **STRICT).assert_green().kinds) for number in (1, 2))
    assert (first | second, first & second) == (set(bench.entries()), set())


def test_ab_takes_turns_with_a_copy_of_the_tree(bench, tmp_path):
    base = shutil.copytree(bench.source, tmp_path / "base")
    script = bench.source / "samples.py"
    script.write_text(script.read_text().replace("json.loads(plan[name])", "110"))
    assert "mm/64 regressed" in bench.tool("ab", "--base", base / "build", "--head", "build", "-R", "mm/64", status=1)


def test_the_words_of_a_command_arrive_as_they_were_written(bench):
    bench.only("script").assert_green()
    assert bench.arguments() == ["a;b", "[", "", "two\nlines", str(bench.tree / "planned")]


def test_a_flag_that_an_older_nvbench_lacks_is_left_out(bench):
    bench.only("nvbench", OLD_NVBENCH=1).assert_green()
    assert "--min-time" in bench.arguments()


def test_nvbench_arguments_of_the_user_win(bench):
    own = ["--min-time", "2", "-b", "copy", "-a", "Elements[pow2]=[1:3:2]", "-a", "T=F64"]
    command = [sys.executable, "-S", "nvbench_stand_in.py", *own]
    bench.alone("record", "nvbench", *command, options=["--runs", "1"])
    assert bench.runs("nvbench") == [{"copy/Elements=2/T=F64", "copy/Elements=8/T=F64"}]
    bench.alone("check", "nvbench", *command)
    assert [word for word in bench.arguments() if word in ("--min-time", "--timeout")] == ["--min-time"]
    assert "measures one GPU" in bench.alone("check", "nvbench", *command, "-d", "all", status=2)
    assert "for an axis of copy" in bench.alone("check", "nvbench", *command, "-a", "Typo=1", status=2)


def test_google_arguments_of_the_user_win(bench):
    own = ["--benchmark_filter=Sort", "--benchmark_repetitions=2", "--benchmark_out=kept.json"]
    (bench.source / "own").mkdir()
    bench.alone("check", "google", "build/planned", *own, options=["--host", "--json", "verdicts.json"])
    results = json.loads((bench.source / "verdicts.json").read_text())["results"]
    assert [len(item["runs"][0]["samples_us"]) for item in results] == [2, 2]
    assert "benchmarks" in json.loads((bench.source / "kept.json").read_text())


def test_the_tool_alone_gates_a_command(bench, cugate):
    command = [sys.executable, "-S", "samples.py"]
    bench.alone("record", "samples", *command, options=["--runs", "6"])
    bench.alone("check", "samples", *command, **STRICT)
    bench.change("script", {"mm/64": 120})
    output = bench.alone("check", "samples", *command, status=1)
    assert ("transform: 90.00 us -> 110.0 us" in output) == cugate.has_cuda
    ignoring = bench.alone("check", "samples", *command, "--all", status=1)
    assert ("other names than those in CUGATE_ONLY" in ignoring) == cugate.has_cuda
    bench.follow(output.split("\nNext\n")[1].strip())
    bench.alone("check", "samples", *command, **STRICT)
    bench.change("script", {"mm/64": None})
    assert "mm/64 was skipped" in bench.alone("check", "samples", *command, status=1, **STRICT)


@pytest.mark.parametrize(
    ("call", "why"),
    [
        ("a COMMAND x BASELINES b", "FORMAT nvbench|google|samples"),
        ("other FORMAT google COMMAND x BASELINES b", "its command does not run"),
    ],
)
def test_a_wrong_call_is_refused(cugate, tmp_path, call, why):
    functions = Path(__file__).parents[2] / "cmake"
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(wrong NONE)\nadd_custom_target(other)\n"
        f'include("{functions}/cugate_functions.cmake")\n'
        f"cugate_add_benchmark({call})\n"
    )
    assert why in " ".join(cugate.configure(tmp_path, tmp_path / "build", status=1).split())
