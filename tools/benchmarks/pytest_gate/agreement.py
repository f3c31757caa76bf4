"""Compares cugate with triton.testing.do_bench on the cases of test_sweep.py. In a copy of this folder:

pytest test_sweep.py -k test_cugate --cugate-record
time pytest test_sweep.py -k test_cugate --cugate
time pytest test_sweep.py -k test_do_bench
python agreement.py
"""

import json
import statistics
from pathlib import Path

theirs = {row["case"]: row for row in map(json.loads, Path("do_bench.jsonl").read_text().splitlines())}
results = json.loads(Path("cugate-summary/verdicts.json").read_text())["results"]
ours = {"[" + item["test_case"].partition("[")[2]: item for item in results}

for summary in (statistics.mean, statistics.median):
    times = {case: summary(row["us"]) for case, row in theirs.items()}
    gaps = [100 * (ours[case]["time_us"] / us - 1) for case, us in times.items() if us >= 20]
    close = sum(abs(gap) <= 3 for gap in gaps)
    print(f"{close} of {len(gaps)} cases from 20 us are within 3% of do_bench's {summary.__name__}")
    print(f"cugate differs by {min(gaps):+.1f}% to {max(gaps):+.1f}%, with a median of {statistics.median(gaps):+.1f}%")
print(f"in the tests: cugate {sum(item['cost_s'] for item in ours.values()):.1f} s,", end=" ")
print(f"do_bench {sum(row['s'] for row in theirs.values()):.1f} s")
