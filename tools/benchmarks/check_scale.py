#!/usr/bin/env python3
"""Measures `cugate check` and `cugate accept` on a large suite and on one ten times larger.

Exits with 1 if `check` takes 5 s or 500 MB on 10,000 measurements, or more than twelve times as much on ten times as
many. Times are judged by CPU time, which other work on the machine disturbs least.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RUNS = 10
SAMPLES = 50
TESTS_PER_SUITE = 100
MOST_SECONDS = 5
MOST_MEGABYTES = 500
MOST_GROWTH = 12


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    megabytes: float


def write_runs(folder: Path, measurements: int) -> None:
    """One file of plain samples for each process."""
    chance = random.Random(1)
    # Formatting every sample afresh would take longer than everything that is measured.
    levels = [10 * 1.05**step for step in range(100)]
    lists = [
        [json.dumps([round(level * chance.gauss(1, 0.01), 3) for _ in range(SAMPLES)]) for _ in range(50)]
        for level in levels
    ]
    folder.mkdir()
    for run in range(RUNS):
        with (folder / f"run{run}.jsonl").open("w") as out:
            for index in range(measurements):
                out.write(
                    f'{{"name": "Suite{index // TESTS_PER_SUITE}.Test{index}/cold", "run": "run{run}", '
                    f'"device": "NVIDIA H100 80GB HBM3", "device_id": "a", "unit": "us", '
                    f'"samples": {chance.choice(lists[index % len(lists)])}}}\n'
                )


def cost_of(command: list[str]) -> Cost:
    start = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} ended with {os.waitstatus_to_exitcode(status)}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6)


def measure(tool: str, measurements: int, repeats: int) -> dict[str, Cost]:
    with tempfile.TemporaryDirectory() as scratch:
        results, baselines, verdicts = (f"{scratch}/{name}" for name in ("results", "baselines", "verdicts.json"))
        write_runs(Path(results), measurements)
        costs = {"accept": cost_of([tool, "accept", results, "--baselines", baselines, "--reason", "scale"])}
        check = [tool, "check", results, "--baselines", baselines]
        for name, command in (("check", check), ("check --json", [*check, "--json", verdicts])):
            costs[name] = min((cost_of(command) for _ in range(repeats)), key=lambda cost: cost.cpu_s)
    for name, cost in costs.items():
        print(
            f"{measurements:>12}  {name:<12}  {cost.wall_s:6.2f}  {cost.cpu_s:6.2f}  {cost.megabytes:6.0f}", flush=True
        )
    return costs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", help="the path of cugate")
    parser.add_argument("--measurements", type=int, default=10_000, help="in the smaller suite (default: %(default)s)")
    parser.add_argument(
        "--repeats", type=int, default=3, help="of each check; the fastest counts (default: %(default)s)"
    )
    options = parser.parse_args()

    print("measurements  command       wall s   CPU s      MB")
    small = measure(options.tool, options.measurements, options.repeats)
    large = measure(options.tool, 10 * options.measurements, options.repeats)
    holds = True
    for name in ("check", "check --json"):
        time_growth = large[name].cpu_s / small[name].cpu_s
        memory_growth = large[name].megabytes / small[name].megabytes
        print(
            f"{name}: ten times the input takes {time_growth:.1f} times the CPU, {memory_growth:.1f} times the memory"
        )
        holds &= small[name].cpu_s < MOST_SECONDS and small[name].megabytes < MOST_MEGABYTES
        holds &= max(time_growth, memory_growth) <= MOST_GROWTH
    print("within the limits" if holds else "over a limit")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
