"""Drives a build tree of benchmarks/, which has a program for each kind of source."""

import json
import shutil
import sys
from pathlib import Path

from cugate_build import git
from outside_project import STRICT, Project

SORT, COPY = "Sort/1024", "Copy<int[2], float>/8"
STATE = "copy/Elements=256/T=I32"
PLANS = {"google": {SORT: 100, COPY: 100, "Sort/10240": 100}, "script": {"mm/64": 100, "mm/128": 100}, "nvbench": {}}
PLANS["tests"] = {"Planned.First": 100, "Planned.Middle": 100, "Planned.Last": 100}
PLANS["suite"] = {f"suite.py::test_planned[{place}]": 100 for place in ("first", "middle", "last")}


class Benchmarks(Project):
    def __init__(self, cugate, folder, variables, *options):
        source = shutil.copytree(Path(__file__).parent / "benchmarks", folder / "the project")
        (source / ".gitignore").write_text("/build/\n")
        git(source, "init", "--initial-branch=main")
        super().__init__(cugate, cugate.install_and_move(folder), source, "build")
        self.own_variables = variables
        self.build(f"-DPYTHON={sys.executable}", *options)
        git(source, "tag", "start", self.commit())
        self.start_over().record("--runs", "6")
        git(source, "tag", "--force", "start", self.commit())

    def change(self, program, steps):
        """A step of None takes the benchmark out."""
        lines = [f"{name}\t{step}\n" for name, step in (PLANS[program] | steps).items() if step is not None]
        self.variables[f"PLAN_{program}"] = "".join(lines)

    def start_over(self):
        self.reset().variables = {
            "LD_LIBRARY_PATH": self.tree,
            "CUGATE_LOCK_DIR": self.source.parent,
            "PYTHONDONTWRITEBYTECODE": 1,
            "ASAN_OPTIONS": "handle_abort=0",
            **self.own_variables,
        }
        self.pids = Path(f"{self.log}.pids")
        self.pids.write_text("")
        Path(f"{self.log}.once").touch()
        for program in PLANS:
            self.change(program, {})
        return self

    def only(self, program, *options, **variables):
        return self.gate("-R", f"^{program}", *options, **STRICT | variables)

    def pattern(self, program):
        """For the tool's -R."""
        return "^Planned" if program == "tests" else f"^{program}$"

    def runs(self, program):
        """What each process of the last command measured."""
        lines = (line.split("\t") for line in self.log.read_text().splitlines())
        return [set(names) for name, *names in lines if name == program]

    def arguments(self):
        return json.loads(Path(f"{self.log}.arguments").read_text())

    def alone(self, verb, form, *command, options=(), **settings):
        """With the tool alone, and baselines of its own."""
        named = ["--baselines", "own", "--benchmark", "alone", "--format", form]
        return self.tool(verb, *named, *options, "--", *command, **settings)
