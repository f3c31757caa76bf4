"""docs/reference.md has a line for all that is public and for nothing else, and the manual's links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
REFERENCE = (ROOT / "docs/reference.md").read_text()
HEADERS = "".join(path.read_text() for path in sorted((ROOT / "framework/include/cugate").glob("*.*")))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Users call their functions without naming them.
UNNAMED_CLASSES = ("basic_workload", "judgeable")


def section(title):
    return REFERENCE.split(f"\n## {title}\n")[1].split("\n## ")[0]


def rows(text):
    return [line.split("|")[1:-1] for line in text.splitlines() if line.startswith("| `")]


def declared_in(statement):
    statement = re.sub(r"template\s*<.*?>\s(?=[\w\[])|\[\[\w+\]\]", "", statement, count=2, flags=re.DOTALL).strip()
    if statement.startswith(("friend", "static_assert")) or "operator" in statement:
        return None
    found = re.match(r"(?:namespace|class|struct|enum class|using)\s+(\w+)", statement)
    found = found or re.search(r"(\w+)\s*\(", statement) or re.search(r"constexpr \w+ (\w+) =", statement)
    return found and found[1]


def public_names():
    code = re.sub(r'//.*|^#(?:.*\\\n)*.*|"(?:\\.|[^"\\\n])*"', "", HEADERS, flags=re.MULTILINE)
    names = {name for name in re.findall(r"#define (\w+)", HEADERS) if "DETAIL" not in name}
    scopes = [{"shown": True, "open": True}]
    for statement, end in re.findall(r"([^{};]*)([{};])", code):
        scope = scopes[-1]
        *before, statement = re.split(r"\b(public|private|protected):", statement)
        if before:
            scope["open"] = before[-1] == "public"
        name = declared_in(statement)
        is_seen = scope["shown"] and scope["open"]
        if is_seen and scope.get("enum"):
            names |= set(re.findall(r"\w+", statement))
        elif is_seen and name and end != "}":
            names.add(name)
        if end == "{":
            kind = re.findall(rf"\b(namespace|enum class|class|struct)\s+(?:\[\[\w+\]\] )?{name}\b", statement)
            shown = name in UNNAMED_CLASSES or (is_seen and bool(kind) and name not in ("detail", "core"))
            scopes.append({"shown": shown, "open": kind != ["class"], "enum": kind == ["enum class"]})
        elif end == "}":
            scopes.pop()
    # GoogleTest calls the first, and the others are spelled only within the headers.
    return names - {
        "GetName",
        "cugate",
        "detail",
        "core",
        "spec",
        "can_batch",
        "needs_gpu",
        "CUstream_st",
        *UNNAMED_CLASSES,
    }


def test_every_public_cpp_name_has_a_line():
    names = public_names()
    assert {"cold", "bytes_read", "each_kernel", "pinned", "linear_range", "TYPED_SWEEP", "constants"} <= names
    assert names - set(re.findall(r"\w+", " ".join(re.findall(r"`(.*?)`", section("C++"))))) == set()


def test_every_function_in_it_exists():
    called = {name for row in rows(section("C++")) for name in re.findall(r"(\w+)(?:<\w+>)?\(", row[0])}
    assert called - public_names() == set()


def test_the_generated_tables_are_up_to_date(tool):
    script = [sys.executable, ROOT / "tools/update_reference.py", "--check", tool.path]
    done = subprocess.run(script, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_variables_are_those_that_the_code_knows():
    code = "".join(path.read_text() for path in (ROOT / "framework/src").rglob("*.?pp"))
    known = set(re.findall(r'"(CUGATE_(?!INTERNAL)[A-Z_]+)"', code))
    assert {row[0].strip(" `") for row in rows(section("Variables"))} == known | {"CI"}


def test_cmake_functions_are_those_that_exist():
    code = "".join(path.read_text() for path in [ROOT / "CMakeLists.txt", *(ROOT / "framework/cmake").glob("*.cmake")])
    assert set(re.findall(r"^(cugate\w+)\(", section("CMake"), re.MULTILINE)) == set(
        re.findall(r"^function\((cugate\w+)", code, re.MULTILINE)
    )
    for name, keywords in re.findall(r"^function\((cugate\w+).*\n +cmake_parse_arguments\(.* arg (.*)", code, re.M):
        (signature,) = re.findall(rf"^{name}\(.*", section("CMake"), re.MULTILINE)
        assert set(re.findall("[A-Z]+", signature)) == set(re.findall("[A-Z]+", keywords))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles], file
