"""find_package, on a prefix that was moved and on an archive."""

import pytest
from cugate_build import SOURCE, run

NOT_NEEDED = {f"CMAKE_DISABLE_FIND_PACKAGE_{name}": "ON" for name in ("Boost", "CLI11")}
RELEASE = {"WAY": "find_package", "CMAKE_BUILD_TYPE": "Release"}


def test_a_host_project_needs_only_googletest(parent, prefix):
    without_cuda = {"CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit": "ON", "CMAKE_CUDA_COMPILER": "/no/such/nvcc"}
    parent.configure(
        CMAKE_PREFIX_PATH=prefix, VERSION=1, CMAKE_CXX_STANDARD=20, **RELEASE, **NOT_NEEDED, **without_cuda
    )
    parent.build()
    parent.assert_gate_works(standard=20)
    assert run(parent.tree / "no_test").stdout == "3 samples\n"


def test_an_archive_serves_a_project_with_cuda_if_it_has_it(cugate, parent, with_cuda, tmp_path):
    run(cugate.cpack, "--config", cugate.folder / "CPackConfig.cmake", "-B", tmp_path / "packed")
    (archive,) = (tmp_path / "packed").glob("cugate-*.tar.gz")
    run(cugate.cmake, "-E", "tar", "xf", archive, cwd=tmp_path)
    unpacked = tmp_path / archive.name.removesuffix(".tar.gz")
    parent.configure(CMAKE_PREFIX_PATH=unpacked, CMAKE_CXX_STANDARD=17, **RELEASE, **NOT_NEEDED, **with_cuda)
    parent.build()
    parent.assert_gate_works(standard=17)
    if with_cuda:
        parent.assert_gpu_test_starts()


def test_the_package_names_no_folder_of_its_builder(cugate, prefix):
    files = list(prefix.glob("lib*/**/cmake/cugate/*"))
    assert len(files) >= 8
    for path in files:
        for folder in (SOURCE, cugate.folder, prefix.parent):
            assert f"{folder}/" not in path.read_text(), path


def test_another_major_version_is_refused(parent, prefix):
    output = parent.configure(status=1, CMAKE_PREFIX_PATH=prefix, VERSION=2, **RELEASE)
    assert 'compatible with requested version "2"' in output


def test_a_gpu_test_without_cuda_is_told_what_it_lacks(cugate, parent, prefix):
    output = parent.configure(status=1, CMAKE_PREFIX_PATH=prefix, WITH_GPU_TEST="ON", **RELEASE)
    assert "gpu_perf needs a GPU" in output
    assert ("was not enabled before find_package(cugate)" if cugate.has_cuda else "CUGATE_CUDA=OFF") in output


@pytest.mark.parametrize("arguments", ["HOST SOURCES a.cpp", "HOST BASELINES b", "CPU SOURCES a.cpp BASELINES b"])
def test_a_wrong_call_is_shown_the_right_one(cugate, prefix, tmp_path, arguments):
    calls = ["cmake_minimum_required(VERSION 3.25)", "project(p CXX)", "find_package(cugate REQUIRED)"]
    (tmp_path / "CMakeLists.txt").write_text("\n".join([*calls, f"cugate_add_perf_tests(t {arguments})"]))
    output = cugate.configure(tmp_path, tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}", status=1)
    assert "Write cugate_add_perf_tests(t [HOST] SOURCES" in output
