"""The published schemas, the documented example, and stored files, which every later cugate must open."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from tool_inputs import READERS, SORT_FILE, plain, result

DOCS = Path(__file__).parents[3] / "docs"
V1 = Path(__file__).parent / "fixtures" / "v1"
OLD_BASELINES = sorted(V1.parent.glob("*/baselines/*/*.json"))
V1_RESULTS = sorted((V1 / "results").rglob("*.json"))
V1_SAMPLES = sorted((V1 / "results").rglob("*.jsonl"))
SCHEMAS = {path.name: json.loads(path.read_bytes()) for path in (DOCS / "schemas").glob("*.json")}
REGISTRY = Registry().with_resources((name, Resource.from_contents(schema)) for name, schema in SCHEMAS.items())
# Worked out afresh whenever a result is read.
JUDGED = {"verdict", "reason", "gating", "fails", "comparison", "differences", "notes", "accept", "baseline"}
JUDGED |= {"rank", "quantities", "where", "account", "causes"}
FREE_FORM = {"axes", "setup", "work", "software", "counters", "calls", "quantities", "counts"}


def validator(kind):
    return Draft202012Validator(SCHEMAS[f"{kind}.schema.json"], registry=REGISTRY)


def objects_in(value):
    if isinstance(value, dict):
        yield value
        value = [part for key, part in value.items() if key not in FREE_FORM]
    for part in value if isinstance(value, list) else []:
        yield from objects_in(part)


def validate(kind, document):
    """Also fails on a key that no schema describes, which the schemas themselves allow."""
    validator(kind).validate(document)
    described = {key for part in objects_in(list(SCHEMAS.values())) for key in part.get("properties", {})}
    assert {key for part in objects_in(document) for key in part} <= described


def short(path):
    return str(path.relative_to(V1.parent))


def test_the_schemas_are_schemas_and_there_are_fixtures():
    assert len(SCHEMAS) == 4 and OLD_BASELINES and V1_RESULTS and V1_SAMPLES
    for schema in SCHEMAS.values():
        Draft202012Validator.check_schema(schema)


def test_what_the_tool_writes_is_valid(repo):
    shutil.copytree(V1 / "baselines", repo.folder / "baselines", dirs_exist_ok=True)
    for level in 100, 150:
        repo.accept(*(make(level) for name, make in READERS.items() if name != "verdicts"), "--force")
        commit = repo.commit()
    for text in repo.baselines().values():
        validate("baseline", json.loads(text))

    results = [str(V1 / "results"), *(repo.file(make(200)) for make in READERS.values())]
    repo.judge(*results, plain(1, "New"), "--complete", "--against", "HEAD~", "--percentile", "90", status=1)
    validate("results", repo.load("verdicts.json"))

    kept = repo.file(result(150, commit=commit))
    repo("history", "--baselines", "baselines", *results, kept, "--since", "HEAD~", "--json", "history.json")
    validate("history", repo.load("history.json"))


@pytest.mark.parametrize(
    "change", [{"tolerence": {}}, {"tolerance": 2}, {"cards": []}, {"cards": [{"times_us": [0]}]}, {"axes": {"n": []}}]
)
def test_the_baseline_schema_refuses_what_the_tool_refuses(tool, change):
    tool.accept(plain(100))
    tool.edit(SORT_FILE, lambda suite: suite["entries"][0].update(change))
    tool.check(plain(100), status=2)
    assert not validator("baseline").is_valid(tool.load(SORT_FILE))


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"run": 1, "device_id": 0},
        {"commit": None, "x": 1},
        {"unit": "sec"},
        {"name": ""},
        {"samples": []},
        {"version": 2},
    ],
)
def test_the_samples_schema_and_the_tool_agree(tool, change):
    (line,) = plain(100, runs=1)
    done = tool.check([line | change], status=None)
    assert validator("plain-samples").is_valid(line | change) == (done.returncode == 0)


@pytest.mark.parametrize("path", OLD_BASELINES, ids=short)
def test_baselines_of_versions_1_and_2_open_whole(tool, path):
    suite = json.loads(path.read_bytes())
    validate("baseline", suite)
    extra = {"name": "extra", "test": path.stem.split("+")[0] + ".AddedByTheTest", "cards": [{"times_us": [1]}]}
    copy = tool.write(path.relative_to(path.parents[2]), suite | {"entries": [*suite["entries"], extra]})
    tool("prune", "--baselines", "baselines", "--only", "^extra$")
    assert tool.load(copy) == suite | {"version": 3}


@pytest.mark.parametrize("path", V1_RESULTS, ids=short)
def test_version_1_results_open_whole(tool, path):
    def measured(document):
        left_out = JUDGED | {"format", "version"}
        return [{key: item[key] for key in item.keys() - left_out} for item in document.get("results", [document])]

    stored = json.loads(path.read_bytes())
    validate("results", stored)
    tool("check", path, "--baselines", V1 / "baselines", "--json", "again.json", status=None)
    assert sorted(measured(tool.load("again.json")), key=lambda item: item["name"]) == sorted(
        measured(stored), key=lambda item: item["name"]
    )


@pytest.mark.parametrize("path", V1_SAMPLES, ids=short)
def test_version_1_samples_open_whole(tool, path):
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    for line in lines:
        validate("plain-samples", line)
    read = [
        (name, run["id"], len(run["samples_us"]))
        for name, item in tool.judge(str(path)).items()
        for run in item["runs"]
    ]
    assert sorted(read) == sorted((line["name"], line["run"], len(line["samples"])) for line in lines)


def test_the_pytorch_example_feeds_the_gate(tool):
    """With a mock in place of PyTorch, so that it needs no GPU."""
    script = """if True:
        import runpy, sys, types, unittest.mock
        torch = sys.modules["torch"] = unittest.mock.MagicMock()
        torch.cuda.get_device_properties.return_value = types.SimpleNamespace(name="Mock GPU", uuid="a")
        torch.cuda.Event.return_value.elapsed_time.return_value = float(sys.argv[2])
        runpy.run_path(sys.argv[1], run_name="__main__")"""

    def run(milliseconds):
        command = [sys.executable, "-c", script, DOCS / "examples" / "torch_samples.py", str(milliseconds)]
        return [json.loads(line) for line in subprocess.check_output(command).splitlines()]

    tool.accept(run(0.2) + run(0.2))
    (card,) = tool.entries()["Torch.Matmul/cold"]["cards"]
    assert (card["card"], card["times_us"], len(card["runs"].split())) == ("a", [200, 200], 2)
    assert tool.verdicts(run(0.3), status=1) == {"Torch.Matmul/cold": "regressed", "Torch.Softmax/cold": "regressed"}


def test_pooled_runs_keep_the_first_warning_of_each_code_and_every_one_without(tool):
    document = json.loads((V1 / "results/example-result.json").read_bytes())
    for number in (1, 2):
        runs = [run | {"id": f"{run['id']}-{number}"} for run in document["runs"]]
        warnings = {"warnings": [f"at {number} MHz", f"note {number}"], "warning_codes": ["throttled", "other"]}
        (tool.folder / f"{number}.json").write_text(json.dumps(document | warnings | {"runs": runs}))
    tool("check", "1.json", "2.json", "--baselines", V1 / "baselines", "--json", "pooled.json", status=None)
    [pooled] = tool.load("pooled.json")["results"]
    assert pooled["warnings"] == ["at 1 MHz", "note 1", "note 2"]
    assert pooled["warning_codes"] == ["throttled", "other", "other"]
