"""The build of cugate that is under test, and running programs apart from the caller's settings."""

import os
import re
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[3]


def run(*words, status=0, cwd=None, timeout=600, **variables):
    """Returns the output and the errors together. Asserts the exit status, unless that is None."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name != "CI" and not name.startswith(("CUGATE_", "GIT_", "GITHUB_", "GTEST_", "CTEST_"))
    }
    git = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        [str(word) for word in words],
        cwd=cwd,
        env=inherited | git | {name: str(value) for name, value in variables.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=timeout,
        check=False,
    )
    assert status in (None, done.returncode), f"{words} exited with {done.returncode}:\n{done.stdout}"
    return done


def git(folder, *arguments):
    return run("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *arguments, cwd=folder).stdout


class CugateBuild:
    """The build tree that CUGATE_BUILD_DIR names. Outside projects use its CMake, compiler and flags."""

    def __init__(self):
        if not os.environ.get("CUGATE_BUILD_DIR"):
            pytest.fail("set CUGATE_BUILD_DIR to a finished build of cugate", pytrace=False)
        self.folder = Path(os.environ["CUGATE_BUILD_DIR"]).resolve()
        self.cache = dict(re.findall(r"^(\w+):\w+=(.*)$", (self.folder / "CMakeCache.txt").read_text(), re.MULTILINE))
        self.cmake = self.cache["CMAKE_COMMAND"]
        self.ctest = self.cache["CMAKE_CTEST_COMMAND"]
        self.cpack = self.cache["CMAKE_CPACK_COMMAND"]
        self.compiler = self.cache["CMAKE_CXX_COMPILER"]
        self.has_cuda = self.cache["CUGATE_CUDA"].upper() in ("ON", "TRUE", "YES", "1")
        self.has_python = self.cache["CUGATE_PYTHON"].upper() in ("ON", "TRUE", "YES", "1")

    def with_plugin(self):
        """The variables with which pytest has this build's plug-in, and no other to slow its start."""
        if not self.has_python:
            pytest.skip("cugate was built without CUGATE_PYTHON")
        plugins = {"PYTEST_PLUGINS": "cugate.plugin", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}
        return {"PYTHONPATH": self.folder / "python", **plugins}

    def install_and_move(self, folder):
        run(self.cmake, "--install", self.folder, "--prefix", folder / "installed")
        return (folder / "installed").rename(folder / "moved prefix")

    def configure(self, source, build, *options, generator="Ninja", status=0):
        kept = ("CMAKE_CXX_COMPILER", "CMAKE_CXX_COMPILER_LAUNCHER", "CMAKE_CXX_FLAGS", "CMAKE_CUDA_COMPILER")
        same = [f"-D{name}={self.cache[name]}" for name in kept if self.cache.get(name)]
        words = ["-S", source, "-B", build, "-G", generator, "--no-warn-unused-cli", *same, *options]
        return run(self.cmake, *words, status=status).stdout

    def build(self, build, *options):
        # With paths from the test's own folder, a compiler cache sees the same ones each time.
        run(self.cmake, "--build", build, *options, CCACHE_BASEDIR=build.parent, timeout=2400)
