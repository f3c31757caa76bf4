"""A whole step's account and timeline, and the steps in a history."""

from pathlib import Path

import pytest

from cugate_report.account import account_lines
from cugate_report.charts.history import history_panels
from cugate_report.cli import main
from cugate_report.model import History, Measurement
from cugate_report.reading.validation import validated
from cugate_report.timeline import timelines

from .conftest import Render
from .documents import H100, OVERALL, Json, history, kernel, measurement, saved, series, verdicts
from .markup import Page


def long_call(launches: int) -> Json:
    """300 kernels in ten ranges, each launched for 4 us of every 5. One launch in the middle takes 40 us longer."""
    spans, at = [], 0
    for launch in range(launches):
        place, length = f"layer{10 * launch // launches}", 44 if launch == launches // 2 else 4
        spans.append(["driver_call", place, "cuLaunchKernel", 0, launch, launch + 0.7])
        spans.append(["kernel", place, "slow" if length > 4 else f"k{launch % 30}", 7, at, at + length])
        at += length + 1
    same = {"kind": "kernel", "before_us": 100, "now_us": 100}
    account = [same | {"range": f"layer{number // 30}", "name": f"k{number % 30}"} for number in range(300)]
    account.append({"kind": "kernel", "range": "layer5", "name": "slow", "before_us": 4, "now_us": 44, "guilty": True})
    kernels = [kernel(str(row["name"]), range=row["range"], time_us=row["now_us"]) for row in account]
    guilty = [span for span in spans if span[2] == "slow"]
    profile = {"kernels": kernels, "spans": spans}
    return measurement("Step", "regressed", 5, account=account, guilty_spans=guilty, profile=profile)


def test_an_account_is_short_leads_with_the_guilty_part_and_adds_up() -> None:
    *lines, total = account_lines(validated(Measurement, long_call(10), "test").account)
    assert [(line.role, line.title) for line in lines[:2]] == [("range", "layer5"), ("guilty", "slow")]
    assert len(lines) < 30
    assert (total.before_us, total.now_us) == (30004, 30044)
    assert sum(line.now_us for line in lines if line.role == "range") == total.now_us


def test_one_guilty_launch_of_ten_thousand_shows_and_gets_a_closer_look() -> None:
    whole, close = timelines(validated(Measurement, long_call(10_000), "test"))
    assert [lane.title for lane in whole.lanes] == ["guilty", "calls of CUDA", "stream 7"]
    assert whole.lanes[0].summed == "M0 10V10H299V0H301V10H600V10z"
    assert whole.lanes[2].summed.startswith("M0 10V2H")
    assert [(box.span.name, box.width) for box in close.lanes[-1].boxes if box.guilty] == [("slow", 20)]


def test_a_page_hardly_grows_with_the_launches(render: Render) -> None:
    few, many = (render(verdicts(long_call(launches))).stat().st_size for launches in (10, 10_000))
    assert many - few < 30_000


@pytest.mark.parametrize("classes", [[], [[["fp32", 8]]]])
def test_a_baselines_short_kernels_are_not_new(render: Render, classes: list[object]) -> None:
    short = [{"range": "a", "kernels": [["light", 1, 50, [128], [256], 40, 0, 0, "", *classes]]}]
    baseline = {"cards": [], "profile": {"kernels": [], "short_kernels": short}}
    profile = {"kernels": [kernel("light", range="a")]}
    assert not Page(render(verdicts(measurement("A", baseline=baseline, profile=profile)))).all("mark")


def test_overall_says_what_an_unseen_card_could_explain(render: Render) -> None:
    text = Page(render(verdicts(measurement("A"), overall=OVERALL | {"card_percent": 0.7}))).text
    assert "Overall +1.2% [+0.50%, +1.9%], and 290 of 300 measurements are slower. This card is new" in text
    assert "could explain 0.7% either way" in text


def nights(count: int) -> Json:
    kept = [{"source": "a", "time_us": 100 if night < 6 else 102} for night in range(count)]
    point = {"commit": "b" * 40, "reference_us": 100, "now_us": 102, "change_percent": 2, "first_result": 6, "group": 0}
    group = {"device": H100, "commit": "b" * 40, "good": "a" * 40, "bad": "b" * 40, "commits": 3, "series": [1]}
    stepped = series("Z", [], results=kept, change_points=[point])
    return history(series("A", [], results=kept[:6]), stepped, change_groups=[group | {"bisect": "cugate bisect"}])


@pytest.mark.parametrize("count", [10, 1000])
def test_a_change_point_is_drawn_first_between_its_results(count: int) -> None:
    (chart,) = history_panels(validated(History, nights(count), "test"))[0].charts
    marks = {mark.label: mark.points for mark in chart.legend}
    assert marks["level"] == [(0, 100), (5.5, 100), (5.5, 102), (count - 1, 102)]
    assert marks["step for the worse"] == [(5.5, 102)]
    assert max(map(len, marks.values())) <= 250


def test_a_history_alone_makes_a_report_with_its_groups(tmp_path: Path) -> None:
    assert main(["--history", str(saved(nights(10), tmp_path / "h.json")), "-o", str(tmp_path / "h.html")]) == 0
    text = Page(tmp_path / "h.html").text
    assert "1 measurement stepped at bbbbbbb" in text
    assert "Z/cold 100.0 us → 102.0 us +2.0% Commits aaaaaaa..bbbbbbb, 3 commits Bisect cugate bisect" in text
