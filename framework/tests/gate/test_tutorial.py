"""Follows docs/tutorial.md word for word, from an empty folder."""

import os
import re
import shutil
from pathlib import Path

import pytest
from cugate_build import SOURCE, run

BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```$", (SOURCE / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
FILES = {text.split()[1]: text for kind, text in BLOCKS if kind in ("cuda", "cmake")}
COMMANDS = [line for kind, text in BLOCKS if kind == "sh" for line in text.splitlines()]


def test_its_files_are_the_example_project():
    assert {path.name: path.read_text() for path in (SOURCE / "examples/tutorial").iterdir()} == FILES


def test_it_leads_to_a_red_gate_and_then_a_green_one(cugate, tmp_path):
    if not cugate.has_cuda:
        pytest.skip("cugate was built without CUDA")
    tools = [cugate.install_and_move(tmp_path) / "bin", Path(cugate.cmake).parent]
    tools += [Path(cugate.cache[name]).parent for name in ("CMAKE_CUDA_COMPILER", "_cugate_nvdisasm")]
    variables = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    variables |= {"PATH": os.pathsep.join([*map(str, tools), os.environ["PATH"]]), "CUDA_VISIBLE_DEVICES": ""}
    folder = shutil.copytree(SOURCE / "examples/tutorial", tmp_path / "tutorial")

    gates = []
    for command in COMMANDS:
        if command.endswith("# needs a GPU"):
            continue
        done = run("bash", "-c", command, cwd=folder, status=8 if command.endswith("# fails") else 0, **variables)
        if command.startswith("ctest"):
            gates.append(done.stdout)
    assert ["decay.cu:7" in output for output in gates] == [False, True, False]
    assert "decay needs double precision" in next((folder / "baselines").glob("sm_90*/decay.json")).read_text()
