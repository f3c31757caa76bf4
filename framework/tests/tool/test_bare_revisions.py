"""ab and bisect on a project with no CMake. Its program is a shell script, whose time is in the source."""

import ctypes
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

BENCH = ("--benchmark", "sort", "--format", "samples", "--host")
PRINT = 'echo "{\\"name\\": \\"Sort.Keys\\", \\"unit\\": \\"us\\", \\"samples\\": [$us, $us]}"\n'
MAKEFILE = "out/bench: time.sh print.sh\n\tmkdir -p out; (echo '#!/bin/sh'; cat $^) >$@; chmod +x $@\n"
MAKE = ("--build", "make")
PYTHON_BENCH = (
    "import json, sorting\nprint(json.dumps({'name': 'Sort.Keys', 'unit': 'us', 'samples': [sorting.US] * 2}))"
)
LANDLOCK_VERSION = ctypes.CDLL(None).syscall(444, None, 0, 1)


class Project:
    def __init__(self, tool, outside):
        self.tool, self.outside, self.top = tool, outside, tool.folder / "Ann's repo"
        tool.variables["XDG_CACHE_HOME"] = str(outside / "cache")
        tool.folder = self.top
        self.write({"Makefile": MAKEFILE, "print.sh": PRINT, ".gitignore": "out/\n.venv/\n"})
        tool.git("init", "--initial-branch=main")
        self.start = self.commit(1000)

    def write(self, files):
        for name, text in files.items():
            self.tool.write(name, f"us={text}\n" if isinstance(text, int) else text)
            if str(text).startswith("#!"):
                (self.top / name).chmod(0o755)

    def commit(self, us=None, **files):
        self.write(files | ({"time.sh": us} if us else {}))
        return self.tool.commit()[:7]

    def state(self):
        return {path: path.lstat().st_mtime_ns for path in self.top.rglob("*")}

    def __call__(self, *arguments, folder="", **settings):
        """Asserts that no file of the user's, or of git's, has changed."""
        before, self.tool.folder = self.state(), self.top / folder
        done = self.tool(*arguments, **settings)
        self.tool.folder = self.top
        assert self.state() == before
        return done.stdout + done.stderr

    def ab(self, *options, command=("out/bench",), base=("--base-rev", "HEAD"), **settings):
        return self("ab", *base, *options, *BENCH, "--", *command, **settings)

    def times(self, *options, **settings):
        """Of the base and of the head."""
        self.output = self.ab(*options, "--tolerance", "90%", "--json", self.outside / "verdicts.json", **settings)
        (result,) = json.loads((self.outside / "verdicts.json").read_text())["results"]
        return result["comparison"]["reference_us"], result["comparison"]["now_us"]

    def bisect(self, *options, command=("out/bench",), **settings):
        return self("bisect", "--good", self.start, *options, *BENCH, "--", *command, **settings)

    def follow_rerun(self, output, **settings):
        return self(*shlex.split(re.search("rerun +cugate (.*)", output)[1]), **settings)


@pytest.fixture
def project(tool, tmp_path_factory):
    return Project(tool, tmp_path_factory.mktemp("outside"))


def culprits(output):
    return re.findall(r"The commit that made Sort.Keys slower is (\w+)", output)


def test_ab_builds_the_base_and_a_copy_of_the_working_tree(project):
    project.write({"time.sh": 1200})
    options = ("--build", "make 'out/bench' && echo \"done\"", "--keep", "print.sh", "--tolerance", "5%")
    output = project.ab(*options, command=["out/bench", "a b", "--host"], status=1)
    assert re.search(rf"recorded at {project.start}\n +now +1.200 ms .*\+20.0%", output)
    rerun = shlex.split(re.search("rerun +cugate (.*)", output)[1])
    assert rerun[-4:] == ["--", "out/bench", "a b", "--host"]
    assert set(options) < set(rerun)
    project.write({"time.sh": 1040})
    assert "1 pass" in project.follow_rerun(output)


def test_nothing_is_left_of_an_earlier_build_or_of_earlier_kept_files(project):
    project.write({"time.sh": 1200})
    assert project.times("--build", "mkdir ../made && echo us=700 >time.sh; make") == (700, 700)
    assert project.times(*MAKE, "--keep", "time.sh") == (1200, 1200)
    assert project.times("--build", "mkdir ../made && make") == (1000, 1200)


def test_an_output_that_git_does_not_ignore_is_made_again(project):
    project.commit(**{".gitignore": ""})
    subprocess.run(["make"], cwd=project.top, check=True)
    project.write({"time.sh": 1200})
    assert project.times(*MAKE) == (1000, 1200)
    assert project.times(*MAKE, "--keep", "out") == (1000, 1200)
    shutil.copy("/bin/true", project.top / "out/bench")
    assert "has no out/bench. Give a --build that makes it" in project.ab("--keep", "out", status=2)


