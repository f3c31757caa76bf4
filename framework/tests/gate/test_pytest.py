"""The pytest plug-in. test_faults.py has its crashes and hangs under CTest, and packaging/ its installation."""

import json
import os
import re
import shutil
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest
from cugate_build import git, run

SUITE = """
    @pytest.mark.parametrize("shape", [(1, 2), (3, 4)])
    def test_copy(perf, shape):
        take(perf, 100 * shape[0])

    def test_sort(perf):
        take(perf, 100)

    def test_ordinary():
        pass
"""


class Suite:
    def __init__(self, cugate, folder):
        self.folder = folder
        self.variables = cugate.with_plugin() | {"PROCESS_LOG": folder / "log"}
        self.variables["PATH"] = f"{Path(sys.executable).parent}:{cugate.folder}/bin:{os.environ['PATH']}"
        for name in ("scripted.py", "torch.py"):
            shutil.copy(Path(__file__).parent / "benchmarks" / name, folder)

    def write(self, text):
        """Python would take a file of the same size and second for the one that it has compiled."""
        shutil.rmtree(self.folder / "__pycache__", ignore_errors=True)
        head = "import os, time, pytest, torch\nfrom scripted import take\n"
        (self.folder / "test_it.py").write_text(head + textwrap.dedent(text))

    def __call__(self, command, **settings):
        return run("sh", "-c", command, cwd=self.folder, **self.variables | settings).stdout

    def verdicts(self):
        results = json.loads((self.folder / "cugate-summary/verdicts.json").read_text())["results"]
        return {item["test_case"].partition("::")[2]: item for item in results}

    def kinds(self):
        return {name: item["verdict"] for name, item in self.verdicts().items()}


@pytest.fixture
def empty(cugate, tmp_path):
    return Suite(cugate, tmp_path)


@pytest.fixture(scope="module")
def baselines(cugate, tmp_path_factory):
    suite = Suite(cugate, tmp_path_factory.mktemp("recorded"))
    suite.write(SUITE)
    assert "3 new" in suite("pytest --cugate-record --cugate-runs 5")
    return suite.folder / "baselines"


@pytest.fixture
def suite(empty, baselines):
    shutil.copytree(baselines, empty.folder / "baselines")
    empty.write(SUITE)
    return empty


def test_without_a_flag_a_body_runs_once(empty):
    empty.write("""
        def test_once(perf):
            calls = []
            assert perf.cold(lambda: calls.append("body") or 7, reset=lambda: calls.append("reset"), flops=1) == 7
            assert calls == ["reset", "body"]
            with pytest.raises(TypeError, match="no option tolerence"):
                perf.hot(list, tolerence=5)
            with pytest.raises(TypeError, match="takes a function"):
                perf.hot(7)
    """)
    assert "1 passed" in empty("pytest")


def test_a_slowdown_is_confirmed_on_one_import_and_its_commands_work(suite):
    suite.write(SUITE.replace("100 * shape", "200 * shape"))
    output = suite("pytest --cugate -k 'not sort' --junitxml junit.xml", status=1)
    assert suite.kinds() == {"test_copy[shape0]": "regressed", "test_copy[shape1]": "regressed"}
    assert len(suite.verdicts()["test_copy[shape0]"]["runs"]) > 1
    assert len((suite.folder / "log.imports").read_text().split()) == 2  # pytest's own, and the workers'
    cases = ElementTree.parse(suite.folder / "junit.xml").iter("testcase")
    assert {case.get("name"): case.find("failure") is not None for case in cases} == {
        "test_copy[shape0]": True,
        "test_copy[shape1]": True,
        "test_ordinary": False,
    }
    rerun, accept = (re.search(rf"^  {title} +(pytest .*)", output, re.MULTILINE)[1] for title in ("rerun", "accept"))
    assert "1 changed" in suite(accept + " --cugate-runs 5")
    assert "1 passed" in suite(rerun, CI="true")


