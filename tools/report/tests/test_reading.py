import copy
import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from cugate_report.cli import main
from cugate_report.contents import Contents
from cugate_report.reading.inputs import read_gate, read_history
from cugate_report.reading.json_file import InputError

from .conftest import Render
from .documents import every_feature, history, measurement, result_file, saved, series, step, verdicts

GOOD = verdicts(measurement("Sort.Keys"))


def reordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: reordered(value[key]) for key in reversed(value)}
    return [reordered(each) for each in value] if isinstance(value, list) else value


def nested(levels: int) -> bytes:
    return json.dumps(GOOD).replace("{", '{"extra":' + "[" * (levels - 1) + "]" * (levels - 1) + ",", 1).encode()


def with_result(**changes: Any) -> bytes:
    return json.dumps(GOOD | {"results": [measurement("Sort.Keys") | changes]}).encode()


SPELLINGS: dict[str, Callable[[str], bytes]] = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n\n{text}\n".replace("\n", "\n\n").encode(),
    "reordered keys": lambda text: json.dumps(reordered(json.loads(text))).encode(),
    "whole numbers as reals": lambda text: json.dumps(json.loads(text, parse_int=float)).encode(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_file_saved_another_way_gives_the_same_report(spelling: str, render: Render, tmp_path: Path) -> None:
    clean = render(*every_feature("größe"))
    inputs = [tmp_path / "verdicts.json", tmp_path / "history.json"]
    for path in inputs:
        path.write_bytes(SPELLINGS[spelling](path.read_text()))
    assert main([str(inputs[0]), "--history", str(inputs[1]), "-o", str(tmp_path / "other.html")]) == 0
    assert (tmp_path / "other.html").read_bytes() == clean.read_bytes()


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/de_DE").exists(), reason="needs Debian's locales package")
def test_a_decimal_comma_locale_gives_the_same_report(render: Render, tmp_path: Path) -> None:
    clean = render(*every_feature("größe"))
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    program = (
        "import locale, runpy; locale.setlocale(locale.LC_ALL, ''); assert locale.str(0.5) == '0,5';"
        "runpy.run_module('cugate_report', run_name='__main__')"
    )
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE", "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", program, "verdicts.json", "--history", "history.json", "-o", "german.html"]
    subprocess.run(command, cwd=tmp_path, env=os.environ | german, check=True)
    assert (tmp_path / "german.html").read_bytes() == clean.read_bytes()


FAULTS = {
    "the file is empty": b" \n",
    "cut short, or not JSON": json.dumps(GOOD).encode()[:-40],
    "can't decode byte 0xf6": b'{"format": "gr\xf6\xdfe"}',
    "run `cugate check --json FILE` first": b'{"samples": [1]}\n{"samples": [2]}\n',
    "not a cugate-verdicts or cugate-result file": b'{"benchmarks": []}',
    "`cugate check --json FILE` writes one": b"[1, 2]",
    "holds 'cugate-history', not cugate-verdicts": json.dumps(history()).encode(),
    "has version 2, and this cugate-report reads 1; upgrade": json.dumps(GOOD | {"version": 2, "results": 0}).encode(),
    '$: "version" is missing': b'{"format": "cugate-verdicts"}',
    "nested more than 32 levels deep": nested(33),
    "more than 32 levels": nested(200_000),
    '$.results[0]: "verdict" is missing': with_result(verdict=None),
    "$.results[0].verdict: expected one of regressed": with_result(verdict="fine"),
    '$.results[0].fails: expected true or false, found "no"': with_result(fails="no"),
    "$.results[0].time_us: expected a time above zero, found 0": with_result(time_us=0),
    "$.results[0].time_us: expected a finite number, found NaN": with_result(time_us=float("nan")),
    '$.results[0].runs[0].samples_us[1]: expected a finite number, found "1,5"': with_result(
        runs=[{"id": "a", "time_us": 1, "samples_us": [1, "1,5"]}]
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(
    cause: str, tmp_path: Path, capsys: pytest.CaptureFixture[str]
) -> None:
    bad = tmp_path / "bad.json"
    bad.write_bytes(FAULTS[cause])
    assert main([str(bad), "-o", str(tmp_path / "report.html")]) == 2
    message = capsys.readouterr().err
    assert message.startswith(f"cugate-report: {bad}: ")
    assert cause in message
    assert not (tmp_path / "report.html").exists()


def test_nesting_up_to_the_limit_and_unknown_keys_are_read(tmp_path: Path) -> None:
    (tmp_path / "deep.json").write_bytes(nested(32))
    assert [each.name for each in read_gate([tmp_path]).measurements] == ["Sort.Keys/cold"]


def test_an_oversized_file_is_refused(tmp_path: Path) -> None:
    path = saved(GOOD, tmp_path / "large.json")
    os.truncate(path, (256 << 20) + 1)
    with pytest.raises(InputError, match=r"large\.json: larger than the limit of 256 MiB"):
        read_gate([path])


def test_a_history_is_checked_like_verdicts(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="holds 'cugate-verdicts', not cugate-history"):
        read_history(saved(GOOD, tmp_path / "a.json"))
    with pytest.raises(InputError, match=r"steps\[0\].date: expected an ISO 8601 date"):
        read_history(saved(history(series("A", [step(1, 5, date="1/2/2026")])), tmp_path / "b.json"))


def test_a_results_folder_is_read_at_any_depth_and_fails_if_a_result_does(tmp_path: Path) -> None:
    saved(result_file(measurement("A")), tmp_path / "target/A/cold.json")
    (tmp_path / "notes.txt").write_text("not a result")
    assert read_gate([tmp_path]).holds
    saved(result_file(measurement("B", "regressed", 9)), tmp_path / "target/B/cold.json")
    gate = read_gate([tmp_path])
    assert [each.test for each in gate.measurements] == ["A", "B"]
    assert not gate.holds
    shutil.rmtree(tmp_path / "target")
    with pytest.raises(InputError, match="there are no results"):
        read_gate([tmp_path])


def test_several_inputs_hold_only_if_each_does(tmp_path: Path) -> None:
    saved(verdicts(holds=False, strict=True, problems=["nothing ran"]), tmp_path / "a.json")
    saved(GOOD, tmp_path / "b.json")
    gate = read_gate([tmp_path])
    assert (gate.holds, gate.strict, gate.problems) == (False, True, ["nothing ran"])


def test_a_repeated_result_counts_once_but_another_run_of_it_is_kept(tmp_path: Path) -> None:
    saved(GOOD, tmp_path / "a.json")
    saved(result_file(measurement("Sort.Keys")), tmp_path / "b.json")
    saved(result_file(measurement("Sort.Keys", change=1)), tmp_path / "c.json")
    assert [each.now for each in read_gate([tmp_path]).measurements] == [100, 101]


def test_ranked_files_interleave_with_all_failures_first_and_a_repeat_keeps_its_rank(tmp_path: Path) -> None:
    saved(verdicts(measurement("A1", rank=1), measurement("A0", rank=0)), tmp_path / "a.json")
    saved(verdicts(*(measurement(f"B{n}", "regressed", 9, rank=n) for n in (0, 1))), tmp_path / "b.json")
    saved(result_file(measurement("Single")), tmp_path / "0.json")
    saved(result_file(measurement("A0")), tmp_path / "c.json")
    assert [each.test for each in read_gate([tmp_path]).measurements] == ["B0", "B1", "A0", "A1", "Single"]


def places(value: Any) -> Iterator[tuple[Any, Any]]:
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else []
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_file_is_refused_or_drawn_and_never_crashes(seed: int, tmp_path: Path, render: Render) -> None:
    chance = random.Random(seed)
    documents = list(every_feature())
    refused = 0
    # Damage that is accepted stays, so that one drawing covers much of it.
    for _ in range(120):
        damaged = copy.deepcopy(documents)
        holder, key = chance.choice([place for each in damaged for place in places(each)])
        holder[key] = chance.choice([None, 0, -1, 1e-50, 1e50, -1e50, 0.5, "", "x", True, [], {}])
        try:
            gate = read_gate([saved(damaged[0], tmp_path / "a.json")])
            Contents(gate, read_history(saved(damaged[1], tmp_path / "b.json"))).figures()
            documents = damaged
        except InputError:
            refused += 1
    assert 0 < refused < 120
    assert render(*documents).read_text(encoding="utf-8").endswith("</html>")
