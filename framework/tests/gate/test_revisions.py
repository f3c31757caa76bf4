"""cugate ab --base-rev and cugate bisect. unit/revisions_test.cpp has the search itself."""

import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from cugate_build import git
from revision_project import History

BROKEN = "add_custom_target(broken ALL COMMAND sh -c \"echo 'time.cpp: error: no'; false\" VERBATIM)"
LANDLOCK_VERSION = ctypes.CDLL(None).syscall(444, None, 0, 1)


@pytest.fixture(scope="module")
def installed(cugate, tmp_path_factory):
    return cugate.install_and_move(tmp_path_factory.mktemp("revisions"))


@pytest.fixture
def history(cugate, installed, tmp_path):
    return History(cugate, installed, tmp_path)


def culprits(output):
    return re.findall(r"The commit that made Sort.Keys slower is (\w+)", output)


def test_ab_builds_both_sides_and_keeps_the_base(history):
    history.configure("-DCHOSEN=1000")
    history.take(1200)
    output = history.ab("main", status=1)
    assert re.search(rf"recorded at {history.start}\n +now +2.200 ms .*\+10.0%", output)

    caches = [history.kept / side / "build/CMakeCache.txt" for side in ("base", "trial")]
    configured = [cache.stat().st_mtime_ns for cache in caches]
    history.take(1000)
    hook = {"GIT_DIR": history.top / ".git", "GIT_INDEX_FILE": history.top / ".git/index"}
    assert "1 pass" in history.follow_rerun(output, **hook)
    assert [cache.stat().st_mtime_ns for cache in caches] == configured


def test_ab_says_what_is_wrong(history):
    history.configure()
    assert "one of --base" in history.tool("ab", "--head", "build", status=2)
    assert "no revision 'typo'" in history.ab("typo", status=2)
    assert "not the top of a build tree" in history.tool("ab", "--base-rev", "main", "--head", "library", status=2)
    broken = history.commit(cmake=BROKEN)
    assert "build does not build" in history.ab(history.start, status=2)
    history.commit(cmake="set(BENCH)")
    history.include("")
    output = history.ab(broken, status=2)
    assert re.search(broken + " does not build: .*time.cpp.*error", output)
    assert "error" in (history.top / re.search("output is in (.*)", output)[1]).read_text()
    assert "nothing was compared" in history.ab("main", status=1, CI="true")


def test_ab_compares_with_the_commit_where_the_two_part(history):
    history.commit(500)
    git(history.top, "checkout", "-b", "topic", history.start)
    history.commit(1100)
    history.configure()
    assert history.times("main") == (1000, 1100)
    assert f"main has commits that HEAD lacks, so the base is where the two part: {history.start}" in history.output
    (history.top / ".git/shallow").write_text(git(history.top, "rev-parse", "HEAD"))
    assert "git fetch --unshallow" in history.ab("main", status=2)


def test_a_revision_gets_what_the_user_set_and_nothing_that_a_commit_set(history):
    cmake = """
        set(DEFAULT {0} CACHE STRING "")
        set(AS_DEFAULT {0}0 CACHE STRING "")
        set(EDITED 0 CACHE STRING "")
        {1}
        list(APPEND TERMS ${{DEFAULT}} ${{AS_DEFAULT}} ${{EDITED}} ${{FORCED}} ${{GROWN}} ${{TOOLS}} ${{SCRIPT}})"""
    forces = 'set(FORCED 300 CACHE STRING "" FORCE)\nset(GROWN "${GROWN}+0*0" CACHE STRING "" FORCE)'
    files = "set(TOOLS {0})", 'set(SCRIPT {0} CACHE STRING "")'
    history.commit(cmake=cmake.format(1, ""), files={"tools.cmake": files[0].format(0), "c.cmake": files[1].format(0)})
    history.include(cmake.format(2, forces))
    history.write({"tools.cmake": files[0].format(400), "c.cmake": files[1].format(4)})
    history.configure("-DAS_DEFAULT=20", "-DFORCED=100", "--toolchain=tools.cmake", "-C", "library/c.cmake")
    cache = history.build / "CMakeCache.txt"
    cache.write_text(cache.read_text().replace("EDITED:STRING=0", "EDITED:STRING=5000"))
    history.cmake("build")
    assert history.times("HEAD") == (6121, 6726)
    assert "both sides have these from the cache of build: EDITED=5000\n" in history.output