def test_baselines_follow_values_and_a_strict_run_misses_none(suite):
    suite.write(SUITE.replace("[(1, 2)", "[(5, 6), (1, 2)").replace("def test_sort", "def renamed"))
    assert "pytest --cugate-record --cugate-new" in suite("pytest --cugate", status=1, CI="true")
    assert {name: (item["verdict"], item["fails"]) for name, item in suite.verdicts().items()} == {
        "test_copy[shape0]": ("no_baseline", True),
        "test_copy[shape1]": ("pass", False),
        "test_copy[shape2]": ("pass", False),
        "test_sort/hot": ("skipped", True),
    }


def test_under_xdist_too_a_deleted_test_alone_fails_a_strict_run(suite):
    suite.write(SUITE.replace("def test_sort", "def renamed"))
    output = suite("pytest -p xdist --cugate -n 1", status=1, CI="true")
    assert "FAILED cugate::summary" in output and "1 failed, 3 passed" in output


def test_each_mishap_fails_its_test_alone(suite):
    suite.write("""
        def test_raises(perf):
            perf.host.hot(lambda: 1 / 0)
        def test_crashes(perf):
            os.abort()
        def test_wrong_option(perf):
            perf.host.hot(list, samples="many")
        @pytest.mark.parametrize("thing", [object()])
        def test_nameless(perf, thing):
            take(perf, 100)
        def test_leaks_a_flag(perf):
            torch.backends.cuda.matmul.allow_tf32 = True
        def test_sort(perf):
            assert not torch.backends.cuda.matmul.allow_tf32
            take(perf, 100)
        def test_counts(perf):
            take(perf, 100, label="own", tolerance=7, counter={"steps": (3, "lower_is_better", "")})
        def test_needs_a_gpu(perf):
            perf.cold(list)
    """)
    output = suite("pytest --cugate", status=1, CUDA_VISIBLE_DEVICES="", CI="true")
    assert "6 failed, 2 passed" in output
    assert 'test_it.py", line 7 in test_crashes' in output
    for name, why in {
        "test_raises": "test_it.py:5: ZeroDivisionError",
        "test_crashes": "killed by signal 6",
        "test_wrong_option": "samples cannot be 'many'",
        "test_nameless[thing0]": "give parametrize ids",
        "test_needs_a_gpu": "no usable GPU",
    }.items():
        assert why in suite.verdicts()[name]["reason"]
    assert suite.kinds()["test_sort"] == "pass"
    assert "test_counts/own/steps has no baseline" in output


def test_ab_compares_two_revisions_of_a_suite(suite, tmp_path_factory):
    git(suite.folder, "init")
    git(suite.folder, "add", "*.py")
    git(suite.folder, "commit", "--message", "fast")
    suite.write(SUITE.replace("take(perf, 100)", "take(perf, 200)"))
    command = "cugate ab --base-rev HEAD --benchmark pytest --format pytest --host -- pytest"
    output = suite(command, status=1, XDG_CACHE_HOME=tmp_path_factory.mktemp("cache"))
    assert "test_sort/hot regressed" in output and "test_copy[shape0]/hot regressed" not in output


def test_a_command_that_cannot_list_says_why(empty):
    empty.write("import missing_module")
    check = "cugate check --baselines . --benchmark pytest --format pytest -- "
    assert "No module named 'missing_module'" in empty(check + "pytest", status=1)
    assert "has the package cugate" in empty(check + "true", status=1)


def test_the_line_that_raises_a_pools_peak_most_is_found(empty):
    empty.write("""
        import functools
        from cugate._peak_line import line_that_raises_most

        held = [0]

        def inner():
            held.append(held[-1] + 10)

        def body():
            inner()
            functools.reduce(list.__iadd__, [[40]], held)
            held.append(45)

        def test_line():
            name, file, line = line_that_raises_most(body, lambda: max(held))
            assert (name, file, line) == ("body", __file__, body.__code__.co_firstlineno + 2)
            assert line_that_raises_most(inner, lambda: 0) is None
    """)
    assert "1 passed" in empty("pytest")
