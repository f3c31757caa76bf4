from pathlib import Path

import pytest

from cugate_report.cli import main

from .conftest import Render
from .documents import measurement, saved, unmeasured, verdicts


def test_a_failing_gate_is_still_a_written_report(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    source = saved(verdicts(measurement("A", "regressed", 9)), tmp_path / "verdicts.json")
    report = tmp_path / "new folder" / "report.html"
    assert main([str(source), "-o", str(report)]) == 0
    assert capsys.readouterr() == (f"{report}\n", "")
    assert list(report.parent.iterdir()) == [report]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.json"], "-o/--output"),
        (["-o", "report.html"], "results"),
        (["in.json", "-o", "report.html", "--format", "svg"], "--format needs --figures"),
        (["in.json", "-o", "report.html", "--figures", "here", "--format", "gif"], "invalid choice"),
        (["in.json", "-o", "report.html", "--charts", "-1"], "--charts needs a count"),
        (["in.json", "-o", "in.json"], "in.json would be overwritten"),
    ],
)
def test_wrong_usage_exits_with_2(arguments: list[str], cause: str, capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert cause in capsys.readouterr().err.splitlines()[-1]


def test_a_missing_input_or_unwritable_output_is_named(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert main([str(tmp_path / "absent.json"), "-o", str(tmp_path / "report.html")]) == 2
    assert "absent.json" in capsys.readouterr().err
    assert main([str(saved(verdicts(), tmp_path / "verdicts.json")), "-o", str(tmp_path)]) == 2
    assert f"Is a directory: '{tmp_path}'" in capsys.readouterr().err


def test_a_large_report_shows_progress(render: Render, capsys: pytest.CaptureFixture[str]) -> None:
    render(verdicts(*(unmeasured(f"T{index}", "skipped", "no GPU") for index in range(200))))
    assert capsys.readouterr().err.splitlines() == [f"drawing measurements: {n} of 200" for n in range(20, 201, 20)]
