"""Answers as an nvbench program does, to the part of its command line that cugate uses, and refuses what nvbench does.

PLAN_nvbench gives a state another time than 100 us, or a mishap. With OLD_NVBENCH it lacks --batch-target-time.
"""

import fcntl
import itertools
import json
import os
import re
import sys
from pathlib import Path

from planned import Trace, log_process, meet_mishap, plan_of

BENCHMARKS = {
    "copy": {"T": ("type", ["I32", "F64"]), "Elements": ("int64", [16, 256])},
    "2d": {"Order": ("string", ["a::less", "b"]), "Scale": ("float64", [0.5, 1.0])},
}
WITH_VALUE = {"--jsonbin", "--devices", "--stopping-criterion", "--min-time", "--timeout", "--axis", "--benchmark"}
if "OLD_NVBENCH" not in os.environ:
    WITH_VALUE.add("--batch-target-time")


def refuse(why):
    sys.exit(f"\nNVBench encountered an error:\n\n{why}")


def list_benchmarks():
    def axis(name, kind, values):
        entries = [{"input_string": str(value)} | ({} if kind == "type" else {"value": value}) for value in values]
        return {"name": name, "type": kind, "values": entries}

    listed = [{"name": name, "axes": [axis(key, *it) for key, it in axes.items()]} for name, axes in BENCHMARKS.items()]
    print(json.dumps({"benchmarks": listed}, indent=2))
    sys.exit()


def parse(words):
    """The options before the first --benchmark, and each benchmark with its own."""
    shared, scopes = [], []
    for word in words:
        flag = {"-b": "--benchmark", "-a": "--axis", "-d": "--devices"}.get(word, word)
        if flag == "--jsonlist-benches":
            list_benchmarks()
        if flag not in WITH_VALUE | {"--profile"}:
            refuse(f"Unrecognized command-line argument: `{word}`.")
        if flag == "--stopping-criterion" and {"--stopping-criterion", "--min-time"} & dict(shared).keys():
            refuse("--stopping-criterion would discard what was specified before")
        value = next(words) if flag in WITH_VALUE else None
        if flag == "--benchmark":
            index = re.match(r"\d+", value)
            scopes.append((list(BENCHMARKS)[int(index[0])] if index else value, []))
        else:
            (scopes[-1][1] if scopes else shared).append((flag, value))
    return shared, scopes or [(name, []) for name in BENCHMARKS]


def states_of(benchmark, options):
    axes = dict(BENCHMARKS[benchmark])
    for specification in (value for flag, value in options if flag == "--axis"):
        name, powers, text = re.fullmatch(r"(\w+)(\[pow2\])?=\[?(.*?)\]?", specification).groups()
        kind = axes[name][0]
        if kind == "int64" and ":" in text:
            first, last, stride = map(int, text.split(":"))
            values = list(range(first, last + 1, stride))
        elif ":" in text and "," not in text:
            refuse(f"Invalid axis value spec: {text}")
        else:
            values = [{"int64": int, "float64": float}.get(kind, str)(item) for item in text.split(",")]
        axes[name] = (kind, [2**value for value in values] if powers else values)
    types = [name for name in axes if axes[name][0] == "type"]
    order = types + [name for name in reversed(axes) if name not in types]
    for values in itertools.product(*(axes[name][1] for name in order)):
        yield [
            {"name": name, "type": axes[name][0].replace("type", "string"), "value": str(value).removesuffix(".0")}
            for name, value in zip(order, values, strict=True)
        ]


def outcome(step):
    if step == "throttled":
        return {
            "summaries": [{"tag": "nv/cold/sample_size", "data": [{"name": "value", "type": "int64", "value": "0"}]}]
        }
    if step in ("skip", "throw"):
        return {"is_skipped": True, "skip_reason": "Unexpected error: no memory" if step == "throw" else "too narrow"}
    data = [{"name": "value", "type": "float64", "value": str(float(step) * 1e-6)}]
    return {"summaries": [{"tag": f"nv/{kind}/time/gpu/mean", "data": data} for kind in ("cold", "batch")]}


def is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def main():
    if not any(is_locked(path) for path in Path(os.environ["CUGATE_LOCK_DIR"]).glob("*.lock")):
        refuse("The GPU is not locked")
    shared, scopes = parse(iter(sys.argv[1:]))
    plan, trace, names, benchmarks = plan_of("nvbench"), Trace(), [], []
    scopes = [(benchmark, list(states_of(benchmark, shared + own))) for benchmark, own in scopes]
    for benchmark, states in scopes:
        benchmarks.append({"name": benchmark, "devices": [0], "states": []})
        for axes in states:
            names.append("/".join([benchmark, *sorted(f"{axis['name']}={axis['value']}" for axis in axes)]))
            print(f"Run:  [{len(names)}/{sum(len(all) for _, all in scopes)}] {benchmark}", flush=True)
            step = meet_mishap(plan.get(names[-1], "100"))
            if step == "throttled at first":
                step = "throttled" if "--timeout" in dict(shared) else "100"
            benchmarks[-1]["states"].append({"device": 0, "axis_values": axes} | outcome(step))
            if step not in ("skip", "throw", "throttled"):
                trace.kernel("_Z6set_upPf", 500)
                trace.driver_call("cuMemAlloc", "allocations")
                trace.call(float(step))
    log_process("nvbench", names)
    trace.save()
    if "--profile" not in dict(shared):
        meta = {"argv": sys.argv, "version": {"json": {"major": 1}}}
        with Path(dict(shared)["--jsonbin"]).open("w") as file:
            json.dump({"meta": meta, "devices": [{"id": 0, "name": "Its own word"}], "benchmarks": benchmarks}, file)


main()
