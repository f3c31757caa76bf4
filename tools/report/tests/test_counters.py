"""Quantities that are not times."""

from pathlib import Path

import pytest

from cugate_report import text
from cugate_report.charts.devices import device_panels
from cugate_report.charts.measurement import runs_chart
from cugate_report.charts.phases import phase_panels
from cugate_report.charts.sweeps import sweep_panels

from .conftest import Render
from .documents import H100, H200, counter, history, measurement, series, verdicts
from .markup import Page
from .test_charts import labelled, read, spans


def test_amounts_read_in_their_unit() -> None:
    amounts = [text.amount(each, "B") for each in (0, 1000, 1536, -(64 << 20), 4 << 30)]
    assert amounts == ["0 B", "1000 B", "1.500 KiB", "-64.00 MiB", "4.000 GiB"]
    assert [text.amount(4096, "MiB"), text.amount(-0.25, ""), text.amount(0, "us")] == ["4096 MiB", "-0.25", "0 us"]


def test_a_counter_is_shown_and_drawn_in_its_unit(render: Render) -> None:
    page = Page(render(verdicts(counter("Sort", 64 << 20, 4 << 30, "regressed"))))
    assert "Sort/cold/scratch regressed fails the gate 64.00 MiB → 4.000 GiB +6300.0%" in page.text
    assert "scratch, GiB" in page.text
    assert "time, " not in page.text
    assert "data-time" not in page.all("details")[0]


@pytest.mark.parametrize(("before", "now"), [(0, 0), (0, 5), (5, 0), (-5, -4), (-5, 5), (0, 1e-300)])
def test_zero_and_negative_levels_are_drawn(before: float, now: float, render: Render, tmp_path: Path) -> None:
    results = [
        counter("A", before, now, unit="J", axes={"n": n}, device=device)
        for n, device in ((1, H100), (2, H100), (2, H200))
    ]
    shown = Page(render(verdicts(*results), None, "--charts", 1, "--figures", tmp_path, "--format", "svg")).text
    for expected in (f"{before} J → {now} J", "Distribution of 4 samples", "scratch by n", "scratch by device"):
        assert expected in shown
    assert ("Tolerance 2%" in shown) == (before != 0)
    chart = sweep_panels(read(*results))[0].charts[0]
    assert labelled(chart)["cold, scratch"] == [(1, now), (2, now)]
    assert all(0 <= chart.y.position(each) <= 1 for each in (before, now))


@pytest.mark.parametrize(("before", "better", "end"), [(100, "lower", 102), (100, "higher", 98), (-100, "lower", -98)])
def test_the_tolerance_lies_on_the_worse_side(before: float, better: str, end: float) -> None:
    chart = runs_chart(read(counter("A", before, before, better=better))[0])
    assert spans(chart)["tolerance"][:2] == [before, end]


def test_a_drop_keeps_its_sign_and_sorts_as_worse_where_higher_is_better(render: Render) -> None:
    page = Page(render(verdicts(counter("A", 100, 80, "regressed", unit="", better="higher"))))
    assert "100 → 80 -20.0%" in page.text
    assert "Better higher" in page.text
    assert page.all("details")[0]["data-change"] == "20.0"


def test_a_counter_is_no_phase_and_shares_no_axis_with_times() -> None:
    results = [measurement("T", axes={"n": n}) for n in (1, 2)]
    results += [counter("T", size, size, axes={"n": n}) for n, size in ((1, 1 << 20), (2, 64 << 20))]
    assert phase_panels(read(*results)) == []
    (times,), (sizes,) = (panel.charts for panel in sweep_panels(read(*results)))
    assert (times.title, sizes.title) == ("Time by n", "scratch by n")
    assert [name for _, name in sizes.y.ticks] == ["1 MiB", "4 MiB", "16 MiB", "64 MiB"]


def test_devices_show_a_counters_own_values() -> None:
    (panel,) = device_panels(read(counter("A", 0, 0), counter("A", 0, 2048, device=H200)))
    assert [row.value for row in panel.charts[0].rows] == ["0 B", "2.000 KiB"]


def test_a_counters_history_passes_through_zero(render: Render) -> None:
    steps = [{"commit": "c", "date": f"2026-03-0{day}T12:00:00Z", "value": at} for day, at in ((1, 0), (2, 2048))]
    quantity = {"kind": "counter", "unit": "B", "better": "lower"}
    past = history(series("A", steps, series="scratch", quantity=quantity, results=[{"source": "a", "value": -1}]))
    shown = Page(render(verdicts(), past)).text
    assert "scratch, KiB" in shown
    assert "1. 2026-03-01, c, 0 B 2. 2026-03-02, c, 2.000 KiB" in shown
    assert "another setup" not in shown
