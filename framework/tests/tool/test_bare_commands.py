"""run and prune with the command of a benchmark."""

import pytest

NAMED = ("--benchmark", "sort", "--host")
SAMPLES = ("--format", "samples")


def printing(tool, *names, us=1000):
    return "--", "cat", tool.file([{"name": name, "unit": "us", "samples": [us, us]} for name in names])


def record(tool, benchmark, *names):
    tool("record", "--baselines", "baselines", "--benchmark", benchmark, "--host", *SAMPLES, *printing(tool, *names))


def test_run_prints_a_table_with_or_without_baselines(tool):
    record(tool, "sort", "Sort.Keys")
    command = printing(tool, "Sort.Keys", "Sort.Pairs", us=1500)
    table = tool("run", *NAMED, *SAMPLES, "-R", "Keys", *command).stdout
    assert "1.500 ms" in table
    assert "Pairs" not in table
    assert "vs baseline" not in table
    assert "+50.0%" in tool("run", *NAMED, *SAMPLES, "--baselines", "baselines", *command).stdout


@pytest.mark.parametrize("formats", [("samples", "markdown"), ("markdown", "samples")])
def test_run_takes_a_format_for_the_command_and_one_for_the_table(tool, formats):
    options = [f"--format={name}" for name in formats]
    assert "| Sort.Keys |" in tool("run", *NAMED, *options, *printing(tool, "Sort.Keys")).stdout


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([*NAMED, "--format=sample", "--", "cat"], "the harness of its command"),
        ([*NAMED, "--format=csv", "--", "cat"], "the harness of its command"),
        ([*NAMED, *SAMPLES, "--format=cvs", "--", "cat"], "a table's format, one of text, markdown, csv; 'cvs'"),
        (["--test-dir=build", "--format=cvs"], "a table's format, one of text, markdown, csv; 'cvs'"),
        (["--test-dir=build", *SAMPLES], "needs --benchmark"),
        ([*NAMED, "--format=kernels", "--", "lib.so"], "use check or ab"),
        ([], "give --test-dir, or --benchmark"),
    ],
)
def test_run_says_which_format_it_expected(tool, options, expected):
    assert expected in tool("run", *options, status=2).stderr


def test_prune_removes_only_what_that_benchmark_has_lost(tool):
    record(tool, "sort", "Sort.Keys", "Sort.Pairs")
    record(tool, "scan", "Scan.Sum")
    prune = ("prune", "--baselines", "baselines", *NAMED, *SAMPLES)
    assert "exited with 1" in tool(*prune, "--", "false", status=2).stderr
    assert "entries removed: 1" in tool(*prune, "--only", "S", *printing(tool, "Sort.Keys")).stdout
    assert set(tool.entries()) == {"Sort.Keys", "Scan.Sum"}
