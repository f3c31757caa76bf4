#!/usr/bin/env python3
"""Rewrites the tables of docs/reference.md that come from the code.

They are the tool's commands and options, CMake's option() calls, and the variables, each of which has a comment
`// $NAME: meaning` where it is read.
"""

import argparse
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/reference.md"


def table(title: str, pattern: str, files: list[Path]) -> str:
    found = (row for path in files for row in re.findall(pattern, path.read_text(), re.MULTILINE))
    rows = [f"| `{name}` | {' '.join(meaning.replace('//', '').split())} |\n" for name, meaning in sorted(found)]
    return f"| {title} | Meaning |\n|---|---|\n" + "".join(rows)


def updated(tool: Path) -> str:
    cmake = [ROOT / "CMakeLists.txt", *(ROOT / "framework/cmake").glob("*.cmake")]
    sources = list((ROOT / "framework/src").rglob("*.?pp"))
    tables = {
        "tool": subprocess.check_output([tool, "reference"], text=True),
        "options": table("Option", r'^option\((CUGATE_\w+)\s+"(.*)"', cmake),
        "variables": table("Variable", r"// \$(\w+): (.*(?:\n *// [^$].*)*)", sources),
    }
    region = r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)"
    return re.sub(region, lambda old: f"{old[1]}\n{tables[old[2]]}\n{old[3]}", PAGE.read_text(), flags=re.DOTALL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tool", type=Path, help="the cugate executable")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is out of date")
    arguments = parser.parse_args()
    text = updated(arguments.tool.resolve())
    if not arguments.check:
        PAGE.write_text(text)
    elif text != PAGE.read_text():
        raise SystemExit(f"docs/reference.md is out of date; run: tools/update_reference.py {arguments.tool}")


if __name__ == "__main__":
    main()
