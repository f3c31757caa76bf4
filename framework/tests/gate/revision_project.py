"""A project in a subfolder of a git repository. It enables no compiler, and its benchmark is a shell script."""

import json
import re
import shlex

from cugate_build import git, run

LISTS = """cmake_minimum_required(VERSION 3.25)
project(history LANGUAGES NONE)
find_package(cugate 1 REQUIRED)
set(CHOSEN 0 CACHE STRING "Microseconds that the user adds")
set(GENERATED "${CMAKE_BINARY_DIR}/generated" CACHE PATH "Where the sum of the terms goes")
set(TERMS ${CHOSEN})
set(BENCH sh bench.sh "${GENERATED}/terms")
include(more.cmake)
list(JOIN TERMS "+" terms)
file(CONFIGURE OUTPUT "${GENERATED}/terms" CONTENT "${terms}")
if(BENCH)
  cugate_add_benchmark(bench FORMAT samples COMMAND ${BENCH} BASELINES baselines HOST)
endif()
"""
BENCH = """name=Sort.Keys
read -r terms <"$1"
. ./time.sh
us=$((us + $terms))
echo "{\\"name\\": \\"$name\\", \\"unit\\": \\"us\\", \\"samples\\": [$us, $us]}"
"""
# Stands in for CMake's own, which needs a compiler.
THREADS = "set(Threads_FOUND ON)\nadd_library(Threads::Threads INTERFACE IMPORTED)\n"


class History:
    def __init__(self, cugate, prefix, folder):
        self.cugate, self.prefix = cugate, prefix
        self.top = folder / "my repo"
        self.project, self.build = self.top / "library", self.top / "build"
        self.kept = self.build / "cugate-revisions"
        self.write({"CMakeLists.txt": LISTS, "bench.sh": BENCH, "cmake/FindThreads.cmake": THREADS, "more.cmake": ""})
        (self.top / ".gitignore").write_text("/build*/\nout/\nCMakeUserPresets.json\n")
        git(self.top, "init", "--initial-branch=main")
        self.start = self.commit(1000)

    def configure(self, *options, build=None, generator="Ninja", **variables):
        found = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DCMAKE_MODULE_PATH={self.project / 'cmake'}"]
        self.cmake("-S", self.project, "-B", build or self.build, "-G", generator, *found, *options, **variables)

    def cmake(self, *words, **variables):
        run(self.cugate.cmake, *words, cwd=self.top, **variables)

    def write(self, files):
        for name, text in files.items():
            (self.project / name).parent.mkdir(parents=True, exist_ok=True)
            (self.project / name).write_text(text)
            if text.startswith("#!"):
                (self.project / name).chmod(0o755)

    def take(self, us):
        """The test then takes that and the terms. It is a number, or shell commands that set `us`."""
        self.write({"time.sh": f"us={us}\n" if isinstance(us, int) else us})

    def include(self, cmake):
        self.write({"more.cmake": cmake})

    def commit(self, us=None, cmake=None, files=None):
        if us is not None:
            self.take(us)
        if cmake is not None:
            self.include(cmake)
        self.write(files or {})
        git(self.top, "add", "--all")
        git(self.top, "commit", "--allow-empty", "--message", f"take {us}")
        return git(self.top, "rev-parse", "--short=7", "HEAD").strip()

    def state(self):
        """Every file of the user's, with .git, and when it was written."""
        paths = (path for path in self.top.rglob("*") if path.is_file())
        ours = ("build", "out")
        return {
            path: path.stat().st_mtime_ns for path in paths if not path.relative_to(self.top).parts[0].startswith(ours)
        }

    def tool(self, *arguments, **settings):
        before = self.state()
        output = run(self.prefix / "bin/cugate", *arguments, cwd=self.top, **settings).stdout
        assert self.state() == before
        return output

    def ab(self, revision, *options, **settings):
        """`revision` may be a build tree too."""
        base = "--base-rev" if isinstance(revision, str) else "--base"
        return self.tool("ab", base, revision, "--head", "build", *options, **settings)

    def times(self, revision, *options, **settings):
        """Of the base and of the head."""
        self.output = self.ab(revision, *options, "--json", "build/verdicts.json", "--tolerance", "90%", **settings)
        (result,) = json.loads((self.build / "verdicts.json").read_text())["results"]
        return result["comparison"]["reference_us"], result["comparison"]["now_us"]

    def bisect(self, *options, good=None, test="Sort.Keys", **settings):
        good = good or self.start
        return self.tool("bisect", "--test-dir", "build", "--good", good, "-R", test, *options, **settings)

    def follow_rerun(self, output, **settings):
        return self.tool(*shlex.split(re.search("rerun +(?:\\S+=\\S+ )*cugate (.*)", output)[1]), **settings)
