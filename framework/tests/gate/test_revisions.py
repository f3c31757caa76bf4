"""cugate ab --base-rev and cugate bisect, on a project in a subfolder of a git repository."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from cugate_build import git, run

HERE = Path(__file__).parent
BROKEN, NO_TEST = "not C++", "0 * 0"


class History:
    def __init__(self, cugate, prefix, folder):
        self.cugate = cugate
        self.tool_path = prefix / "bin/cugate"
        self.top = folder / "my repo"
        self.project = shutil.copytree(HERE / "history_project", self.top / "library")
        self.kept = self.top / "build/cugate-revisions"
        (self.top / ".gitignore").write_text("/build/\n")
        git(self.top, "init", "--initial-branch=main")
        self.start = self.commit(100)

        test = folder / "test.o"
        flags = [*shlex.split(cugate.cache["CMAKE_CXX_FLAGS"]), "-std=c++17", "-fPIC", "-I", prefix / "include"]
        run(cugate.compiler, *flags, "-c", HERE / "project/history_test.cpp", "-o", test)
        # Of these paths, the other builds must keep the first, move the second and drop the third.
        toolchain = self.top / "build/toolchain.cmake"
        toolchain.parent.mkdir()
        toolchain.write_text(f'set(TEST_OBJECT "{test}")\n')
        paths = {"TOOLCHAIN_FILE": toolchain, "MODULE_PATH": self.project, "LIBRARY_OUTPUT_DIRECTORY": folder / "lib"}
        paths["PREFIX_PATH"] = prefix
        self.configure(*(f"-DCMAKE_{name}={path}" for name, path in paths.items()), "-DCHOSEN=900")

    def configure(self, *options):
        self.cugate.configure(self.project, self.top / "build", *options)

    def write(self, us):
        """The test then takes that, and the 900 us that the head's settings add."""
        value = us if us == NO_TEST else f"added_us + {us}"
        (self.project / "time.cpp").write_text(f'#include "settings.hpp"\nextern const double sort_us = {value};\n')

    def commit(self, us=None):
        if us is not None:
            self.write(us)
        git(self.top, "add", "--all")
        git(self.top, "commit", "--allow-empty", "--message", f"take {us}")
        return git(self.top, "rev-parse", "--short=7", "HEAD").strip()

    def commits(self, *times):
        return [self.commit(us) for us in times]

    def include(self, cmake):
        (self.project / "more.cmake").write_text(cmake)
        (self.project / "CMakeLists.txt").touch()

    def state(self):
        """Every file of the user's, with .git, and when it was written."""
        paths = (path for path in self.top.rglob("*") if path.is_file() and self.top / "build" not in path.parents)
        return {path: path.stat().st_mtime_ns for path in paths}

    def tool(self, *arguments, **settings):
        before = self.state()
        output = run(self.tool_path, *arguments, cwd=self.top, **settings).stdout
        assert self.state() == before
        return output

    def ab(self, revision, *options, **settings):
        return self.tool("ab", "--base-rev", revision, "--head", "build", *options, **settings)

    def times(self, revision, **settings):
        """Of the base and of the head."""
        self.ab(revision, "--json", "build/verdicts.json", "--tolerance", "90%", **settings)
        (result,) = json.loads((self.top / "build/verdicts.json").read_text())["results"]
        return result["comparison"]["reference_us"], result["comparison"]["now_us"]

    def bisect(self, *options, good=None, test="Sort.Keys", **settings):
        return self.tool(
            "bisect", "--test-dir", "build", "--good", good or self.start, "-R", test, *options, **settings
        )

    def follow_rerun(self, output, **settings):
        return self.tool(*shlex.split(re.search("rerun +cugate (.*)", output)[1]), **settings)


@pytest.fixture(scope="module")
def shared_history(cugate, main_tree, tmp_path_factory):
    return History(cugate, main_tree.prefix, tmp_path_factory.mktemp("history"))


@pytest.fixture
def history(shared_history):
    git(shared_history.top, "checkout", "--force", "-B", "main", shared_history.start)
    git(shared_history.top, "clean", "-dff")
    return shared_history


