"""The pytest plug-in's adapters, with real PyTorch and CuPy. Without those or a GPU, nothing is collected."""

import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

if not (shutil.which("nvidia-smi") and all(map(importlib.util.find_spec, ("torch", "cupy")))):
    pytest.skip("it needs a GPU, PyTorch and CuPy", allow_module_level=True)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("suite")
    shutil.copy(Path(__file__).with_name("frameworks_suite.py"), folder)
    subprocess.run([sys.executable, "-m", "pytest", "--cugate", "frameworks_suite.py"], cwd=folder, check=False)
    verdicts = json.loads((folder / "cugate-summary/verdicts.json").read_text())
    return {item["test_case"].partition("::test_")[2]: item for item in verdicts["results"]}


@pytest.mark.parametrize("name", ["default_stream", "current_stream", "given_stream", "graph"])
def test_the_stream_that_has_the_work_is_timed(results, name):
    assert results[name]["runs"][0]["time_us"] > 100  # 400,000 cycles, at under 4 GHz


def test_work_on_another_stream_is_refused(results):
    assert "work escaped the timer" in results["escapes"]["reason"]


def test_memory_is_what_the_body_asked_of_the_pool(results):
    torch, cupy = (results[name]["runs"][0]["quantities"] for name in ("torch_memory", "cupy_memory"))
    assert (torch["peak_memory"], torch["kept_memory"]) == ((3 << 20) + 4096, 4096)
    assert (cupy["peak_memory"], cupy["kept_memory"]) == (5 << 20, 0)


def test_graph_breaks_are_counted(results):
    assert '"graph breaks": "1"' in json.dumps(results["graph_break"])


@pytest.mark.parametrize("name", ["profiler", "then_no_profiler"])
def test_pytorchs_profiler_and_ours_both_see_the_kernel(results, name):
    assert "spin" in json.dumps(results[name]["profile"]["kernels"])
