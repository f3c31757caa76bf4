"""Drives a build tree of project/ as its maintainer would."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass

from cugate_build import git, run

# Ten runs with a spread of 0.2%.
STEADY = "time 100 100.2 99.8 100.1 99.9 100.3 99.7 100 100.2 99.8"
STRICT = {"CI": "true"}
KEY_TYPES = "-DKEY_TYPES=short,int"


@dataclass
class GateRun:
    status: int
    output: str
    states: dict  # CTest's, by test
    summary: str
    verdicts: dict  # the summary's JSON

    @classmethod
    def of(cls, done, tree):
        lines = re.findall(r"Test +#\d+: (.+?) \.+[ *]*(.+?) +[\d.]+ sec", done.stdout)
        summary, verdicts = tree / "cugate-summary/summary.txt", tree / "cugate-summary/verdicts.json"
        return cls(
            done.returncode,
            done.stdout,
            dict(lines),
            summary.read_text() if summary.exists() else "",
            json.loads(verdicts.read_text()) if verdicts.exists() else {},
        )

    @property
    def failed(self):
        return {name for name, state in self.states.items() if state not in ("Passed", "Skipped")}

    @property
    def skipped(self):
        return {name for name, state in self.states.items() if state == "Skipped"}

    @property
    def results(self):
        return {item["name"]: item for item in self.verdicts["results"]}

    @property
    def kinds(self):
        return {name: item["verdict"] for name, item in self.results.items()}

    @property
    def next_command(self):
        return self.summary.split("\nNext\n")[1].strip()

    def assert_green(self):
        assert (self.status, self.failed) == (0, set()), self.output
        assert self.verdicts["holds"], self.summary
        return self

    def assert_red(self, *failed):
        """Exactly these tests failed, and the summary agrees."""
        assert self.status != 0, self.output
        assert self.failed == set(failed), self.output
        assert not self.verdicts["holds"], self.summary
        return self


class Project:
    def __init__(self, cugate, prefix, source, tree):
        self.cugate = cugate
        self.prefix = prefix
        self.source = source
        self.tree = source / tree
        self.tool_path = prefix / "bin/cugate"
        self.baselines = source / "baselines"
        self.results = self.tree / "cugate-results"
        self.log = source.parent / "processes.log"
        self.log_of_all = source.parent / "processes.log.all"
        self.variables = {}

    def build(self, *options):
        settings = [f"-DCMAKE_PREFIX_PATH={self.prefix}", f"-DTREE={self.tree.name}", "-DCMAKE_CXX_FLAGS_RELEASE=-Og"]
        # Ninja cannot read an apostrophe in a dependency, so it would compile again before each recording.
        settings += ["-DCMAKE_BUILD_TYPE=Release", *options]
        self.cugate.configure(self.source, self.tree, *settings, generator="Unix Makefiles")
        self.cugate.build(self.tree, "--parallel", "2")
        return self

    def reset(self):
        self.variables = {}
        for folder in self.tree.glob("cugate-*"):
            shutil.rmtree(folder)
        git(self.source, "reset", "--hard", "start")
        git(self.source, "clean", "-dff")
        return self

    def plan(self, tests, program="build_planned"):
        """Gives a program these tests and no others. planned_test.cpp describes the steps."""
        self.variables[f"PLAN_{program}"] = "".join(f"{name} {steps}\n" for name, steps in tests.items())

    def run(self, *words, **settings):
        self.log.write_text("")
        self.log_of_all.write_text("")
        return run(*words, cwd=self.source, timeout=120, PROCESS_LOG=self.log, **self.variables | settings)

    def processes(self, test, program="build_planned"):
        """How many ran the test during the last command."""
        return self.log.read_text().split().count(f"{program}:{test}")

    def all_processes(self):
        """For each that measured during the last command, the GPUs that it saw."""
        return re.findall("^process:(.*)$", self.log_of_all.read_text(), re.MULTILINE)

    def gate(self, *options, **variables):
        words = [self.cugate.ctest, "--test-dir", self.tree.name, "-L", "perf", "--output-on-failure", *options]
        return GateRun.of(self.run(*words, status=None, **variables), self.tree)

    def direct(self, *arguments, program="planned", **settings):
        return self.run(self.tree / program, *arguments, **settings).stdout

    def tool(self, *arguments, **settings):
        return self.run(self.tool_path, *arguments, **settings).stdout

    def record(self, *options, **settings):
        return self.tool("record", "--test-dir", self.tree.name, *options, **settings)

    def follow(self, command, **settings):
        """Pastes a command that cugate suggested into a shell."""
        command = re.sub("^ctest", shlex.quote(self.cugate.ctest), command.replace('"..."', "'on purpose'"))
        return self.run("sh", "-c", re.sub("^cugate", shlex.quote(str(self.tool_path)), command), **settings).stdout

    def entries(self, folder=None):
        files = sorted((folder or self.baselines).rglob("*.json"))
        return {entry["name"]: entry for path in files for entry in json.loads(path.read_text())["entries"]}

    def stored(self):
        """The result files, by measurement."""
        return {item["name"]: item for item in (json.loads(path.read_text()) for path in self.results.rglob("*.json"))}

    def commit(self):
        git(self.source, "add", "--all")
        git(self.source, "commit", "--allow-empty", "--message", "change")
        return git(self.source, "rev-parse", "HEAD").strip()