def test_commands_run_in_the_counterpart_of_the_working_directory(project):
    (project.top.parent / "more").write_text("30")
    project.commit(**{"sub/run": f'#!/bin/sh\n. ./made\nus=$((us + $(cat "$1")))\n{PRINT}'})
    project.write({"time.sh": 1200})
    assert project.times("--build", "cp ../time.sh made", command=["./run", "../../more"], folder="sub") == (1030, 1230)


def test_paths_into_the_working_tree_lead_to_each_sides_own(project):
    project.commit(**{"run": f'#!/bin/sh\n. "$1"\nus=$((us + $(cat "$2") + $(bench | wc -l) + $(term)))\n{PRINT}'})
    project.write({".venv/pyvenv.cfg": "", ".venv/bin/term": "#!/bin/sh\necho 20", "out/data": "300"})
    project.write({"time.sh": 1200, "out/bench": "#!/bin/sh\n"})
    command = [project.top / "run", project.top / "time.sh", project.top / "out/data"]
    path = f"{project.top / 'out'}:.venv/bin:{os.environ['PATH']}"
    assert project.times("--build", f'make -C "{project.top}"', command=command, PATH=path) == (1321, 1521)


@pytest.mark.parametrize("when", ["building", "measuring"])
def test_a_revision_that_reads_the_working_tree_is_refused(project, when):
    read = f'"{project.top}/time.sh"'
    changed = (
        {"Makefile": MAKEFILE.replace("$^", f"{read} print.sh")}
        if when == "building"
        else {"print.sh": f". {read}\n{PRINT}"}
    )
    project.commit(**changed)
    project.write({"time.sh": 1200})
    assert "uses the head's time.sh, so both sides would run the same file" in project.ab(*MAKE, status=2)


@pytest.mark.parametrize("how", ["path", "finder", "copy"])
def test_an_installed_package_is_refused_until_each_side_has_its_own(project, how):
    project.commit(**{"src/sorting/__init__.py": "US = 1000", "bench.py": PYTHON_BENCH})
    project.write({"src/sorting/__init__.py": "US = 1200"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.top / ".venv"], check=True)
    (packages,) = project.top.glob(".venv/lib/*/site-packages")
    source = str(project.top / "src")
    finder = f"lambda name, *_: m.PathFinder.find_spec(name, [{source!r}])"
    hook = (
        f"import sys, types, importlib.machinery as m; sys.meta_path.append(types.SimpleNamespace(find_spec={finder}))"
    )
    if how == "copy":
        shutil.copytree(project.top / "src/sorting", packages / "sorting")
    else:
        (packages / "editable.pth").write_text(source if how == "path" else hook.replace("name, *_", "name, *_, m=m"))
    command = [".venv/bin/python", "bench.py"]
    if how == "finder":  # Python then opens only what it compiled
        subprocess.run([".venv/bin/python", "bench.py"], cwd=project.top, check=True)
    output = project.ab(command=command, status=2)
    assert "sorting/__init__.py" in output
    assert "both sides would run the same file" in output
    assert "PYTHONPATH" in output
    output = project.ab(command=command, PYTHONPATH="src" if how == "copy" else source, status=1)
    assert re.search(r"\+20.0%.*\n +rerun +PYTHONPATH=.*src'? cugate ab ", output)


def test_a_program_that_is_not_the_revisions_is_refused(project):
    project.tool.write(project.outside / "bin/bench", f"#!/bin/sh\nus=1000\n{PRINT}")
    (project.outside / "bin/bench").chmod(0o755)
    path = f"{project.outside / 'bin'}:{os.environ['PATH']}"
    assert "bin/bench and not its own" in project.ab(*MAKE, command=["bench"], PATH=path, status=2)
    assert f"sort opens no file of {project.start}" in project.ab(command=["bench"], PATH=path, status=2)


@pytest.mark.parametrize("place", ["bin", "cache/mine"])
def test_a_build_that_installs_into_one_place_is_refused(project, place):
    shared = project.outside / place
    shared.mkdir(parents=True)
    path = f"{shared}:{os.environ['PATH']}"
    output = project.ab("--build", f"make && cp out/bench {shared}", command=["bench"], PATH=path, status=2)
    if LANDLOCK_VERSION >= 2:
        assert "may write only in" in output
        assert list(shared.iterdir()) == []
    else:
        assert "both sides would run that one file" in output


def test_a_build_may_put_its_program_beside_the_checkout_or_in_its_tools_cache(project):
    project.write({"time.sh": 1200})
    assert project.times("--build", "make && mkdir ../made && mv out/bench ../made", command=["../made/bench"]) == (
        1000,
        1200,
    )
    (project.outside / "cache/bazel").mkdir()
    as_bazel = 'make && o=$(mktemp -d "$XDG_CACHE_HOME/bazel/XXX") && mv out/bench "$o" && ln -s "$o" bazel-bin'
    (project.top / "bazel-bin").symlink_to(project.outside)
    project.write({".gitignore": "bazel-bin"})
    assert project.times("--build", as_bazel, command=[project.top / "bazel-bin/bench"]) == (1000, 1200)