def culprits(output):
    return re.findall(r"The commit that made Sort.Keys/hot slower is (\w+)", output)


def test_ab_builds_both_sides_and_keeps_the_base(history):
    history.write(200)
    output = history.ab("main", status=1)
    assert re.search(rf"recorded at {history.start}\n +now +1.100 ms .*\+10.0%", output)

    built = (history.kept / "base/build/perf").stat().st_mtime_ns
    history.write(100)
    hook = {"GIT_DIR": history.top / ".git", "GIT_INDEX_FILE": history.top / ".git/index"}
    assert "1 pass" in history.follow_rerun(output, **hook)
    assert (history.kept / "base/build/perf").stat().st_mtime_ns == built


def test_ab_says_what_is_wrong(history):
    assert "one of --base" in history.tool("ab", "--head", "build", status=2)
    assert "no revision 'typo'" in history.ab("typo", status=2)
    assert "not the top of a build tree" in history.tool("ab", "--base-rev", "main", "--head", "library", status=2)
    broken = history.commit(BROKEN)
    assert "build does not build" in history.ab(history.start, status=2)
    history.write(100)
    output = history.ab("main", status=2)
    assert re.search(broken + " does not build: .*time.cpp.*error", output)
    assert "error" in (history.top / re.search("output is in (.*)", output)[1]).read_text()


def test_a_base_without_perf_tests_compares_nothing(history):
    (history.project / "no_perf_tests").touch()
    history.commit()
    (history.project / "no_perf_tests").unlink()
    assert "nothing was compared" in history.ab("main", "--json", "build/verdicts.json", status=1, CI="true")
    assert "only in the head build" in (history.top / "build/verdicts.json").read_text()


def test_a_shallow_clone_with_a_submodule(history, tmp_path):
    git(tmp_path, "init")
    for us in (10, 20):
        (tmp_path / "part.cmake").write_text(f"list(APPEND TERMS {us})")
        git(tmp_path, "add", "--all")
        git(tmp_path, "commit", "--message", "part")
    git(history.top, "-c", "protocol.file.allow=always", "submodule", "add", tmp_path, "library/part")
    history.include("include(part/part.cmake)")
    git(history.project / "part", "checkout", "HEAD~")
    history.commit()
    git(history.project / "part", "checkout", "-")
    shallow = history.top / ".git/shallow"
    shallow.write_text(git(history.top, "rev-parse", "HEAD"))
    try:
        assert history.times("HEAD") == (1010, 1020)
        assert "fetch it first" in history.ab("HEAD~", status=2)
        git(history.top, "rm", "--force", "library/part")
        history.include("")
        shutil.rmtree(history.kept / "base/source/library/part")
        (history.kept / "base/commit").unlink()
        assert history.times("HEAD") == (1010, 1000)
    finally:
        shallow.unlink()


def test_an_interrupt_ends_the_build_and_a_second_command_waits(history, tmp_path):
    started = tmp_path / "started"
    history.include(f'execute_process(COMMAND sh -c "[ -e {started} ] || {{ echo $$ >{started}; exec sleep 600; }}")')
    history.commit()
    history.include("")
    words = [history.tool_path, "ab", "--base-rev", "main", "--head", "build"]
    with subprocess.Popen(words, cwd=history.top) as first:
        while not (started.exists() and started.read_text()):
            assert first.poll() is None
            time.sleep(0.05)
        with subprocess.Popen(words, cwd=history.top, stderr=subprocess.PIPE, text=True) as second:
            waiting = second.stderr.readline()
            os.kill(first.pid, signal.SIGTERM)
            assert "waiting for build/cugate-revisions" in waiting
            assert (first.wait(), second.wait()) == (-signal.SIGTERM, 0)
    sleeper = Path(f"/proc/{started.read_text().strip()}/cmdline")
    assert not sleeper.exists() or sleeper.read_text() == ""


