#!/usr/bin/env python3
"""Run the twelve reference workloads under cugate and under nvbench, on one card, and print what each read.

The build tree must be configured with -Dnvbench_DIR=<its CMake folder>. speed.py prints what each costs.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path


def run_nvbench(program: Path) -> dict[str, float]:
    """With default settings, each workload's mean cold time in microseconds."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "nvbench.json"
        subprocess.run([program, "--devices", "0", "--json", output], check=True, stdout=subprocess.DEVNULL)
        states = json.loads(output.read_text())["benchmarks"][0]["states"]
    cold = {}
    for state in states:
        mean = next(summary for summary in state["summaries"] if summary["tag"] == "nv/cold/time/gpu/mean")
        cold[state["axis_values"][0]["value"]] = float(mean["data"][0]["value"]) * 1e6
    return cold


def run_cugate(program: Path, processes: int) -> dict[str, dict[str, list[float]]]:
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(processes):
        for line in subprocess.run([program], check=True, capture_output=True, text=True).stdout.splitlines():
            workload, way, us = line.split()
            times[workload][way].append(float(us))
    return times


def with_spread(times: list[float]) -> str:
    return f"{statistics.fmean(times):.2f} us, {statistics.stdev(times) / statistics.fmean(times):.2%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    tests = parser.parse_args().build.resolve() / "perf_tests"

    their_cold = run_nvbench(tests / "benchmark" / "under_nvbench")
    print("| Workload | nvbench, cold | cugate, same flush | Difference | Mean and deviation over ten processes |")
    print("|---|--:|--:|--:|---|")
    for workload, ways in run_cugate(tests / "benchmark" / "under_cugate", 10).items():
        same, reference = statistics.fmean(ways.pop("cold_memset")), their_cold[workload]
        spreads = "; ".join(f"{way} {with_spread(times)}" for way, times in ways.items())
        difference = f"{same - reference:+.2f} us, {same / reference - 1:+.1%}"
        print(f"| {workload} | {reference:.2f} us | {same:.2f} us | {difference} | {spreads} |")


if __name__ == "__main__":
    main()
