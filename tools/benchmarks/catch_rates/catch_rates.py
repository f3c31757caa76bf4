#!/usr/bin/env python3
"""Prints how often a strict gate gives each verdict, for unchanged bodies and for bodies that do more work.

Build this folder, run `cugate record --test-dir BUILD` on one card, and run this on another.
"""

import argparse
import json
import os
import subprocess
from collections import Counter, defaultdict
from pathlib import Path


def tally(build: Path, trials: int, variables: dict[str, str]) -> None:
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    changes: dict[str, list[float]] = defaultdict(list)
    for _ in range(trials):
        environment = os.environ | {"CUGATE_STRICT": "1"} | variables
        subprocess.run(
            ["ctest", "--test-dir", str(build), "-L", "perf"], env=environment, capture_output=True, check=False
        )
        for result in json.loads((build / "cugate-summary/verdicts.json").read_text())["results"]:
            verdicts[result["name"]][result["verdict"]] += 1
            device = [each for each in result.get("quantities", []) if each["kind"] == "device_time"]
            changes[result["name"]] += [each["comparison"]["change_percent"] for each in device]
    for name, counts in verdicts.items():
        seen = changes[name]
        spread = f"device time {min(seen):+.2f}% to {max(seen):+.2f}%" if seen else ""
        print(f"  {name:45} {dict(counts)}  {spread}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--unchanged", type=int, default=10, help="strict runs of the unchanged bodies")
    parser.add_argument("--more", type=int, default=20, help="strict runs with more work")
    arguments = parser.parse_args()
    print("unchanged")
    tally(arguments.build, arguments.unchanged, {})
    print("more work")
    tally(arguments.build, arguments.more, {"MORE": "1"})


if __name__ == "__main__":
    main()
