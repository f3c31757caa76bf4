"""The whole gate on a real card, with slowdowns that are planted and gross."""

import contextlib
import csv
import json
import os
import shutil
import subprocess
import time

import pytest

SUBJECT = os.environ["CUGATE_SUBJECT"]
TOOL = os.environ["CUGATE_TOOL"]


class Project:
    def __init__(self, folder):
        self.folder = folder

    def start(self, test, wrapper=(), **variables):
        return subprocess.Popen(
            [*wrapper, SUBJECT, f"--gtest_filter={test if '.' in test else 'Subject.' + test}"],
            cwd=self.folder,
            env={**os.environ, "CUGATE_STRICT": "0", **{name: str(value) for name, value in variables.items()}},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, test, wrapper=(), **variables):
        with self.start(test, wrapper, **variables) as process:
            self.output = process.communicate()[0]
        print(self.output)
        return process.returncode

    def results(self):
        documents = (json.loads(path.read_text()) for path in (self.folder / "cugate-results").rglob("*.json"))
        return {document["name"].removeprefix("Subject."): document for document in documents}

    def verdicts(self):
        return {name: result["verdict"] for name, result in self.results().items()}

    def accept(self):
        command = [TOOL, "accept", "cugate-results", "--baselines", "baselines", "--reason", "test"]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    """A strict run without baselines gathers the runs for them."""
    project = Project(tmp_path_factory.mktemp("recorded"))
    for test in ("Spin", "Juggle"):
        assert project.run(test, CUGATE_STRICT=1) == 1
        assert all(len(result["runs"]) == 10 for result in project.results().values())
        assert project.accept().returncode == 0
    return project.folder / "baselines"


