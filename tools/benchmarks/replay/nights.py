#!/usr/bin/env python3
"""Print how often `cugate history` finds a step in nights that are drawn from recorded timings. It needs no GPU.

A night is one process of h100_runs.csv, which replay.py describes. No series uses a process twice.
"""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from replay import CARDS, NAMES, PROCESSES, Process, processes_of

Draw = Callable[[random.Random], list[Process]]
STEP_NIGHT = 14
TIMES_US = {name: statistics.median(float(process[name]) for process in PROCESSES) for name in NAMES}
TRANSFERS = [name for name in NAMES if name.startswith("h2d")]
KERNELS = [name for name in NAMES if name not in TRANSFERS]
LONG_KERNELS = [name for name in KERNELS if TIMES_US[name] >= 20]


def mixed(nights: int) -> Draw:
    return lambda chance: chance.sample(processes_of(CARDS, 1), nights)


def in_turn(cards: int, nights: int) -> Draw:
    """Each card serves for so many nights, and the next takes over."""
    return lambda chance: [
        night for card in chance.sample(CARDS, cards) for night in chance.sample(processes_of([card], 1), nights)
    ]


def steps_found(tool: str, draw: Draw, names: list[str], draws: int, step: float = 1) -> list[list[str]]:
    """For each series, the commits of its change points. Times are multiplied by `step` from STEP_NIGHT on."""
    chance = random.Random(1)
    lines = [
        {"name": name, "device": f"draw {number}", "device_id": process["card"], "run": process["run"], "unit": "us"}
        | {"commit": f"{night:07}", "samples": [float(process[name]) * (step if night >= STEP_NIGHT else 1)]}
        | ({"method": "graph_replay"} if name.endswith("graph") else {})
        for number in range(draws)
        for night, process in enumerate(draw(chance))
        for name in names
    ]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "nights.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        command = [tool, "history", "nights.jsonl", "--json", "history.json"]
        subprocess.run(command, cwd=scratch, check=True, capture_output=True)
        found = json.loads(Path(scratch, "history.json").read_text())
    return [[point["commit"] for point in series["change_points"]] for series in found["series"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=lambda path: str(Path(path).resolve()), help="the path of cugate")
    parser.add_argument("--draws", type=int, default=200, help="for each row (default: %(default)s)")
    options = parser.parse_args()
    rows = {
        "20, on one card": in_turn(1, 20),
        "20, each on any of four cards": mixed(20),
        "80, each on any of four cards": mixed(80),
        "20, ten on one card and then ten on another": in_turn(2, 10),
    }
    print(
        "| Nights | False steps, kernels | False steps, the pinned copy | 1.5% put at its commit |\n|---|--:|--:|--:|"
    )
    for title, draw in rows.items():
        flat = [steps_found(options.tool, draw, names, options.draws) for names in (KERNELS, TRANSFERS)]
        stepped = steps_found(options.tool, draw, LONG_KERNELS, options.draws, 1.015)
        shares = [statistics.mean(map(bool, found)) for found in flat]
        shares.append(statistics.mean(commits == [f"{STEP_NIGHT:07}"] for commits in stepped))
        print(f"| {title} | {' | '.join(f'{share:.2%}' for share in shares)} |", flush=True)
    print(f"{len(KERNELS)} kernel timings, {len(LONG_KERNELS)} of them from 20 us, and {len(TRANSFERS)} of the copy")


if __name__ == "__main__":
    main()
