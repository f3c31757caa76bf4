#!/usr/bin/env python3
"""Print what the gate costs on a step of 10,000 launches of 300 kernels, and how large its baseline is.

It takes the same build as speed.py, and also checks that a slowdown of the shortest kernel is red and named.
"""

import argparse
import shutil
import sys
from pathlib import Path

from speed import CTEST_FAILED, Bench


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path)
    parser.add_argument("--cugate", type=Path, required=True, help="the tool")
    parser.add_argument("--runs", default="10", help="to record")
    parser.add_argument("--tries", type=int, default=3)
    options = parser.parse_args()
    bench = Bench(options.build.resolve(), options.cugate.resolve(), 0)

    baselines = bench.build / "baselines" / "long_step"
    shutil.rmtree(baselines, ignore_errors=True)
    bench.seconds(bench.tool, "record", "--test-dir", bench.build, "-R", "^LongStep", "--runs", options.runs)
    print(f"The baseline takes {sum(path.stat().st_size for path in baselines.rglob('*.json')) / 1000:.1f} kB.")
    for _ in range(options.tries):
        seconds = bench.gate("long_step")
        (result,) = bench.results()
        samples = [us for run in result["runs"] for us in run["samples_us"]]
        own = sum(samples) / 1e6
        print(f"{result['verdict']} in {seconds:.2f} s, with {len(samples)} samples that took {own:.2f} s.", flush=True)
    seconds = bench.gate("long_step", status=CTEST_FAILED, PLANTED="1")
    where = bench.results()[0].get("where", [""])[0]
    print(f"The planted slowdown took {seconds:.2f} s to confirm and explain: {where}")
    return 0 if bench.went_well and "<0>" in where else 1


if __name__ == "__main__":
    sys.exit(main())
