#!/usr/bin/env python3
"""Print what the gate costs on this card, and check that a sweep fails on exactly three planted regressions.

It takes a Release build of perf_tests/benchmark/speed, and records its own baselines there. On an H100 it takes
about four minutes. A ctest that pip installed starts through Python, so put its own folder first on PATH.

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
from collections.abc import Iterable
from pathlib import Path
from typing import Any

CTEST_FAILED = 8
LOTS = 6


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
        seconds = self.seconds(*command, status=status, **variables)
        if status == 0 and (repeated := [item["name"] for item in self.results() if len(item["runs"]) > 1]):
            print(f"           measured again: {', '.join(repeated)}", file=sys.stderr)
        return seconds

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
        print(f"\nPlanted at {sorted(planted)}; the gate failed on {sorted(failed)} in {seconds:.1f} s.")
        self.went_well &= failed == planted


def spread(values: list[float], unit: str, digits: int = 1) -> str:
    return f"{statistics.median(values):.{digits}f} {unit} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def row(title: str, cost: str, ratio: str = "") -> None:
    print(f"| {title} | {cost} | {ratio} |", flush=True)


def time_the_twelve(bench: Bench, tries: int, nvbench: Path | None) -> None:
    bench.record("^(?!Sweep|LongStep)")
    ours = {
        "The twelve reference workloads under `ctest -L perf`": [bench.gate("twelve") for _ in range(tries)],
        "The same in one process": [bench.seconds(bench.build / "twelve") for _ in range(tries)],
    }
    # It comes last, so that no gate meets a card that half a minute of load has heated. That is too long to repeat.
    theirs = bench.seconds(nvbench.resolve(), "--devices", "0") if nvbench else None

    print(f"{bench.results()[0]['device']}, the median of {tries} and their range\n")
    print("| Work | Cost | Against nvbench |\n|---|--:|--:|")
    if theirs:
        row("The twelve reference workloads under nvbench", f"{theirs:.1f} s")
    for title, times in ours.items():
        ratio = spread([theirs / each for each in times], "times quicker") if theirs else "not run"
        row(title, spread(times, "s", 2), ratio)


def time_the_sweep(bench: Bench, tries: int) -> None:
    def row_for_each_point(title: str, seconds: Iterable[float]) -> None:
        row(title, spread([1000 * each for each in seconds], "ms"))

    # Each try of the first two rows takes a lot. The last six lots together make the sweep's baselines.
    count = bench.points
    parts = [range(turn % LOTS + 1, count + 1, LOTS) for turn in range(2 * tries)]
    recording, new = [], []
    for turn, part in enumerate(parts):
        if turn == len(parts) - LOTS:
            shutil.rmtree(bench.build / "baselines" / "sweep", ignore_errors=True)
        if turn % 2 == 0:
            recording.append(bench.record("^Sweep", part) / len(part))
        else:
            new.append(bench.gate_new_points(part) / len(part))
    row_for_each_point(f"Recording a point of a cold sweep, in lots of {len(parts[0])}", recording)
    row_for_each_point("A new point in a strict run, in such lots", new)
    row_for_each_point(f"Gating a point of {count} under CTest", (bench.gate("sweep") / count for _ in range(tries)))
    again = bench.record("^Sweep", parts[0]) / len(parts[0])
    row("Recording a point again, unchanged, once", f"{1000 * again:.1f} ms")
    row("Gating a point in one process, once", f"{1000 * bench.seconds(bench.build / 'sweep') / count:.1f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cugate", type=Path, required=True, help="the tool")
    parser.add_argument("--nvbench", type=Path, help="the program under_nvbench, to time beside the twelve workloads")
    parser.add_argument("--points", type=int, default=1000)
    parser.add_argument("--tries", type=int, default=5)
    options = parser.parse_args()
    if not LOTS <= 2 * options.tries <= 2 * LOTS or options.points < 10:
        parser.error("it needs three to six tries, and ten points")
    bench = Bench(options.build.resolve(), options.cugate.resolve(), options.points)

    shutil.rmtree(bench.build / "baselines", ignore_errors=True)
    time_the_twelve(bench, options.tries, options.nvbench)
    time_the_sweep(bench, options.tries)
    bench.gate_planted()
    return 0 if bench.went_well else 1


if __name__ == "__main__":
    sys.exit(main())
