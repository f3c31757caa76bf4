import shutil
from pathlib import Path

import pytest

pytest.register_assert_rewrite("cugate_build", "outside_project")

from benchmark_project import Benchmarks  # noqa: E402
from cugate_build import SOURCE, CugateBuild, git  # noqa: E402
from outside_project import KEY_TYPES, STEADY, Project  # noqa: E402


@pytest.fixture(scope="session")
def cugate():
    return CugateBuild()


@pytest.fixture(scope="session")
def new_tree(cugate, tmp_path_factory):
    """Makes build trees of one checkout of project/, against the installed package."""
    folder = tmp_path_factory.mktemp("outside")
    prefix = cugate.install_and_move(folder)
    source = shutil.copytree(Path(__file__).parent / "project", folder / "Ann's project")
    (source / ".gitignore").write_text("/build/\n/base/\n/shapes/\n/groups/\n")
    git(source, "init", "--initial-branch=main")
    git(source, "add", "--all")
    git(source, "commit", "--message", "start")
    git(source, "tag", "start")
    return lambda name: Project(cugate, prefix, source, name)


@pytest.fixture(scope="session")
def main_tree(new_tree):
    return new_tree("build").build()


@pytest.fixture(scope="session")
def tree_of_groups(new_tree):
    return new_tree("groups").build(f"-DCUGATE_SOURCES={SOURCE / 'framework/src'}")


@pytest.fixture(scope="session")
def shapes_tree(new_tree):
    return new_tree("shapes").build(KEY_TYPES)


@pytest.fixture(scope="session")
def benchmarks_tree(cugate, tmp_path_factory):
    return Benchmarks(cugate, tmp_path_factory.mktemp("benchmarks"), {})


@pytest.fixture
def bench(benchmarks_tree):
    return benchmarks_tree.start_over()


@pytest.fixture(scope="session")
def recorded_once(tmp_path_factory):
    """Gives a project the baselines of this name. They are recorded the first time, and copied after that."""
    kept = tmp_path_factory.mktemp("baselines")

    def give(project, name):
        if (kept / name).exists():
            shutil.copytree(kept / name, project.baselines)
        else:
            project.record()
            shutil.copytree(project.baselines, kept / name)
        return project

    return give


@pytest.fixture
def shapes(shapes_tree, recorded_once):
    """Has a baseline for each test of shapes_test.cpp and typed_test.cpp."""
    return recorded_once(shapes_tree.reset(), "shapes")


@pytest.fixture
def grouped(tree_of_groups, tmp_path):
    """`suites` has GROUP suite. `whole` has GROUP target, and takes itself for a target with a GPU."""
    tree_of_groups.reset().variables = {"CUGATE_LOCK_DIR": tmp_path, "CUDA_VISIBLE_DEVICES": "0"}
    return tree_of_groups


@pytest.fixture
def project(main_tree):
    """Has no tests until it is given a plan, and no baselines."""
    return main_tree.reset()


@pytest.fixture
def recorded(project, recorded_once):
    """Sort.Keys and Scan.Sum take 100 us, and have baselines."""
    project.plan({"Sort.Keys": STEADY, "Scan.Sum": STEADY})
    return recorded_once(project, "two")


@pytest.fixture
def sort_now(recorded):
    """Changes Sort.Keys, and runs the gate."""

    def change(steps, *options, **variables):
        recorded.plan({"Sort.Keys": steps, "Scan.Sum": STEADY})
        return recorded.gate(*options, **variables)

    return change


@pytest.fixture(params=[{}, {"CI": "true"}], ids=["lenient", "strict"])
def either_mode(request):
    return request.param
