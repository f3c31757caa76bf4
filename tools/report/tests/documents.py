"""Builders of the engine's JSON."""

import json
from pathlib import Path
from typing import Any

Json = dict[str, Any]

H100 = "NVIDIA H100 80GB HBM3"
H200 = "NVIDIA H200"
OVERALL = {"change_percent": 1.2, "low_percent": 0.5, "high_percent": 1.9, "measurements": 300, "slower": 290}


def run(time_us: float, name: str = "r1", **more: Any) -> Json:
    samples = [round(time_us * (1 + step / 1000), 4) for step in (-2, 1, 0, 2, -1)]
    return {"id": name, "card": "card-a", "time_us": time_us, "samples_us": samples} | more


def kernel(name: str, **more: Any) -> Json:
    shape = {"launches": 1, "time_us": 50, "grid": [128, 1, 1], "block": [256, 1, 1]}
    return {"name": name, **shape, "registers": 40, "shared_bytes": 0, "local_bytes": 0} | more


def measurement(test: str, verdict: str = "pass", change: float = 0, before_us: float = 100, **more: Any) -> Json:
    """Compared with a baseline. A key that is given as None is left out."""
    now_us = round(before_us * (1 + change / 100), 4)
    label = more.get("label", "cold")
    axes = [f"{axis}={value}" for axis, value in more.get("axes", {}).items()]
    whole = {
        "name": "/".join(filter(None, [test, *axes, label, more.get("series")])),
        "test": test,
        "label": label,
        "device": H100,
        "verdict": verdict,
        "reason": f"moved by {change}%",
        "gating": True,
        "fails": verdict in ("regressed", "error"),
        "comparison": {
            "reference_us": before_us,
            "now_us": now_us,
            "change_percent": change,
            "low_percent": change - 1,
            "high_percent": change + 1,
            "tolerance_percent": 2,
            "tolerance_source": "default",
            "detectable_percent": 3,
            "runs": 2,
        },
        "time_us": now_us,
        "baseline": {"cards": [{"card": "card-b", "times_us": [before_us * 0.999, before_us, before_us * 1.001]}]},
        "runs": [run(now_us, "r1"), run(now_us, "r2")],
    } | more
    return {key: value for key, value in whole.items() if value is not None}


def counter(test: str, before: float, now: float, verdict: str = "pass", unit: str = "B", **more: Any) -> Json:
    numbers: Json = {"reference": before, "now": now}
    if before:
        change = 100 * (now - before) / abs(before)
        numbers |= {"change_percent": change, "low_percent": change, "high_percent": change, "tolerance_percent": 2}
    keys = {
        "series": "scratch",
        "quantity": {"kind": "counter", "unit": unit, "better": more.pop("better", "lower")},
        "comparison": numbers,
        "time_us": None,
        "value": now,
        "baseline": {"cards": [{"card": "card-b", "values": [before] * 3, "runs": ["a", "b", "c"]}]},
        "runs": [{"id": name, "value": now, "samples": [now, now]} for name in ("r1", "r2")],
    }
    return measurement(test, verdict, **(keys | more))


def unmeasured(test: str, verdict: str, reason: str, **more: Any) -> Json:
    absent = dict.fromkeys(["label", "device", "comparison", "time_us", "baseline"])
    return measurement(test, verdict, **{**absent, "reason": reason, "runs": [], **more})


def verdicts(*results: Json, **more: Any) -> Json:
    head = {"format": "cugate-verdicts", "version": 1, "holds": not any(each["fails"] for each in results)}
    return head | {"strict": False, "problems": [], "baseline_changes": [], "results": list(results)} | more


def result_file(result: Json) -> Json:
    return {"format": "cugate-result", "version": 1} | result


def step(day: int, time_us: float, **more: Any) -> Json:
    return {"commit": f"{day:02}" * 20, "date": f"2026-03-{day:02}T12:00:00Z", "time_us": time_us} | more


def series(test: str, steps: list[Json], **more: Any) -> Json:
    return {"name": f"{test}/cold", "test": test, "label": "cold", "device": H100, "steps": steps, "results": []} | more


def history(*all_series: Json, **more: Any) -> Json:
    return {"format": "cugate-history", "version": 1, "series": list(all_series)} | more


def every_feature(word: str = "word") -> tuple[Json, Json]:
    """Verdicts and a history that reach every part of the report, with `word` wherever a user's text can be."""
    described = {"commit": word, "setup": {word: word}, "work": {word: 5}, "software": {word: word}}
    spans = [[kind, word, word, 0, 0, 50] for kind in ("range", "kernel", "host_code")]
    profile = {"kernels": [kernel(word, range=word)], "calls": {word: 1}, "spans": spans}
    cards = [{"card": word, "times_us": [99, 101], "clock_mhz": 1980, "host_us": 3}]
    judged = {"kind": word, "name": word, "unit": word, "verdict": "regressed", "gating": True}
    rich: Json = described | {
        **dict.fromkeys(["reason", "rerun", "accept", "trace", "file", "label", "target", "device"], word),
        **{key: [word] for key in ("differences", "notes", "warnings", "where")},
        "edited": [{"file": word, "line": 3, "last_line": 5}],
        "causes": [{"kind": word, "kernel": word, "text": "cause", "file": word}, {"kind": word, "text": word}],
        "quantities": [judged | {"comparison": {"reference": 1, "now": 2, "change_percent": 100}}],
        "account": [{"kind": word, "range": word, "name": word, "before_us": 1, "now_us": 2, "guilty": True}],
        "guilty_spans": spans[1:],
        "line": 7,
        "cost_s": 0.5,
        "assertion": {"advisory": word},
        "counters": {word: 3},
        "profile": profile,
        "peak_bytes_per_s": 3e12,
        "throughput": {"bytes_per_s": 1.5e12, "peak_percent": 50},
        "baseline": described | {"reason": word, "note": word, "date": word, "profile": profile, "cards": cards},
        "runs": [run(110, word, card=word, host_us=4, clocks_mhz=[1980, 1980, 1755, 1980, 1980])],
    }
    results = [
        measurement(word, "regressed", 10, axes={word: 1}, **rich),
        measurement(word, axes={word: 2}, **rich),
        measurement(word, axes={word: 2}, series=word, before_us=40, **rich),
        measurement(word, axes={word: 2}, label=word, target=word),
        measurement("Named", axes={"kind": word}),
        measurement("Named", axes={"kind": "other"}),
        measurement("Bounded", series=word, limit=word, baseline=None),
        counter("Counted", -2, 0, unit=word, series=word),
        unmeasured("Broken", "error", word),
    ]
    steps = [step(1, 100, reason=word, commit=word), step(2, 110, change_percent=10, reason=word)]
    kept = [{"source": word, "time_us": 105}] * 2
    point = {"commit": word, "reference_us": 100, "now_us": 105, "first_result": 1, "group": 0}
    group = dict.fromkeys(["device", "commit", "bad", "bisect"], word) | {
        "good": "",
        "differences": [word],
        "series": [0],
    }
    stepped = series(word, steps, device=word, drift_percent=10, results=kept, change_points=[point])
    past = history(stepped, since=word, change_groups=[group])
    return verdicts(*results, problems=[word], baseline_changes=[word], overall=OVERALL), past


def saved(document: object, path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document, indent=1), encoding="utf-8")
    return path