@pytest.fixture
def fresh(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def project(fresh, recorded):
    shutil.copytree(recorded, fresh.folder / "baselines")
    return fresh


def wait_for(path):
    deadline = time.monotonic() + 30
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def holding(project, test, **variables):
    """Another project's process, which has begun `test` and is killed at the end."""
    folder = project.folder / "other"
    folder.mkdir()
    with Project(folder).start(test, TURNS=folder / "turns", **variables) as other:
        try:
            wait_for(folder / "turns")
            yield folder
        finally:
            other.kill()


def test_unchanged_ptx_only_code_passes_in_any_order(project):
    for seed in (1, 2, 3):
        assert project.run("Subject.Spin:Subject.Juggle", GTEST_SHUFFLE=1, GTEST_RANDOM_SEED=seed) == 0
        assert set(project.verdicts().values()) == {"pass"}


def test_idling_first_changes_no_verdict(project):
    assert project.run("Juggle", IDLE_S=60) == 0
    assert project.verdicts() == {"Juggle/cold": "pass"}
    assert len(project.results()["Juggle/cold"]["runs"]) == 1


def test_host_work_hidden_by_the_gate_kernel_fails(project):
    assert project.run("Spin", HOST_US=1000) == 1
    cold = project.results()["Spin/cold"]
    assert cold["verdict"] == "regressed" and "keeps the CPU" in cold["reason"]
    assert abs(cold["comparison"]["change_percent"]) < 2


def test_spilled_registers_are_named(project):
    assert project.run("Juggle", SPILL=1) == 1
    lines = project.output.splitlines()
    assert any(line.startswith("  changed   juggle<2>:") and "local memory 0 -> " in line for line in lines)


def test_added_synchronisation_is_named(project):
    assert project.run("Spin", SYNCHRONISE=1) == 1
    assert "synchronisations 0 -> 1" in project.output


def test_confirmation_has_the_memory_that_the_test_held(fresh):
    fresh.run("HoldsMostOfTheMemory")
    fresh.accept()
    assert fresh.run("HoldsMostOfTheMemory", SPIN_US=300) == 1
    result = fresh.results()["HoldsMostOfTheMemory/cold"]
    assert (result["verdict"], len(result["runs"])) == ("regressed", 2)


def test_delay_is_attributed_to_its_phase(fresh):
    fresh.run("Phases")
    fresh.accept()
    assert fresh.run("Phases", SPIN_US=300) == 1
    assert fresh.verdicts() == {
        "Phases/cold": "regressed",
        "Phases/cold/first": "pass",
        "Phases/cold/second": "regressed",
    }


def test_stopwatch_has_the_device_time_of_its_own_part_and_slower_host_code_fails(fresh):
    fresh.run("Step", CUGATE_STRICT=1)
    assert fresh.accept().returncode == 0
    assert fresh.run("Step", HOST_US=1600) == 1
    results = fresh.results()
    for name in ("Step/cold", "Step/cold/kernel"):
        assert results[name]["runs"][0]["quantities"]["device_time"] == pytest.approx(100, abs=5)
    assert results["Step/cold"]["verdict"] == results["Step/cold/prepare"]["verdict"] == "regressed"
    assert results["Step/cold/kernel"]["verdict"] != "regressed"
    assert results["Step/cold"]["causes"][0]["kind"] == "host_code"


@pytest.mark.parametrize(("body", "work"), [("GraphLoop", 1.3), ("Migration", 1.5), ("CopyBesideTheTimer", 1.5)])
def test_device_work_that_a_trace_or_the_timer_misses_fails_when_it_grows(fresh, body, work):
    fresh.run(body, CUGATE_STRICT=1)
    assert fresh.accept().returncode == 0
    assert fresh.run(body) == 0
    assert fresh.run(body, WORK=work) == 1
    assert set(fresh.verdicts().values()) == {"regressed"}


def test_transfers_gate_by_default(fresh):
    fresh.run("Transfers.*")
    assert fresh.accept().returncode == 0
    assert fresh.run("Transfers.*", MISTAKE=1) == 1
    assert set(fresh.verdicts().values()) == {"regressed"}
    reasons = {name.removeprefix("Transfers."): result["reason"] for name, result in fresh.results().items()}
    assert "went from pinned memory to pageable" in reasons["Upload/cold"]
    assert "it prefetches 0 B" in reasons["Prefetch/cold"]
    assert "overlap saves 0%" in reasons["Overlap/cold"]
    judged = fresh.results()["Transfers.KernelAfterAnUpload/cold"]["quantities"]
    assert {each["kind"]: each["verdict"] for each in judged}["compute_time"] == "regressed"


def test_kernel_that_reads_the_hosts_memory_is_a_transfer(fresh):
    fresh.run("HostMemory.*", CUGATE_STRICT=1)
    for kind in ("transfer_time:mapped", "bus_reference:mapped"):
        assert [kind in str(result["runs"][0]["quantities"]) for result in fresh.results().values()] == [True, True]
    assert fresh.accept().returncode == 0
    assert fresh.run("HostMemory.*") == 0
    assert fresh.run("HostMemory.InAGraph", MISTAKE=1) == 1


@pytest.mark.parametrize("body", ["UsesUpItsInput", "AllocatesAndUsesUpItsInput"])
def test_body_that_waits_or_allocates_and_uses_up_its_input_is_pointed_to_reset(fresh, body):
    fresh.run(body, CUGATE_STRICT=1)
    assert "restore it with a reset" in fresh.output


def test_illegal_access_fails_and_is_never_recorded(fresh):
    assert fresh.run("IllegalAccess") == 1
    assert "cudaErrorIllegalAddress" in fresh.output
    assert fresh.accept().returncode == 1
    assert not list((fresh.folder / "baselines").rglob("*.json"))


def test_blocking_launches_end_and_are_not_comparable(project):
    assert project.run("Spin", CUDA_LAUNCH_BLOCKING=1) == 0
    assert set(project.verdicts().values()) == {"not_comparable"}
    assert all(100 < result["time_us"] < 200 for result in project.results().values())


def test_kernel_that_outlasts_the_timeout_fails(fresh):
    assert fresh.run("Spin", SPIN_US=1_500_000, CUGATE_TIMEOUT=1) == 1
    assert fresh.verdicts() == {"Spin": "error"}


def test_processes_take_turns_on_the_card(tmp_path):
    folders = [tmp_path / str(index) for index in range(3)]
    for folder in folders:
        folder.mkdir()
    running = [Project(folder).start("LogsItsTurn", TURNS=tmp_path / "turns", IDLE_S=0.2) for folder in folders]
    for process in running:
        process.communicate()
    assert [process.returncode for process in running] == [0, 0, 0]
    assert (tmp_path / "turns").read_text().split() == ["in", "out"] * 3


def test_lock_dies_with_its_process(fresh):
    with holding(fresh, "LogsItsTurn", IDLE_S=100):
        pass
    assert fresh.run("Phases") == 0


def test_resource_spec_selects_the_device(fresh):
    visible = "0,99"
    assert fresh.run("Phases", CUDA_VISIBLE_DEVICES=visible, CTEST_RESOURCE_GROUP_0_GPUS="id:0,slots:1") == 0
    assert set(fresh.verdicts().values()) == {"no_baseline"}
    assert fresh.run("Phases", CUDA_VISIBLE_DEVICES=visible, CTEST_RESOURCE_GROUP_0_GPUS="id:1,slots:1") == 0
    assert "no usable GPU" in fresh.output


def test_load_of_another_process_is_reported_as_that(project):
    with holding(project, "LoadsTheCard", CUGATE_LOCK_DIR=project.folder):
        assert project.run("Spin", SPIN_US=300) == 0
    assert set(project.verdicts().values()) == {"inconclusive"}
    assert "another process was using the GPU" in project.output
    assert "the GPU was busy" in project.accept().stdout


def test_load_of_another_process_is_noticed_for_a_benchmark_command(fresh):
    line = json.dumps({"name": "Echo.Line/cold", "unit": "us", "samples": [100, 101, 100]})
    benchmark = ["--baselines", "baselines", "--benchmark", "echo", "--format", "samples", "--", "echo", line]

    def record():
        command = [TOOL, "record", *benchmark]
        return subprocess.run(command, cwd=fresh.folder, capture_output=True, text=True, check=False)

    with holding(fresh, "LoadsTheCard", CUGATE_LOCK_DIR=fresh.folder):
        refused = record()
    assert refused.returncode == 1 and "the GPU was busy" in refused.stdout
    assert record().returncode == 0


def tool(name, *arguments):
    return [shutil.which(name) or pytest.skip(f"{name} is not installed"), *arguments]


def ncu(*arguments):
    return tool("ncu", "--clock-control", "none", "--csv", "--print-units", "base", *arguments)


def ncu_rows(output):
    return list(csv.DictReader(line for line in output.splitlines() if line.startswith('"')))


def test_compute_sanitizer_finds_nothing(fresh):
    tests = "Subject.Spin:Subject.Phases:Subject.Juggle"
    assert fresh.run(tests, tool("compute-sanitizer", "--error-exitcode", "9", "--leak-check", "full")) == 0
    assert "ERROR SUMMARY: 0 errors" in fresh.output
    assert set(fresh.verdicts().values()) == {"skipped"}


def test_running_under_ncu_ends(fresh):
    assert fresh.run("Spin", ncu("--metrics", "gpu__time_duration.sum")) == 0
    assert set(fresh.verdicts().values()) == {"skipped"}


def test_profile_mode_shows_ncu_one_launch_for_each_body(fresh):
    wrapper = ncu("--profile-from-start", "off", "--nvtx", "--metrics", "gpu__time_duration.sum")
    assert fresh.run("Subject.Spin:Subject.Juggle", wrapper, CUGATE_PROFILE=1) == 0
    rows = ncu_rows(fresh.output)
    assert len(rows) == 2 and "spin_kernel" in rows[0]["Kernel Name"] and "juggle" in rows[1]["Kernel Name"]
    assert "Subject.Spin" in str(rows[0]) and "cold" in str(rows[0])
    assert not fresh.results()


def test_hardware_counters_agree_with_ncu(fresh):
    metrics = {
        "dram_bytes_per_s": "dram__bytes.sum.per_second",
        "dram_peak_percent": "dram__throughput.avg.pct_of_peak_sustained_elapsed",
        "l1_hit_percent": "l1tex__t_sector_hit_rate.pct",
        "l2_hit_percent": "lts__t_sector_hit_rate.pct",
        "load_efficiency_percent": "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct",
        "store_efficiency_percent": "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct",
    }
    assert fresh.run("Counters") == 0
    result = fresh.results()["Counters/cold"]
    if "INSUFFICIENT_PRIVILEGES" in str(result.get("warnings")):
        pytest.skip("the driver denies hardware counters to this user")
    print(result.get("warnings"), result.get("counters"))
    fresh.run("Counters", ncu("--profile-from-start", "off", "--metrics", ",".join(metrics.values())), CUGATE_PROFILE=1)
    theirs = {row["Metric Name"]: float(row["Metric Value"].replace(",", "")) for row in ncu_rows(fresh.output)}
    assert result["counters"] == pytest.approx({name: theirs[metric] for name, metric in metrics.items()}, rel=0.05)
