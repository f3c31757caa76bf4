"""The summary, Markdown, JUnit and annotations. The files in golden/ are the expected output."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from tool_inputs import plain, result, verdict_file

GOLDEN = Path(__file__).parent / "golden"
OUTPUTS = ["--markdown", "summary.md", "--junit", "junit.xml"]


def profile(registers, local_bytes):
    kernel = {"name": "onesweep", "launches": 4, "time_us": 80, "grid": [512, 1, 1], "block": [384, 1, 1]}
    kernel |= {"registers": registers, "shared_bytes": 0, "local_bytes": local_bytes}
    return {"calls": {"launches": 4}, "kernels": [kernel]}


def mixed_run(tool):
    """Writes results.json, which has every verdict, and its baselines."""
    steady = [result(100, test) for test in ("Scan.Same", "Scan.Faster", "Scan.Close", "Scan.Timer", "Copy.Pinned")]
    tool.accept(result(158, commit="3f2a91c55", profile=profile(40, 0), software={"driver": "570"}), *steady)
    place = {"file": "perf/sort.cu", "line": 12, "cost_s": 1.5, "rerun": "ctest -R Sort"}
    results = verdict_file(
        result(171.4, profile=profile(64, 96), software={"driver": "580"}, **place),
        result(100.5, "Scan.Same"),
        result(80, "Scan.Faster"),
        result(102, "Scan.Close"),
        result(100, "Scan.Timer", setup={"method": "cupti"}),
        result(7, "Scan.New", work={"bytes_read": 7e6}, peak_bytes_per_s=2e12),
        result(0, "Scan.Huge", runs=0, skipped="needs 100 GB"),
        result(0, "Scan.Crash", runs=0, error="illegal address"),
        result(130, "Copy.Pinned", assertion={"advisory": "hosts differ"}),
    )
    return tool.write("results.json", results)


def test_golden_output(tool):
    results = mixed_run(tool)
    summary = tool.check(results, *OUTPUTS, status=1).stdout
    annotated = tool.check(results, "--annotations", status=1).stdout
    assert annotated.startswith(summary)
    tool.write("summary.txt", summary)
    tool.write("annotations.txt", annotated.removeprefix(summary))
    for name in "summary.txt", "summary.md", "junit.xml", "annotations.txt":
        expected = (GOLDEN / name).read_text(encoding="utf-8")
        assert tool.text(name) == expected, f"if this is intended: cp {tool.folder / name} {GOLDEN}"


def test_a_long_list_is_cut_short_with_the_worst_first(tool):
    tool.accept([line for i in range(30) for line in plain(100, f"S.T{i}/cold")])
    text = tool.check([line for i in range(30) for line in plain(110 + i, f"S.T{i}/cold")], *OUTPUTS, status=1).stdout
    assert re.findall(r"^S\.T(\d+)/cold regressed", text, re.MULTILINE) == [str(i) for i in range(29, 9, -1)]
    assert "... and 10 more" in text
    assert len(ElementTree.parse(tool.folder / "junit.xml").findall(".//failure")) == 30


def test_a_problem_of_the_run_is_a_failure_everywhere(tool):
    text = tool.check(plain(100), *OUTPUTS, "--annotations", status=1, CI="1", CUGATE_ALLOW_NEW="1").stdout
    assert "::error title=cugate::nothing was compared" in text
    assert "- nothing was compared" in tool.text("summary.md")
    assert ElementTree.parse(tool.folder / "junit.xml").find("testsuite").get("failures") == "1"


HOSTILE = [
    "::add-mask::EVIL",
    " \u00a0::add-mask::EVIL",
    "a\n::add-mask::EVIL",
    "a\r::add-mask::EVIL",
    "a\u0085::add-mask::EVIL\u2028",
    "a ##[add-mask]EVIL ##vso[task.complete]",
    "a%0A::add-mask::EVIL,line=9",
    "EVIL\x1b[2J\x9b2J\0\x07\uffff",
    "</testcase><b>EVIL</b>]]>&amp;\"'",
    "```\n# EVIL | [a](b) ![a](b) <img src=x> @team $x$",
]


def assert_inert(text, annotations=0):
    assert not re.search("[\0-\t\x0b-\x1f\x7f-\x9f\u2028\uffff]|##(vso)?\\[", text)
    commands = [line for line in text.split("\n") if line.strip().startswith("::")]
    assert len(commands) == annotations
    assert all(re.match(r"::(error|warning|notice) (file=[^:,]*,line=\d+,)?title=[^:,]*::", line) for line in commands)


@pytest.mark.parametrize("name", HOSTILE, ids=range(len(HOSTILE)))
def test_hostile_text_stays_text(repo, name):
    def measured(level, label, **keys):
        texts = {"device": name, "file": name, "rerun": name, "warnings": [name], "software": {name: name * level}}
        return result(level, name, label, line=1, cost_s=1, **texts | keys)

    assert_inert(repo.accept(measured(1, "cold"), reason=name.replace("\0", "")).stdout)
    results = repo.file(
        verdict_file(
            measured(3, "cold"),
            measured(1, "new"),
            measured(0, "error", runs=0, error=name),
            measured(0, "skipped", runs=0, skipped=name, warnings=[]),
        )
    )
    done = repo.check(results, *OUTPUTS, "--annotations", "--against", "main", "--json", "out.json", status=1)
    assert_inert(done.stdout, annotations=4)
    assert f"{name}/cold" in [item["name"] for item in repo.load("out.json")["results"]]

    cases = ElementTree.parse(repo.folder / "junit.xml").findall("testsuite/testcase")
    assert [[child.tag for child in case] for case in cases] == [["failure"], ["error"], ["skipped"], ["skipped"]]
    assert all("EVIL" in case.get("name") for case in cases)

    prose = re.sub(r"^(`{3,})text\n(?:(?!\1).)*\1$", "", repo.text("summary.md"), flags=re.MULTILINE | re.DOTALL)
    for line in re.sub(r"\\.", "", prose).split("\n"):
        if "EVIL" in line:
            assert line.startswith(("- ", "| ")) and not re.search(r"[`<>\[\]@$&#]", line)
            assert line.count("|") in (0, 7)

    repo.commit()
    assert_inert(repo("history", "--baselines", "baselines", results).stdout)
    assert_inert(repo("audit", "--baselines", "baselines", results, status=1).stdout)
    assert_inert(repo("show", results).stdout)
    assert_inert(repo("prune", "--baselines", "baselines", "--only", "EVIL").stdout)
    assert_inert(repo.check(plain(1, name, samples=[name]), status=2).stderr)


def test_bytes_that_are_not_utf_8(tool):
    odd = os.fsdecode(b"caf\xe9\xed\xa0\x80\xf0")
    tool.accept(plain(100), reason=odd)
    assert next(iter(tool.entries().values()))["reason"].startswith("caf\ufffd")

    results = tool.write(f"{odd}.jsonl", plain(120) + plain(0, "Bad.Test/cold"))
    assert "caf\ufffd" in tool.check(results, *OUTPUTS, "--annotations", "--json", "out.json", status=1).stdout
    assert "caf\ufffd" in ElementTree.parse(tool.folder / "junit.xml").find(".//error").text
    assert "caf\ufffd" in tool.text("summary.md") and "caf\ufffd" in tool.text("out.json")

    latin = tool.write("latin.jsonl", tool.text(results).replace("Sort", "Sort\u00e9").encode("latin-1"))
    assert "latin.jsonl: not valid JSON in UTF-8" in tool.check(latin, status=2).stderr
