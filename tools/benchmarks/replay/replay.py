#!/usr/bin/env python3
"""Print the engine's error rates on recorded timings. It needs no GPU.

h100_runs.csv has a row for each of 40 processes on each of four H100s (driver 580, CUDA 13.0, unlocked clocks). A row
holds the time in microseconds of the twelve workloads of perf_tests/reference_test.cu, timed in up to three ways. In
half of the processes the workloads did 1, 2, 5 or 10% more work, which the column `work` gives as a factor.
"""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

Process = dict[str, str]
PROCESSES = list(csv.DictReader((Path(__file__).parent / "h100_runs.csv").read_text().splitlines()))
CARDS = sorted({process["card"] for process in PROCESSES})
NAMES = [name for name in PROCESSES[0] if "/" in name]
BASELINE_RUNS = 10


class Case(NamedTuple):
    other_cards: int  # that the baseline is from; with none it is from the card that is judged
    work: float
    runs: int
    shortest_us: float = 0
    tolerance: str = "2%"
    transfer: bool = False


CASES = [
    Case(other_cards=1, work=1, runs=1, shortest_us=20),
    Case(other_cards=1, work=1, runs=3),
    Case(other_cards=3, work=1, runs=3),
    Case(other_cards=1, work=1.05, runs=3, shortest_us=20),
    Case(other_cards=2, work=1.05, runs=3, shortest_us=20),
    Case(other_cards=0, work=1, runs=5, tolerance="0.5%"),
    Case(other_cards=0, work=1.01, runs=5, shortest_us=100, tolerance="0.5%"),
    Case(other_cards=3, work=1, runs=3, transfer=True),
]


def processes_of(cards: list[str], work: float) -> list[Process]:
    return [process for process in PROCESSES if process["card"] in cards and float(process["work"]) == work]


def mean_us(name: str, work: float) -> float:
    return statistics.fmean(float(process[name]) for process in processes_of(CARDS, work))


def counts_in(case: Case, name: str) -> bool:
    """More work is a slowdown to be caught only where the time followed it."""
    follows = case.work == 1 or mean_us(name, case.work) / mean_us(name, 1) - 1 >= 0.9 * (case.work - 1)
    return follows and name.startswith("h2d") == case.transfer and mean_us(name, 1) >= case.shortest_us


def write_samples(path: Path, processes: list[Process], names: list[str]) -> Path:
    lines = (
        {"name": name, "run": one["run"], "device": "H100", "device_id": one["card"], "unit": "us"}
        | {"samples": [float(one[name])]}
        for one in processes
        for name in names
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return path


def verdicts_of_a_draw(tool: Path, case: Case, names: list[str], chance: random.Random) -> list[str]:
    card, *others = chance.sample(CARDS, len(CARDS))
    judged = chance.sample(processes_of([card], case.work), case.runs)
    recorded: list[Process] = []
    for source in others[: case.other_cards] or [card]:
        recorded += chance.sample([one for one in processes_of([source], 1) if one not in judged], BASELINE_RUNS)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        old, new = (
            write_samples(folder / "old.jsonl", recorded, names),
            write_samples(folder / "new.jsonl", judged, names),
        )
        for words in (
            ["accept", str(old), "--reason", "replay"],
            ["check", str(new), "--tolerance", case.tolerance, "--json", "verdicts.json"],
        ):
            command = [str(tool), *words, "--baselines", "baselines"]
            subprocess.run(
                command, cwd=folder, env={"PATH": os.environ["PATH"]}, stdout=subprocess.DEVNULL, check=False
            )
        return [item["verdict"] for item in json.loads((folder / "verdicts.json").read_text())["results"]]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cugate", type=Path, help="the tool")
    parser.add_argument("--draws", type=int, default=180, help="of a baseline and runs to judge, for each row")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)

    print(
        "| Baseline from | More work | Runs | Counted | Verdicts | `pass` | `inconclusive` | `regressed` | `improved` |"
    )
    print("|---|--:|--:|---|--:|--:|--:|--:|--:|")
    for case in CASES:
        names = [name for name in NAMES if counts_in(case, name)]
        seen: Counter[str] = Counter()
        for _ in range(options.draws):
            seen.update(verdicts_of_a_draw(options.cugate.resolve(), case, names, chance))
        source = [f"The same card, tolerance {case.tolerance}", "Another card", "Two other cards", "Three other cards"]
        kernels = f"Kernels from {case.shortest_us} us" if case.shortest_us else "Kernels"
        cells = [source[case.other_cards], f"{case.work - 1:.0%}", str(case.runs)]
        cells += ["The pinned copy" if case.transfer else kernels, f"{seen.total():,}"]
        for kind in ("pass", "inconclusive", "regressed", "improved"):
            cells.append(f"{seen[kind] / seen.total():.1%}" if seen[kind] else "None")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
