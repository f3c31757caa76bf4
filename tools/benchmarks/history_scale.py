#!/usr/bin/env python3
"""Measures `cugate history --json` on 1,000 nights of 1,000 measurements, and on a tenth of each.

Exits with 1 if the largest takes 30 s of CPU time or 1 GB, or more than twelve times as much as a tenth, or if it
misses the step that is planted in it.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from check_scale import MOST_GROWTH, Cost, cost_of

MOST_SECONDS = 30
MOST_MEGABYTES = 1000
STEPPED = 20  # measurements that become 1.5% slower half-way
CONDITIONS = {
    "setup": {"method": "events", "cache": "cold", "flush": "read", "multiprocessors": "132"},
    "work": {"elements": 4194304},
    "software": {"driver": "580.65.06", "toolkit": "13.0", "compiler": "nvcc 13.0.88"},
}


def make_commits(folder: Path, count: int) -> list[str]:
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.invalid> {1700000000 + 86400 * day} +0000\ndata 0\n"
        for day in range(count)
    )
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, text=True, check=True)
    return subprocess.check_output(["git", "rev-list", "--reverse", "main"], cwd=folder, text=True).split()


def write_nights(folder: Path, commits: list[str], measurements: int) -> None:
    """As ci/keep.sh does: a file for each night, here from any of four cards."""
    chance = random.Random(1)
    offsets = [[chance.gauss(1, 0.003) for _ in range(measurements)] for _ in range(4)]
    heads = [
        json.dumps(
            {"name": f"{test}/cold", "target": "perf", "test": test, "label": "cold", "device": "NVIDIA H100 80GB HBM3"}
            | {"steps": [], "test_case": test, "conditions": [CONDITIONS], "change_points": []}
        ).removesuffix("}")
        for test in (f"Suite{index // 100}.Test{index}" for index in range(measurements))
    ]
    folder.mkdir()
    for night, commit in enumerate(commits):
        card = chance.randrange(len(offsets))
        origin = f'"source": "verdicts.json", "commit": "{commit}", "card": "GPU-{card}"'
        series = []
        for index, head in enumerate(heads):
            step = 1.015 if index < STEPPED and night >= len(commits) // 2 else 1
            time_us = (50 + index) * offsets[card][index] * chance.gauss(step, 0.003)
            series.append(f'{head}, "results": [{{{origin}, "time_us": {time_us:.6g}}}]}}')
        text = '{"format": "cugate-history", "version": 1, "series": [\n' + ",\n".join(series) + "\n]}\n"
        (folder / f"{night}.json").write_text(text)


def measure(tool: str, nights: int, measurements: int, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        commits = make_commits(folder, nights)
        write_nights(folder / "nights", commits, measurements)
        command = ["env", "--chdir", scratch, tool, "history", "nights", "--json", "history.json"]
        cost = sorted((cost_of(command) for _ in range(repeats)), key=lambda one: one.cpu_s)[repeats // 2]
        with (folder / "history.json").open() as found:  # its first line ends where the series begin
            groups = json.loads(found.readline() + "]}")["change_groups"]
    planted = sum(len(group["series"]) for group in groups if group["commit"] == commits[nights // 2])
    others = sum(len(group["series"]) for group in groups) - planted
    print(
        f"{nights:6}  {measurements:12}  {cost.wall_s:6.1f}  {cost.cpu_s:5.2f}  {cost.megabytes:4.0f}"
        f"  {planted} of {STEPPED} planted steps, and {others} others",
        flush=True,
    )
    if planted < STEPPED:
        sys.exit("a planted step was missed")
    return cost


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=lambda path: str(Path(path).resolve()), help="the path of cugate")
    tool = parser.parse_args().tool
    print("nights  measurements  wall s  CPU s    MB")
    *tenths, whole = [measure(tool, *size) for size in ((100, 1000, 3), (1000, 100, 3), (1000, 1000, 1))]
    holds = whole.cpu_s < MOST_SECONDS and whole.megabytes < MOST_MEGABYTES
    holds &= all(max(whole.cpu_s / it.cpu_s, whole.megabytes / it.megabytes) <= MOST_GROWTH for it in tenths)
    print("within the limits" if holds else "over a limit")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