def test_a_default_that_the_heads_cache_has_outlived(history):
    cmake = 'set(TILE {} CACHE STRING "")\nlist(APPEND TERMS ${{TILE}})'
    good = history.commit(cmake=cmake.format(100))
    history.configure()
    culprit = history.commit(cmake=cmake.format(200))
    output = history.ab(good, status=2)
    assert (
        f"build has TILE=100, which no command line set, and the default is '200' in your files but '100' in {good}"
        in output
    )
    assert culprits(history.bisect(good=good)) == [culprit]
    history.cmake(*re.search("run: cmake (-D.*)", output)[1].split())
    assert history.times(good) == (1100, 1100)
    history.cmake(*re.search("run: cmake (-U.*)", output)[1].split())
    assert history.times(good) == (1100, 1200)


def test_each_side_has_its_own_preset_with_its_environment(history):
    def presets(term):
        shared = {"name": "shared", "cacheVariables": {"CHOSEN": str(term)}, "environment": {"TERM": f"{term}0"}}
        return {"CMakePresets.json": json.dumps({"version": 3, "configurePresets": [shared]})}

    cmake = 'list(APPEND TERMS $ENV{TERM})\nadd_custom_target(t ALL COMMAND sh -c "test -n \\"$MINE\\"" VERBATIM)'
    history.commit("us=$((1000 + MINE))", cmake, presets(1))
    mine = {"name": "mine", "inherits": "shared", "environment": {"MINE": "300"}}
    history.write(presets(2) | {"CMakeUserPresets.json": json.dumps({"version": 3, "configurePresets": [mine]})})
    history.configure("--preset", "mine")
    (history.project / "CMakeLists.txt").touch()  # so that the head is configured again, by the build tool
    assert history.times("HEAD") == (1311, 1322)


@pytest.mark.parametrize("place", ["my repo/out/gen", "my repo/build/gen", "elsewhere"])
def test_a_revision_has_its_own_outputs_and_the_users_inputs(history, tmp_path, place):
    """The package is in the build tree, and was found by a variable that is gone, as in ci/github/ab.yml."""
    package, data, generated = history.build / "prefix", history.top / "out/data", tmp_path / place
    for file, text in ((package / "part-config.cmake", "list(APPEND TERMS 10)"), (data / "term", "200")):
        file.parent.mkdir(parents=True)
        file.write_text(text)
    cmake = 'find_package(part REQUIRED)\nfile(READ "${DATA}/term" term)\nlist(APPEND TERMS ${term} %d)'
    history.commit(cmake=cmake % 1)
    history.include(cmake % 2)
    history.configure(f"-DGENERATED={generated}", f"-DDATA={data}", CMAKE_PREFIX_PATH=package)
    assert history.times("HEAD") == (1211, 1212)
    assert (generated / "terms").read_text() == "0+10+200+2"


def test_a_revision_that_would_write_a_fixed_place_is_refused(history, tmp_path):
    made = tmp_path / "made"
    rule = f"add_custom_command(OUTPUT {made} COMMAND cp ${{CMAKE_SOURCE_DIR}}/time.sh {made} DEPENDS time.sh VERBATIM)"
    history.commit(cmake=f"{rule}\nadd_custom_target(copy ALL SOURCES {made})")
    history.take(2000)
    history.configure()
    assert f"would write {made}, which is outside its own folder" in history.ab("HEAD", status=2)
    assert made.read_text() == "us=2000\n"


@pytest.mark.skipif(LANDLOCK_VERSION < 2, reason="the kernel has no Landlock")
@pytest.mark.parametrize("cmake", ['file(WRITE "{}" old)', 'add_custom_target(t ALL COMMAND echo old > "{}")'])
def test_the_kernel_refuses_a_write_that_cmake_does_not_tell_of(history, cmake):
    history.commit(cmake=cmake.format(history.project / "new"))
    history.include("")
    history.configure()
    assert "may write only in build/cugate-revisions/base" in history.ab("HEAD", status=2)


@pytest.mark.parametrize(
    "cmake",
    [
        'include("{}/term.cmake")',
        'add_custom_target(t ALL COMMAND cat "{}/term.cmake")',
        'list(APPEND BENCH "{}/term.cmake")',
        "file(WRITE ${{GENERATED}}/s.sh \"cat '{}/term.cmake'\")\nlist(APPEND BENCH ${{GENERATED}}/s.sh)",
    ],
)
def test_a_revision_that_names_the_heads_code_is_refused(history, cmake):
    history.commit(cmake=cmake.format(history.project), files={"term.cmake": ""})
    history.configure()
    assert "uses the head's library/term.cmake" in history.ab("HEAD", status=2)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_header_of_the_heads_is_refused(history, generator):
    cmake = "enable_language(CXX)\nadd_library(part OBJECT part.cpp)"
    history.commit(cmake=cmake, files={"part.cpp": f'#include "{history.project}/part.h"\n', "part.h": ""})
    compiler = [f"-DCMAKE_CXX_COMPILER={history.cugate.compiler}", "-DCMAKE_CXX_COMPILER_FORCED=ON"]
    history.configure(*compiler, generator=generator)
    assert "uses the head's library/part.h" in history.ab("HEAD", status=2)