def test_bisect_finds_the_commit_among_those_that_cannot_be_measured(history):
    commits = history.commits(100, 100, NO_TEST, BROKEN, 100, 140, 140, 140)
    git(history.top, "bisect", "start", commits[-1], history.start)
    output = history.bisect("--bad", "main")
    git(history.top, "bisect", "reset")
    assert culprits(output) == [commits[5]]
    assert f"skipped  {commits[3]} does not build" in output
    assert re.search(rf"recorded at {commits[4]}\n +now +1.040 ms", output)
    assert "several steps" not in output
    assert culprits(history.follow_rerun(output)) == [commits[5]]


def test_bisect_lists_skipped_commits_next_to_the_culprit(history):
    commits = history.commits(NO_TEST, BROKEN, 140)
    output = history.bisect()
    assert f"skipped  {commits[0]} has no perf test" in output
    assert re.findall(r"^  (\w{7}) take", output.split("One of these 3 commits")[1], re.MULTILINE) == commits[::-1]


def test_bisect_finds_several_steps(history):
    commits = history.commits(150, 150, 250)
    output = history.bisect()
    assert "slowdown of +15.0% came in several steps." in output
    assert culprits(output) == [commits[0], commits[2]]


def test_bisect_blames_no_commit_for_a_creep(history):
    commits = history.commits(110, 121, 132)
    output = history.bisect(status=1)
    assert f"passes the tolerance at {commits[1]}" in output
    assert "came in several steps. A smaller --tolerance" in output
    assert culprits(output) == []


def test_bisect_goes_on_past_a_doubtful_step(history, tmp_path):
    (history.project / "time.cpp").write_text(f"""
        #include <cstdio>
        FILE* const turns = std::fopen("{tmp_path}/turns", "a");
        extern const double sort_us = (std::fputc(0, turns), std::ftell(turns) % 2 == 0 ? 1008 : 1038);""")
    doubtful, culprit = history.commits(None, 200)
    output = history.bisect()
    assert re.search(rf"slow .* {doubtful} .*\(doubtful\)", output)
    assert culprits(output) == [culprit]


def test_bisect_goes_into_a_merged_branch(history):
    git(history.top, "checkout", "-b", "side")
    culprit, _ = history.commits(200, 200)
    git(history.top, "checkout", "-b", "elsewhere", history.start)
    elsewhere = history.commit(50)
    git(history.top, "checkout", "main")
    history.commit()
    git(history.top, "merge", "--no-edit", "side")
    output = history.bisect(good=elsewhere)
    assert f"starts where they part: {history.start}" in output
    assert culprits(output) == [culprit]


def test_bisect_needs_a_slowdown_and_a_test(history):
    assert "has no commit that --good" in history.bisect(status=2)
    history.commit(105)
    history.write(500)
    output = history.bisect(status=1)
    assert "HEAD is not clearly slower" in output
    assert "not committed" in output
    assert "no perf test that matches 'Typo'" in history.bisect(test="Typo", status=2)


def test_each_side_has_its_own_defaults_and_dependencies_with_no_network(history, tmp_path):
    upstream = tmp_path / "upstream"
    git(tmp_path, "init", upstream)
    for version, us in (("v1", 10), ("v2", 20)):
        (upstream / "part.cmake").write_text(f"list(APPEND TERMS {us})")
        git(upstream, "add", "--all")
        git(upstream, "commit", "--message", version)
        git(upstream, "tag", version)
    for version, default in (("v1", 1), ("v2", 2)):
        history.include(f"""
            include(FetchContent)
            FetchContent_Declare(part GIT_REPOSITORY file://{upstream} GIT_TAG {version})
            FetchContent_MakeAvailable(part)
            include(${{part_SOURCE_DIR}}/part.cmake)
            set(TILE {default} CACHE STRING "")
            list(APPEND TERMS ${{TILE}})""")
        history.commit()
    history.configure("-DCHOSEN=1900", "-DFETCHCONTENT_UPDATES_DISCONNECTED=ON")
    shutil.rmtree(upstream)
    try:
        assert history.times("HEAD~") == (2011, 2022)
    finally:
        history.configure("-DCHOSEN=900")
