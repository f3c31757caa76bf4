#!/usr/bin/env python3
"""Times the report of a large suite, and exits with 1 if 1,000 measurements take over 20 s of CPU or 15 MB.

Arguments go to cugate-report.
"""

import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.documents import H100, H200, Json, kernel, measurement, run, verdicts

MOST_SECONDS = 20
MOST_MEGABYTES = 15
RUNS = 3
SAMPLES = 1000


def noisy_run(name: str, time_us: float, chance: random.Random) -> Json:
    samples = [round(time_us * chance.lognormvariate(0, 0.01), 3) for _ in range(SAMPLES)]
    clocks = [1755 if index % 400 > 380 else 1980 for index in range(SAMPLES)]
    return run(time_us, name, samples_us=samples, clocks_mhz=clocks, host_us=4.2)


def full_measurement(test: str, device: str, size: int, label: str, chance: random.Random) -> Json:
    before_us = 4 + size / (1e6 if device == H100 else 1.4e6) * (1.2 if label == "cold" else 1)
    change = round(chance.gauss(0, 0.4) + (9 if chance.random() < 0.02 else 0), 3)
    now_us = before_us * (1 + change / 100)
    described = {
        "commit": "3f2a91c" * 6,
        "setup": {"method": "events", "cache": label, "flush": "read", "build": "release"},
        "work": {"bytes_read": size, "bytes_written": size},
        "software": {"driver": "580.65", "toolkit": "13.0", "compiler": "nvcc 13.0.88"},
        "profile": {
            "kernels": [kernel(f"cub::detail::radix_sort::DeviceRadixSortPass{index}Kernel") for index in range(3)],
            "calls": {"launches": 3, "copies": 0, "allocations": 0, "synchronisations": 0},
        },
    }
    cards = [
        {"card": card, "clock_mhz": 1980, "times_us": [before_us * chance.gauss(1, 0.003) for _ in range(10)]}
        for card in ("card-b", "card-c")
    ]
    bytes_per_s = 2 * size / now_us * 1e6
    return measurement(
        test,
        "regressed" if change > 4 else "pass",
        change,
        before_us,
        **described,
        label=label,
        device=device,
        axes={"bytes": size},
        rerun=f"ctest --test-dir build -R '^{test}/bytes={size}$'",
        file="perf_tests/memory.cu",
        line=42,
        peak_bytes_per_s=3.35e12,
        throughput={"bytes_per_s": bytes_per_s, "peak_percent": bytes_per_s / 3.35e10},
        baseline=described | {"cards": cards, "date": "2026-03-01", "reason": "first recording"},
        runs=[noisy_run(f"r{index}", now_us * chance.gauss(1, 0.003), chance) for index in range(RUNS)],
    )


def main() -> int:
    chance = random.Random(1)
    tests = [f"Suite{index}.Copy" for index in range(50)]
    cases = itertools.product(tests, (H100, H200), [1 << power for power in range(20, 30, 2)], ("cold", "hot"))
    results = [full_measurement(*case, chance) for case in cases]
    with tempfile.TemporaryDirectory() as folder:
        source, report = Path(folder, "verdicts.json"), Path(folder, "report.html")
        source.write_text(json.dumps(verdicts(*results), separators=(",", ":")), encoding="utf-8")
        subprocess.run([sys.executable, "-m", "cugate_report", source, "-o", report, *sys.argv[1:]], check=True)
        used = os.times()
        seconds, megabytes = used.children_user + used.children_system, report.stat().st_size / 1e6
        print(f"{len(results)} measurements, {source.stat().st_size / 1e6:.0f} MB of JSON")
    print(f"{seconds:.1f} s of CPU (limit {MOST_SECONDS}), {megabytes:.1f} MB (limit {MOST_MEGABYTES})")
    return int(seconds > MOST_SECONDS or megabytes > MOST_MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
