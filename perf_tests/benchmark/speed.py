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
from collections.abc import Iterable
from pathlib import Path
from typing import Any

CTEST_FAILED = 8


def listed(points: Iterable[int]) -> str:
    return ",".join(map(str, points))


class Bench:
    def __init__(self, build: Path, tool: Path, points: int) -> None:
        self.build, self.tool, self.points = build, tool, points
        self.went_well = True

    def check(self, done: subprocess.CompletedProcess[str], status: int) -> None:
        """A surprise fails the benchmark in the end, so that minutes of measuring are not lost to it."""
        if done.returncode != status:
            print(f"{done.args} exited with {done.returncode}:\n{(done.stdout + done.stderr)[-3000:]}", file=sys.stderr)
            self.went_well = False

    def seconds(self, *command: str | Path, status: int = 0, **variables: str) -> float:
        inherited = {name: value for name, value in os.environ.items() if name != "CUGATE_SHARD"}
        # A tree that was built elsewhere finds the tool on PATH.
        path = f"{self.tool.parent}{os.pathsep}{os.environ['PATH']}"
        sweep = {"POINTS": str(self.points), "ONLY": "", "PLANTED": ""}
        settings = inherited | sweep | {"PATH": path, "CUGATE_STRICT": "0"} | variables
        shutil.rmtree(self.build / "cugate-results", ignore_errors=True)  # a CI job starts with none
        start = time.perf_counter()
        done = subprocess.run(command, env=settings, capture_output=True, text=True, errors="replace", check=False)
        seconds = time.perf_counter() - start
        self.check(done, status)
        print(f"{seconds:7.2f} s  {' '.join(map(str, command))}", file=sys.stderr, flush=True)
        return seconds

    def gate(self, target: str, status: int = 0, **variables: str) -> float:
        command = ["ctest", "--test-dir", str(self.build), "-L", "perf", "--output-on-failure", "-R", f"^{target}"]
        return self.seconds(*command, status=status, **variables)

    def record(self, tests: str, points: Iterable[int] = ()) -> float:
        return self.seconds(self.tool, "record", "--test-dir", self.build, "-R", tests, ONLY=listed(points))

    def gate_new_points(self, points: range) -> float:
        """Also accepts them, which is not timed."""
        seconds = self.gate("sweep", status=CTEST_FAILED, CUGATE_STRICT="1", ONLY=listed(points))
        if sum(item["verdict"] == "no_baseline" for item in self.results()) != len(points):
            sys.exit("the strict run did not measure every new point")
        results, baselines = self.build / "cugate-results", self.build / "baselines" / "sweep"
        accept = [str(self.tool), "accept", str(results), "--baselines", str(baselines), "--reason", "new"]
        self.check(subprocess.run(accept, capture_output=True, text=True, errors="replace", check=False), 0)
        return seconds

    def results(self) -> list[dict[str, Any]]:
        return list(json.loads((self.build / "cugate-summary" / "verdicts.json").read_text())["results"])

    def gate_planted(self) -> None:
        planted = {self.points // 10, self.points // 2, self.points}
        seconds = self.gate("sweep", status=CTEST_FAILED, CUGATE_STRICT="1", PLANTED=listed(planted))
        failed = {item["axes"]["point"] for item in self.results() if item["fails"]}
        print(f"Planted at {sorted(planted)}; the gate failed on {sorted(failed)} in {seconds:.1f} s.\n", flush=True)
        self.went_well &= failed == planted


def spread(values: list[float], unit: str, digits: int = 1) -> str:
    return f"{min(values):.{digits}f} to {max(values):.{digits}f} {unit}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cugate", type=Path, required=True, help="the tool")
    parser.add_argument("--nvbench", type=Path, help="the program under_nvbench, to time beside the twelve workloads")
    parser.add_argument("--points", type=int, default=1000)
    parser.add_argument("--tries", type=int, default=3)
    options = parser.parse_args()
    if not 1 <= options.tries <= options.points // 10:
        parser.error("it needs at least one try, and ten points for each")
    bench = Bench(options.build.resolve(), options.cugate.resolve(), options.points)

    theirs: list[float] = []
    twelve: dict[str, list[float]] = defaultdict(list)
    sweep: dict[str, list[float]] = defaultdict(list)
    shutil.rmtree(bench.build / "baselines", ignore_errors=True)
    bench.record("^(?!Sweep)")
    for _ in range(options.tries):
        if options.nvbench:
            theirs.append(bench.seconds(options.nvbench.resolve(), "--devices", "0"))
        twelve["The twelve reference workloads under `ctest -L perf`"].append(bench.gate("twelve"))
        twelve["The same in one process"].append(bench.seconds(bench.build / "twelve"))
    # Each try of these two rows takes a part of the points, and together they make the sweep's baselines.
    parts = [range(first + 1, bench.points + 1, 2 * options.tries) for first in range(2 * options.tries)]
    for recorded, gated in zip(parts[::2], parts[1::2], strict=True):
        sweep["Recording a point of a cold sweep"].append(bench.record("^Sweep", recorded) / len(recorded))
        sweep["A new point in a strict run"].append(bench.gate_new_points(gated) / len(gated))
    bench.gate_planted()
    for _ in range(options.tries):
        sweep[f"Gating a point, one of {bench.points}, under CTest"].append(bench.gate("sweep") / bench.points)
        sweep["The same in one process"].append(bench.seconds(bench.build / "sweep") / bench.points)

    print(f"{bench.results()[0]['device']}, from the best to the worst of {options.tries}\n")
    print("| Work | Cost | Against nvbench |\n|---|--:|--:|")
    if theirs:
        print(f"| The twelve reference workloads under nvbench | {spread(theirs, 's')} | |")
    for title, tries in twelve.items():
        ratio = spread([statistics.median(theirs) / ours for ours in tries], "times quicker") if theirs else "not run"
        print(f"| {title} | {spread(tries, 's', 2)} | {ratio} |")
    for title, tries in sweep.items():
        print(f"| {title} | {spread([1000 * seconds for seconds in tries], 'ms')} | |")
    return 0 if bench.went_well else 1


if __name__ == "__main__":
    sys.exit(main())
