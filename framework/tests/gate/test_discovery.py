"""cugate_discover_perf_tests, on executables that have unit tests too."""

import shutil
from pathlib import Path

import pytest
from cugate_build import SOURCE, git
from outside_project import STRICT, GateRun, Project

PERF = {"cugate.begin", "Speed.Sum in units", "own_main.*", "cugate.summary"}
UNITS = {"Unit.Adds", "Unit.Dies", "Speed.Forgotten"}


@pytest.fixture(scope="module")
def tree(cugate, tmp_path_factory):
    folder = tmp_path_factory.mktemp("units")
    shutil.copytree(Path(__file__).parent / "project", folder / "project")
    source = shutil.copytree(Path(__file__).parent / "unit_project", folder / "units")
    (source / ".gitignore").write_text("/build/\n")
    git(source, "init", "--initial-branch=main")
    project = Project(cugate, cugate.install_and_move(folder), source, "build")
    project.commit()
    git(source, "tag", "start")
    return project.build(f"-DCUGATE_TESTS={SOURCE / 'framework/tests'}")


@pytest.fixture
def units(tree, tmp_path):
    tree.reset().variables = {"CUGATE_LOCK_DIR": tmp_path, "CUDA_VISIBLE_DEVICES": "0"}
    tree.record()
    return tree


def ctest(project, *options, **variables):
    done = project.run(project.cugate.ctest, "--test-dir", "build", *options, status=None, **variables)
    return GateRun.of(done, project.tree)


def test_only_what_the_filter_matches_is_gated(units):
    assert set(units.entries()) == {"Speed.Sum/hot"}
    assert set(units.gate(**STRICT).assert_green().states) == PERF
    red = units.gate(SUM_US=200)
    assert red.failed == {"Speed.Sum in units", "own_main.*"}
    for item in red.verdicts["results"]:
        assert "regressed" in units.follow(item["rerun"], status=None, SUM_US=200)


def test_the_others_need_no_gpu_and_have_no_label(units):
    plain = ctest(units, "-LE", "perf", CUDA_VISIBLE_DEVICES="none", **STRICT)
    assert (plain.status, set(plain.states), plain.skipped) == (0, UNITS | {"Speed.Sum"}, {"Speed.Sum"})
    by_hand = units.direct(program="own/own_main", CUDA_VISIBLE_DEVICES="none", **STRICT)
    assert "[       OK ] Unit.Adds" in by_hand
    assert "this is a perf test, and nothing judges it here" in by_hand


def test_both_kinds_run_in_one_ctest(units):
    both = ctest(units, "-j4", **STRICT).assert_green()
    assert set(both.states) == PERF | UNITS | {"Speed.Sum"}


def test_perf_tests_alone_are_judged_by_hand_whatever_main_returns(units):
    units.direct("--gtest_filter=Speed.Sum", program="own/own_main", **STRICT)
    output = units.direct("--gtest_filter=Speed.Sum", program="own/own_main", status=1, SUM_US=200)
    assert "Speed.Sum/hot regressed" in output


def test_an_assertion_outside_the_filter_fails_and_says_why(units):
    output = units.direct("--gtest_filter=Speed.Forgotten", program="units", status=1, FORGET=1)
    assert "FILTER of cugate_discover_perf_tests" in output
