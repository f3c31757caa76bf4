#!/usr/bin/env python3
"""Run the twelve reference workloads under cugate and under nvbench, on one card, and print what each cost and read.

The build tree must be configured with -Dnvbench_DIR=..., and the card must have baselines.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

TWELVE = r"^(Launch|Copy|Mod2|Fma|Reduce|RadixSort|Histogram|Gather|Matmul|HostToDevice)\."


def seconds_for(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def run_nvbench(program: Path) -> tuple[float, dict[str, float]]:
    """Its running time with default settings, and each workload's mean cold time in microseconds."""
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "nvbench.json"
        seconds = seconds_for(program, "--devices", "0", "--json", output)
        states = json.loads(output.read_text())["benchmarks"][0]["states"]
    cold = {}
    for state in states:
        mean = next(summary for summary in state["summaries"] if summary["tag"] == "nv/cold/time/gpu/mean")
        cold[state["axis_values"][0]["value"]] = float(mean["data"][0]["value"]) * 1e6
    return seconds, cold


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

    theirs, their_cold = run_nvbench(tests / "benchmark" / "under_nvbench")
    ours = {
        "ctest -L perf": ("ctest", "--test-dir", tests.parent, "-L", "perf", "-R", TWELVE),
        "one process": (tests / "reference_perf",),
    }
    print(f"nvbench: {theirs:.1f} s")
    for title, command in ours.items():
        tries = sorted(seconds_for(*command) for _ in range(3))
        print(f"cugate, {title}: {tries[1]:.2f} s, 1/{theirs / tries[1]:.1f} (from {tries[0]:.2f} to {tries[2]:.2f} s)")

    print("\n| Workload | nvbench, cold | cugate, same flush | Difference | Mean and deviation over ten processes |")
    print("|---|--:|--:|--:|---|")
    for workload, ways in run_cugate(tests / "benchmark" / "under_cugate", 10).items():
        same, reference = statistics.fmean(ways.pop("cold_memset")), their_cold[workload]
        spreads = "; ".join(f"{way} {with_spread(times)}" for way, times in ways.items())
        difference = f"{same - reference:+.2f} us, {same / reference - 1:+.1%}"
        print(f"| {workload} | {reference:.2f} us | {same:.2f} us | {difference} | {spreads} |")


if __name__ == "__main__":
    main()