@pytest.mark.parametrize("by_revision", [True, False], ids=["base-rev", "base"])
def test_no_variable_leads_the_base_to_the_heads_code(history, tmp_path, by_revision):
    """One program is in git, one is built, and one was once installed beside a third party's."""
    tools = {"tools/in_git": 1, "built": 10, "installed": 100}
    cmake = """
        add_custom_target(copies ALL COMMAND mkdir -p bin lib COMMAND cp "${CMAKE_SOURCE_DIR}/built" bin
          COMMAND cp "${CMAKE_SOURCE_DIR}/installed" lib VERBATIM)"""
    files = {name: f"#!/bin/sh\necho {term}" for name, term in tools.items()}
    history.commit('us=$(($(in_git) + $(built) + $(installed) + $(theirs) + $("$TOOL")))', cmake, files)
    base = "HEAD"
    if not by_revision:
        other = History(history.cugate, history.prefix, tmp_path / "other")
        shutil.copytree(history.project, other.project, dirs_exist_ok=True)
        other.configure()
        base = other.build
    history.write({name: f"#!/bin/sh\necho {2 * term}" for name, term in tools.items()})
    history.write({"../out/installed": "#!/bin/sh\necho 0", "../out/theirs": "#!/bin/sh\necho 5000"})
    history.configure()
    (tmp_path / "link").symlink_to(history.top)
    folders = [history.project / "tools", tmp_path / "link/build/bin", history.top / "out", os.environ["PATH"]]
    variables = {"PATH": ":".join(map(str, folders)), "TOOL": history.project / "tools/in_git"}
    assert history.times(base, **variables) == (5112, 5224)


def test_a_script_that_loads_the_heads_code_is_refused(history, tmp_path):
    """As after pip install -e: only a file outside the project names the working tree."""
    (tmp_path / "installed").write_text(f'"{history.project}/part"')
    history.commit(f"us=$(sh {tmp_path}/installed)", files={"part": "#!/bin/sh\necho 1000"})
    history.configure()
    assert "uses the head's library/part, so both sides would run the same file" in history.ab("HEAD", status=2)


def test_a_kept_test_runs_on_commits_that_lack_it(history):
    history.commit(cmake="set(BENCH)")
    culprit = history.commit(1100)
    history.include('set(BENCH sh new/bench.sh "${GENERATED}/terms")')
    history.write({"new/bench.sh": (history.project / "bench.sh").read_text().replace("Sort.Keys", "Sort.New")})
    history.configure()
    assert "give its files to --keep" in history.bisect(test="Sort.New", status=2)
    output = history.bisect("--keep", "library/new", "--keep", "library/more.cmake", test="Sort.New")
    assert f"The commit that made Sort.New slower is {culprit}" in output
    assert culprit in history.follow_rerun(output)
    assert history.times(history.start, "--keep", "library/new", "--keep", "library/more.cmake") == (1000, 1100)
    history.include((history.project / "more.cmake").read_text() + "\nlist(APPEND TERMS 5)")
    assert history.times(history.start, "--keep", "library/new", "--keep", "library/more.cmake") == (1005, 1105)


def test_the_users_own_command_makes_the_build_tree(history, tmp_path):
    history.take(1200)
    history.build.mkdir()
    found = f"-DCMAKE_PREFIX_PATH={history.prefix}", f"-DCMAKE_MODULE_PATH={history.project / 'cmake'}"
    configure = f"{history.cugate.cmake} -S library -B build -GNinja -DCHOSEN=30 '{found[0]}' '{found[1]}'"
    assert history.times("HEAD", "--build", configure, XDG_CACHE_HOME=tmp_path / "cache") == (1030, 1230)
    assert "--build made no build tree build" in history.ab(
        "HEAD", "--build", "true", status=2, XDG_CACHE_HOME=tmp_path / "cache"
    )