def test_kept_paths_replace_the_revisions(project):
    project.commit(**{"tests/old.term": "1", "tests/a.term": "2", "lib/b.term": "40"})
    (project.top / "tests/old.term").unlink()
    run = f"#!/bin/sh\n. ./time.sh\nfor t in tests/*.term data/*; do us=$((us + $(cat $t))); done\n{PRINT}"
    project.write({"run": run, "tests/a.term": "3", "lib/b.term": "50", "data/c": "600", "time.sh": 1100})
    project.write({".gitignore": "/data\nstale.term\n", "tests/stale.term": "70000"})
    (project.top / "tests/b.term").symlink_to(project.top / "lib/b.term")
    assert f"{project.tool.git('rev-parse', '--short=7', 'HEAD').strip()} has no run" in project.ab(
        "--keep", "data", command=["./run"], status=2
    )
    assert project.times("--keep", "run", "--keep", "tests/", "--keep", "data", command=["./run"]) == (1643, 1753)
    assert "has no run, and gets yours" in project.output


def test_a_link_of_the_revisions_does_not_lead_a_kept_file_out(project):
    (project.outside / "time.sh").write_text("the user's")
    (project.top / "tests").symlink_to(project.outside)
    project.commit()
    (project.top / "tests").unlink()
    project.write({"tests/time.sh": 700})
    assert project.times("--build", "cp tests/time.sh . && make", "--keep", "tests/time.sh") == (700, 700)
    assert (project.outside / "time.sh").read_text() == "the user's"


@pytest.mark.parametrize(
    ("path", "cause"), [("typo", "no such file"), ("..", "outside the repository"), (".", "whole working tree")]
)
def test_a_path_that_cannot_be_kept(project, path, cause):
    assert re.search(f"--keep {re.escape(path)}: .*{cause}", project.ab(*MAKE, "--keep", path, status=2))


def test_a_submodule_is_built_at_each_sides_commit_and_can_be_kept(project):
    project.tool.git("clone", project.top, project.outside / "part")
    project.tool.git("-c", "protocol.file.allow=always", "submodule", "add", project.outside / "part")
    project.commit()
    project.write({"part/time.sh": 1200})
    options = {"command": ["part/out/bench"]}
    assert project.times("--build", "make -C part", "--keep", "part", **options) == (1200, 1200)
    assert project.times("--build", "make -C part", **options) == (1000, 1200)


def test_a_build_that_fails_or_hangs(project):
    output = project.ab("--build", "echo 'a.cu: error: no'; echo stop; exit 3", status=2)
    assert f"{project.start} does not build: --build exited with 3 (a.cu: error: no)" in output
    assert "stop" in project.tool.text(re.search("output is in (.*)", output)[1])
    assert "neither printed nor computed for 1 s" in project.ab("--build", "sleep 600", status=2, CUGATE_TIMEOUT="1")


def test_an_interrupt_ends_the_build(project):
    with project.tool.start(
        "ab", "--base-rev", "HEAD", "--build", "echo $$ >pid; exec sleep 600", *BENCH, "--", "x"
    ) as ab:
        while not (pid := "".join(file.read_text() for file in project.outside.glob("cache/*/*/base/source/pid"))):
            assert ab.poll() is None
            time.sleep(0.02)
        ab.terminate()
        assert ab.wait() == -signal.SIGTERM
    assert not Path("/proc", pid.strip()).exists()
    assert project.times(*MAKE) == (1000, 1000)


def test_ab_takes_a_checkout_that_the_user_built(project):
    project.tool.git("clone", project.top, project.outside / "old")
    project.write({"time.sh": 1200})
    for folder in (project.top, project.outside / "old"):
        subprocess.run(["make"], cwd=folder, check=True)
    assert project.times(base=("--base", project.outside / "old"), command=[project.top / "out/bench"]) == (1000, 1200)
    assert "the head's own folder" in project.ab(base=("--base", "."), status=2)


def test_bisect_runs_todays_test_on_old_commits_and_skips_those_that_do_not_build(project):
    project.commit(1000)
    broken = project.commit(Makefile="all:\n\tfalse\n")
    project.commit(Makefile=MAKEFILE)
    culprit, _ = project.commit(1100), project.commit()
    project.write({"new test": "#!/bin/sh\nout/bench", "time.sh": 5000})
    assert f"{project.start} has no new test" in project.bisect(*MAKE, command=["./new test"], status=2)
    output = project.bisect(*MAKE, "--keep", "new test", command=["./new test"])
    assert f"skipped  {broken} does not build" in output
    assert culprits(output) == [culprit]
    assert culprits(project.follow_rerun(output)) == [culprit]


def test_wrong_usage(project):
    assert "give --head" in project("ab", "--base-rev", "HEAD", status=2)
    assert "give --test-dir" in project("bisect", "--good", "HEAD", status=2)
    kernels = ("--benchmark", "k", "--format", "kernels", "--", "/bin/true")
    assert "use cugate ab" in project("bisect", "--good", "HEAD", *kernels, status=2)
    assert "both sides would check the one" in project("ab", "--base-rev", "HEAD", *kernels, status=2)
    assert "not in a repository" in project.ab(folder="..", status=2)
