"""Compares cugate with triton.testing.do_bench on the cases of test_sweep.py. In a copy of this folder:

pytest test_sweep.py -k test_cugate --cugate-record
time pytest test_sweep.py -k test_cugate --cugate
time pytest test_sweep.py -k test_do_bench
pytest test_sweep.py -k test_again
python agreement.py
"""

import json
import statistics
from collections import defaultdict
from pathlib import Path

calls: dict[str, list[float]] = defaultdict(list)
for row in map(json.loads, Path("do_bench.jsonl").read_text().splitlines()):
    calls[row["case"]].append(row["us"])
theirs = {case: times for case, times in calls.items() if statistics.mean(times) >= 20}
results = json.loads(Path("cugate-summary/verdicts.json").read_text())["results"]
ours = {"[" + item["test_case"].partition("[")[2]: item["time_us"] for item in results}

for title, ratios in {
    "cugate against one call of do_bench": [ours[case] / times[0] for case, times in theirs.items()],
    "cugate against the mean of its calls": [ours[case] / statistics.mean(times) for case, times in theirs.items()],
    "do_bench's later calls against its first": [us / times[0] for times in theirs.values() for us in times[1:]],
}.items():
    gaps = [100 * (ratio - 1) for ratio in ratios]
    close = sum(abs(gap) <= 3 for gap in gaps)
    print(f"{title}: {close} of {len(gaps)} from 20 us are within 3%, {min(gaps):+.1f}% to {max(gaps):+.1f}%")
