"""Small inputs in every format that the tool reads. Times are in microseconds."""

import itertools
import statistics

GPU = "NVIDIA H100 80GB HBM3"
SORT_FILE = "baselines/NVIDIA_H100_80GB_HBM3/Sort.json"
KEYS = "Sort.Keys/cold"

_serial = itertools.count()


def times(level, runs, spread=0.001):
    """Evenly on both sides of `level`."""
    return [round(level * (1 + spread * (-1) ** run * (runs > 1)), 6) for run in range(runs)]


def plain(level, name=KEYS, runs=10, spread=0.001, **keys):
    shared = {"name": name, "device": GPU, "device_id": "a", "unit": "us"}
    return [
        shared | {"run": f"run-{next(_serial)}", "samples": [time] * 3} | keys for time in times(level, runs, spread)
    ]


def result(level, test="Sort.Keys", label="cold", runs=10, busy=False, **keys):
    """What a test executable writes."""
    case = test + "".join(f"/{axis}_{value}" for axis, value in keys.get("axes", {}).items())
    return {
        "format": "cugate-result",
        "version": 1,
        "name": "/".join(filter(None, [case, label, keys.get("series")])),
        "target": "perf",
        "test": test,
        "label": label,
        "test_case": case,
        "device": GPU,
        "setup": {"method": "events"},
        "runs": [
            {"id": f"run-{next(_serial)}", "card": "a", "samples_us": [time] * 3} | ({"busy": True} if busy else {})
            for time in times(level, runs)
        ],
    } | keys


def verdict_file(*results):
    items = [{key: value for key, value in item.items() if key not in ("format", "version")} for item in results]
    return {"format": "cugate-verdicts", "version": 1, "results": items}


def _named(name, value):
    kind = {int: "int64", float: "float64", str: "string"}[type(value)]
    return {"name": name, "type": kind, "value": str(value)}


def summary(tag, value=None, **data):
    return {"tag": tag, "data": [_named(*item) for item in (data or {"value": value}).items()]}


def state(cold=None, hot=None, *more, device=0, skip=None, **axes):
    """An nvbench state."""
    tags = {"nv/cold/time/gpu/mean": cold, "nv/batch/time/gpu/mean": hot}
    summaries = [summary(tag, time / 1e6) for tag, time in tags.items() if time is not None] + list(more)
    return {
        "name": " ".join([f"Device={device}", *(f"{axis}={value}" for axis, value in axes.items())]),
        "device": device,
        "axis_values": [_named(*axis) for axis in axes.items()] or None,
        "summaries": summaries or None,
        "is_skipped": skip is not None,
    } | ({} if skip is None else {"skip_reason": skip})


def nvbench(*states, devices=(GPU,), name="copy", program="./bench"):
    listed = [{"id": i, "name": model, "global_memory_bus_bandwidth": 2 * 10**12} for i, model in enumerate(devices)]
    return {
        "meta": {
            "argv": [program, "--json", f"run-{next(_serial)}.json"],
            "version": {"json": {"major": 1, "minor": 0, "patch": 0}, "nvbench": {"git_version": "abc"}},
        },
        "devices": listed or None,
        "benchmarks": [{"name": name, "devices": list(range(len(devices))) or None, "states": list(states)}],
    }


def row(name, time, **keys):
    """A row of Google Benchmark, in nanoseconds."""
    shared = {"name": name, "family_index": 0, "run_name": name, "run_type": "iteration", "iterations": 1000}
    return shared | {"real_time": time * 1e3, "cpu_time": time * 500, "time_unit": "ns"} | keys


def aggregates(name, levels, **keys):
    mean, deviation = statistics.mean(levels), statistics.stdev(levels)
    values = {"mean": mean, "median": statistics.median(levels), "stddev": deviation, "cv": deviation / mean / 1e3}
    return [
        row(f"{name}_{kind}", value, run_name=name, run_type="aggregate", aggregate_name=kind, **keys)
        for kind, value in values.items()
    ]


def google(*rows, **context):
    caches = [{"type": "Data", "level": 1, "size": 49152}, {"type": "Instruction", "level": 1, "size": 32768}]
    shared = {"date": f"run-{next(_serial)}", "host_name": "a", "executable": "./bench", "num_cpus": 8}
    return {"context": shared | {"caches": caches, "library_build_type": "debug"} | context, "benchmarks": list(rows)}


# One measurement at a given time, by reader. Each is named as in NAMES.
READERS = {
    "plain": lambda level: plain(level, runs=2),
    "result": lambda level: result(level, runs=2),
    "verdicts": lambda level: verdict_file(result(level, runs=2)),
    "nvbench": lambda level: nvbench(state(level, Size=1.5)),
    "google": lambda level: google(row("BM_copy/8/manual_time", level)),
}
NAMES = dict.fromkeys(READERS, KEYS) | {"nvbench": "copy/Size=1.5/cold", "google": "BM_copy/8/manual_time"}