def test_a_variable_keeps_its_folder_of_data_that_is_not_in_git(history):
    history.commit('read -r us <"$INPUTS/out/us"', files={"data/README": "", "data/out/us": "700\n"})
    history.configure()
    assert history.times("HEAD", INPUTS=history.project / "data") == (700, 700)


def test_a_submodule_is_at_the_commit_that_each_side_names(history, tmp_path):
    upstream = tmp_path / "upstream"
    git(tmp_path, "init", upstream)
    for us in (10, 20):
        (upstream / "part.cmake").write_text(f"list(APPEND TERMS {us})")
        git(upstream, "add", "--all")
        git(upstream, "commit", "--message", "part")
    git(history.top, "-c", "protocol.file.allow=always", "submodule", "add", upstream, "library/part")
    git(history.project / "part", "checkout", "HEAD~")
    history.commit(cmake="include(part/part.cmake)")
    git(history.project / "part", "checkout", "-")
    (history.top / ".git/shallow").write_text(git(history.top, "rev-parse", "HEAD"))
    history.configure()
    assert history.times("HEAD") == (1010, 1020)
    assert "fetch it first" in history.ab("HEAD~", status=2)
    git(history.top, "rm", "--force", "library/part")
    history.include("")
    shutil.rmtree(history.kept)
    assert history.times("HEAD") == (1010, 1000)


def test_each_side_has_its_own_dependencies_with_no_network(history, tmp_path):
    upstream = tmp_path / "upstream"
    git(tmp_path, "init", upstream)
    for version, us in (("v1", 10), ("v2", 20)):
        (upstream / "part.cmake").write_text(f"list(APPEND TERMS {us})")
        git(upstream, "add", "--all")
        git(upstream, "commit", "--message", version)
        git(upstream, "tag", version)
        history.commit(
            cmake=f"""
            include(FetchContent)
            FetchContent_Declare(part GIT_REPOSITORY file://{upstream} GIT_TAG {version})
            FetchContent_MakeAvailable(part)
            include(${{part_SOURCE_DIR}}/part.cmake)"""
        )
    history.configure("-DFETCHCONTENT_UPDATES_DISCONNECTED=ON", f"-DFETCHCONTENT_BASE_DIR={tmp_path / 'fetched'}")
    shutil.rmtree(upstream)
    assert history.times("HEAD~") == (1010, 1020)


def test_an_interrupt_ends_the_build_and_a_second_command_waits(history):
    started = history.kept / "base/started"
    wait = "[ -e ../../started ] || { echo $$ >../../started; exec sleep 600; }"
    history.commit(cmake=f'execute_process(COMMAND sh -c "{wait}")')
    history.include("")
    history.configure()
    words = [history.prefix / "bin/cugate", "ab", "--base-rev", "main", "--head", "build"]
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
    no_test, broken = history.commit("us=1000 name=Other"), history.commit(1000, BROKEN)
    culprit, _ = history.commit(1100, ""), history.commit()
    history.configure()
    git(history.top, "bisect", "start", "main", history.start)
    output = history.bisect("--bad", "main")
    assert f"skipped  {broken} does not build" in output
    assert f"skipped  {no_test} has no perf test" in output
    assert re.findall(r"^  (\w{7}) take", output.split("One of these 3 commits")[1], re.M) == [culprit, broken, no_test]
    assert re.search(rf"recorded at {history.start}\n +now +1.100 ms", output)


def test_bisect_starts_where_two_branches_part_and_tells_of_each_step(history):
    elsewhere = history.commit(500)
    git(history.top, "checkout", "-b", "topic", history.start)
    commits = [history.commit(us) for us in (1050, 1150)]
    history.configure()
    output = history.bisect(good=elsewhere)
    assert f"starts where they part: {history.start}" in output
    assert "slowdown of +15.0% came in several steps." in output
    assert culprits(output) == commits
    assert culprits(history.follow_rerun(output)) == commits[:1]


def test_bisect_takes_the_time_limit_for_slow(history):
    history.commit()
    culprit = history.commit("exec sleep 600")
    history.take(1000)
    history.configure()
    # A command that hangs before it prints names no case, so the whole benchmark is followed.
    assert f"The commit that made bench slower is {culprit} " in history.bisect(CUGATE_TIMEOUT=2)


def test_bisect_needs_a_slowdown_and_a_test(history):
    history.configure()
    assert "has no commit that --good" in history.bisect(status=2)
    history.commit(1005)
    history.take(5000)
    output = history.bisect(status=1)
    assert "HEAD is not clearly slower" in output
    assert "not committed" in output
    assert "no perf test that matches 'Typo'" in history.bisect(test="Typo", status=2)
