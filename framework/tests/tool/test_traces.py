"""The trace that a failure leaves."""

import itertools
import json
import re

from test_formats import validate
from tool_inputs import result

NAME = 'scale<"\n">'
SPANS = [
    ["range", "", "forward", 0, -1, 30],
    ["range", "forward", "attention", 0, -1, 30],
    ["driver_call", "forward > attention", "cuLaunchKernel", 0, 0, 2],
    ["kernel", "forward > attention", NAME, 7, 3, 20.0004],
    ["kernel", "forward > attention", "overlaps", 7, 19, 25],
]


def traced(level):
    return result(level, profile={"calls": {}, "kernels": [], "spans": SPANS})


def trace_in(tool, output):
    return tool.folder / re.search(r"^  trace +(.*), for ui.perfetto.dev$", output, re.M)[1]


def test_a_failure_leaves_a_trace_beside_its_verdicts_until_it_passes(tool):
    tool.accept(result(100))
    path = trace_in(tool, tool.check(traced(150), "--json", "out/verdicts.json", status=1).stdout)
    verdicts = tool.load("out/verdicts.json")
    validate("results", verdicts)
    assert (path, path.parent.name) == (tool.folder / verdicts["results"][0]["trace"], "verdicts-traces")

    slices = [event for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "X"]
    assert {(event["name"], event["ts"], event["dur"]) for event in slices} == {
        (name, start + 1, round(end - start, 3)) for _, _, name, _, start, end in SPANS
    }
    for a, b in itertools.combinations((event for event in slices if event["cat"] == "kernel"), 2):
        assert a["tid"] != b["tid"], "Perfetto drops a slice that overlaps another of its track"

    tool.check("out", status=1)  # a trace is not taken for results
    tool.check(traced(100), "--json", "out/verdicts.json")
    assert not path.parent.exists()


def test_with_no_output_it_goes_to_the_cache_and_a_failure_to_write_it_loses_no_verdict(tool):
    tool.accept(result(100))
    cache = tool.folder / "cache"
    assert cache in trace_in(tool, tool.check(traced(150), status=1, XDG_CACHE_HOME=str(cache)).stdout).parents
    tool.write("verdicts-traces", "a file of the user's")
    done = tool.check(traced(150), "--json", "verdicts.json", status=1)
    assert "a trace could not be written" in done.stderr and "perfetto" not in done.stdout
    assert tool.text("verdicts-traces") == "a file of the user's"
