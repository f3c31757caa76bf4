"""The Python package, in a fresh virtual environment."""

import re
import sys

import pytest
from cugate_build import SOURCE, run

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", (SOURCE / "docs/pytest.md").read_text(), re.MULTILINE | re.DOTALL)

# In place of the top CMakeLists.txt, so that the wheel is made of what is compiled already.
INSTALL_THE_BUILD = """
cmake_minimum_required(VERSION 3.25)
project(built NONE)
install(SCRIPT "{build}/cmake_install.cmake")
file(GLOB module "{build}/python/cugate/_engine.*.so")
install(FILES ${{module}} DESTINATION "${{SKBUILD_PLATLIB_DIR}}/cugate")
"""


def test_the_manuals_page_goes_red_and_then_green(cugate, tmp_path):
    if not cugate.has_python:
        pytest.skip("cugate was built without CUGATE_PYTHON")
    (tmp_path / "CMakeLists.txt").write_text(INSTALL_THE_BUILD.format(build=cugate.folder))
    pip, environment = [sys.executable, "-m", "pip"], tmp_path / "environment"
    run(
        *pip,
        "wheel",
        "--no-build-isolation",
        "--no-deps",
        f"--config-settings=cmake.source-dir={tmp_path}",
        SOURCE,
        cwd=tmp_path,
    )
    (wheel,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(*pip, "--python", environment / "bin/python", "install", "--no-compile", wheel, PYTHONPATH="")

    folder = tmp_path / "project"
    folder.mkdir()
    for text in (text for kind, text in BLOCKS if kind == "python"):
        (folder / text.split()[1]).write_text(text)
    inside = {"cwd": folder, "PATH": f"{environment}/bin:/usr/bin:/bin", "PYTHONPATH": "", "CUDA_VISIBLE_DEVICES": ""}
    inside["PYTHONDONTWRITEBYTECODE"] = ""
    commands = [line for kind, text in BLOCKS if kind == "sh" for line in text.splitlines()]
    output = [run("bash", "-c", line, status=int(line.endswith("# fails")), **inside).stdout for line in commands]
    assert ["test_count_known/hot regressed" in text for text in output] == [c.endswith("# fails") for c in commands]
    assert "test_count_known" in (folder / "report.html").read_text()

    assert run("cugate", "--version", **inside).stdout.strip() == wheel.name.split("-")[1]
    assert list(environment.glob("lib*/cmake/cugate/cugateConfig.cmake"))
    assert list(environment.glob("lib/python*/site-packages/cugate/py.typed"))
