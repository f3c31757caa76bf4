"""One table of faults, against every kind of source."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

import pytest
from benchmark_project import COPY, STATE, Benchmarks

# For each program, a case that has others before and after it.
GUILTY = {"tests": "Planned.Middle", "google": COPY, "nvbench": STATE, "script": "mm/64"}
GUILTY["suite"] = "suite.py::test_planned[middle]"
every_source = pytest.mark.parametrize("program", GUILTY)


@pytest.fixture(scope="module")
def pytest_tree(cugate, tmp_path_factory):
    return Benchmarks(cugate, tmp_path_factory.mktemp("pytest"), cugate.with_plugin(), "-DONLY_PYTEST=ON")


@pytest.fixture
def bench(request, program):
    return request.getfixturevalue("pytest_tree" if program == "suite" else "benchmarks_tree").start_over()


def failing(gate):
    return {
        item["test_case"].removesuffix("/manual_time"): item["reason"]
        for item in gate.results.values()
        if item["fails"]
    }


def survivors(bench):
    """Of the processes that noted themselves. A zombie has ended."""
    pids = bench.pids.read_text().split()
    assert pids
    living = []
    for pid in pids:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            living += [pid] * (") Z " not in Path(f"/proc/{pid}/stat").read_text())
    return living


@every_source
@pytest.mark.parametrize(
    ("step", "why"),
    [
        ("crash", "killed by signal 6"),
        ("crash once", "killed by signal 6"),
        ("slow, then crash", "killed by signal 6"),
        ("hang", "did not end within "),
        ("exit", ""),
    ],
)
def test_a_fault_fails_its_case_and_no_other(bench, program, step, why):
    bench.change(program, {GUILTY[program]: step})
    gate = bench.only(program, CUGATE_TIMEOUT=60 if step != "hang" else 8 if program == "suite" else 1)
    assert gate.status != 0 and not gate.verdicts["holds"]
    # A samples command is listed by running it, and so breaks as a whole.
    ((name, reason),) = failing(gate).items()
    assert name == ("script" if program == "script" and step != "slow, then crash" else GUILTY[program])
    assert why in reason
    assert {item["verdict"] for item in gate.results.values() if not item["fails"]} <= {"pass"}
    assert step != "hang" or survivors(bench) == []


@every_source
def test_a_crash_after_the_last_case_is_no_pass(bench, program):
    bench.change(program, {GUILTY[program]: "crash at exit"})
    gate = bench.only(program)
    assert gate.status != 0
    assert "killed by signal 6" in failing(gate)["script" if program == "script" else GUILTY[program]]


@every_source
@pytest.mark.parametrize("step", ["noise", "daemon"])
def test_what_a_case_prints_or_leaves_running_changes_nothing(bench, program, step):
    expected = bench.only(program).assert_green().kinds
    bench.change(program, {GUILTY[program]: step})
    assert bench.only(program).assert_green().kinds == expected
    assert step != "daemon" or survivors(bench) == []


@every_source
@pytest.mark.parametrize("command", ["record", "run"])
def test_a_crash_in_one_process_fails_every_command(bench, program, command):
    before = bench.entries()
    bench.change(program, {GUILTY[program]: "crash once"})
    assert "killed by signal 6" in bench.tool(command, "--test-dir", "build", "-R", bench.pattern(program), status=1)
    assert bench.entries() == before


@every_source
def test_a_killed_parent_takes_its_processes_along(bench, program):
    bench.change(program, {GUILTY[program]: "hang"})
    variables = os.environ | {name: str(value) for name, value in bench.variables.items()} | {"PROCESS_LOG": bench.log}
    words = [bench.tool_path, "run", "--test-dir", "build", "-R", bench.pattern(program)]
    with subprocess.Popen(words, cwd=bench.source, env=variables) as tool:
        while len(bench.pids.read_text().split()) < 2:
            assert tool.poll() is None
            time.sleep(0.01)
        tool.kill()
    deadline = time.monotonic() + 30
    while survivors(bench) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert survivors(bench) == []
