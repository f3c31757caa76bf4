"""The folders depend on each other in the order that the manual gives."""

import re

from cugate_build import SOURCE


def test_a_folder_includes_only_from_those_below_it():
    table = (SOURCE / "docs/architecture.md").read_text().split("| `framework/src/` |")[1].split("\n\n")[0]
    layers = re.findall(r"^\| `(\w+)/`", table, re.MULTILINE)
    folders = SOURCE / "framework/src"
    assert sorted(layers) == sorted(path.name for path in folders.iterdir())
    for path in folders.rglob("*.*"):
        included = set(re.findall(r'#include "(\w+)/', path.read_text()))
        assert included <= set(layers[layers.index(path.relative_to(folders).parts[0]) :]), path
