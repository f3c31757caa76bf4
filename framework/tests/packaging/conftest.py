import pytest

pytest.register_assert_rewrite("cugate_build", "parent_project")

from cugate_build import CugateBuild  # noqa: E402
from parent_project import Parent  # noqa: E402


@pytest.fixture(scope="session")
def cugate():
    return CugateBuild()


@pytest.fixture(scope="session")
def prefix(cugate, tmp_path_factory):
    return cugate.install_and_move(tmp_path_factory.mktemp("package"))


@pytest.fixture
def parent(cugate, tmp_path):
    return Parent(cugate, tmp_path)


@pytest.fixture
def with_cuda(cugate):
    """The parent's settings for a GPU test too, if cugate was built with CUDA."""
    if not cugate.has_cuda:
        return {}
    # The same as that build's, so that its compiler cache answers.
    return {"WITH_CUDA": "ON"} | {
        name: cugate.cache.get(name, "") for name in ("CMAKE_CUDA_ARCHITECTURES", "CMAKE_CUDA_COMPILER_LAUNCHER")
    }
