#!/usr/bin/env python3
"""Print what the gate costs on this card, and check that a sweep fails on exactly three planted regressions.

It takes a Release build of perf_tests/benchmark/speed, and records its own baselines there:

    cmake -S perf_tests/benchmark/speed -B build-speed -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=<cugate>
    cmake --build build-speed
    perf_tests/benchmark/speed.py build-speed --cugate <cugate>/bin/cugate
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any


class Bench:
    def __init__(self, build: Path, tool: Path, points: int) -> None:
        self.build, self.tool, self.points = build, tool, points

    def for_each_point(self, seconds: float) -> float:
        return 1000 * seconds / self.points

    def seconds(self, *command: str | Path, status: int | None = 0, **variables: str) -> float:
        inherited = {name: value for name, value in os.environ.items() if name not in ("CUGATE_SHARD", "PLANTED")}
        # A tree that was built elsewhere finds the tool on PATH.
        path = f"{self.tool.parent}{os.pathsep}{os.environ['PATH']}"
        settings = inherited | {"PATH": path, "POINTS": str(self.points), "CUGATE_STRICT": "0"} | variables
        shutil.rmtree(self.build / "cugate-results", ignore_errors=True)  # a CI job starts with none
        start = time.perf_counter()
        done = subprocess.run(command, env=settings, capture_output=True, text=True, errors="replace", check=False)
        seconds = time.perf_counter() - start
        if status not in (None, done.returncode):
            sys.exit(f"{command} exited with {done.returncode}:\n{(done.stdout + done.stderr)[-3000:]}")
        print(f"{seconds:7.2f} s  {' '.join(map(str, command))}", file=sys.stderr, flush=True)
        return seconds

    def gate(self, target: str, status: int | None = 0, **variables: str) -> float:
        command = ["ctest", "--test-dir", str(self.build), "-L", "perf", "--output-on-failure", "-R", f"^{target}"]
        return self.seconds(*command, status=status, **variables)

    def forget(self, target: str) -> None:
        shutil.rmtree(self.build / "baselines" / target, ignore_errors=True)

    def record(self, target: str) -> float:
        self.forget(target)
        tests = "^Sweep" if target == "sweep" else "^(?!Sweep)"
        return self.seconds(self.tool, "record", "--test-dir", self.build, "-R", tests)

    def gate_new_points(self) -> float:
        self.forget("sweep")
        seconds = self.gate("sweep", status=None, CUGATE_STRICT="1")
        if [item["verdict"] for item in self.results()] != ["no_baseline"] * self.points:
            sys.exit("the strict run did not measure every new point")
        return seconds

    def results(self) -> list[dict[str, Any]]:
        return list(json.loads((self.build / "cugate-summary" / "verdicts.json").read_text())["results"])

    def finds_the_planted(self) -> bool:
        planted = {self.points // 10, self.points // 2, self.points}
        seconds = self.gate("sweep", status=None, CUGATE_STRICT="1", PLANTED=",".join(map(str, planted)))
        failed = {item["axes"]["point"] for item in self.results() if item["fails"]}
        print(f"\nPlanted at {sorted(planted)}; the gate failed on {sorted(failed)} in {seconds:.1f} s.")
        return failed == planted


def spread(values: list[float], unit: str, digits: int = 1) -> str:
    return f"{min(values):.{digits}f} to {max(values):.{digits}f} {unit}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cugate", type=Path, required=True, help="the tool")
    parser.add_argument("--nvbench", type=Path, help="the program under_nvbench, to time beside the twelve workloads")
    parser.add_argument("--points", type=int, default=1000)
    parser.add_argument("--recorded-points", type=int, default=100, help="for the two rows that take ten runs of each")
    parser.add_argument("--tries", type=int, default=3)
    options = parser.parse_args()
    if min(options.points, options.recorded_points) < 10 or options.tries < 1:
        parser.error("it needs at least ten points and one try")
    bench = Bench(options.build.resolve(), options.cugate.resolve(), options.points)

    theirs: list[float] = []
    twelve: dict[str, list[float]] = defaultdict(list)
    sweep: dict[str, list[float]] = defaultdict(list)
    bench.forget("sweep")  # or the summary of the twelve would read its baselines too
    bench.record("twelve")
    for _ in range(options.tries):
        if options.nvbench:
            theirs.append(bench.seconds(options.nvbench.resolve(), "--devices", "0"))
        twelve["The twelve reference workloads under `ctest -L perf`"].append(bench.gate("twelve"))
        twelve["The same in one process"].append(bench.seconds(bench.build / "twelve"))
    few = Bench(bench.build, bench.tool, options.recorded_points)
    for _ in range(options.tries):
        sweep[f"Recording a point, of {few.points}"].append(few.for_each_point(few.record("sweep")))
        sweep[f"A new point in a strict run, of {few.points}"].append(few.for_each_point(few.gate_new_points()))
    sweep[f"Recording a point, of {bench.points}, once"].append(bench.for_each_point(bench.record("sweep")))
    for _ in range(options.tries):
        under_ctest, direct = bench.gate("sweep"), bench.seconds(bench.build / "sweep")
        sweep[f"A point of a cold sweep of {bench.points}, under CTest"].append(bench.for_each_point(under_ctest))
        sweep["The same point in one process"].append(bench.for_each_point(direct))

    print(f"{bench.results()[0]['device']}, from the best to the worst of {options.tries}\n")
    print("| Work | Cost | Against nvbench |\n|---|--:|--:|")
    if theirs:
        print(f"| The twelve reference workloads under nvbench | {spread(theirs, 's')} | |")
    for title, tries in twelve.items():
        ratio = spread([statistics.median(theirs) / ours for ours in tries], "times quicker") if theirs else "not run"
        print(f"| {title} | {spread(tries, 's', 2)} | {ratio} |")
    for title, tries in sweep.items():
        print(f"| {title} | {spread(tries, 'ms')} | |")
    return 0 if bench.finds_the_planted() else 1


if __name__ == "__main__":
    sys.exit(main())
