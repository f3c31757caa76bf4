"""Phases: where the time of one body goes, before and now."""

from .. import text
from ..digest import grouped, natural_order
from ..model import Measurement
from .axes import value_axis
from .chart import Mark, Panel, Point, Row, row_box, row_chart
from .styles import GUIDE, series_style


def _legend_entry(phase: Measurement) -> str:
    entry = f"{phase.series}: {text.duration(phase.now or 0)}"
    if phase.change_percent is not None:
        entry += f", {text.change(phase.change_percent)}"
    return entry if phase.verdict == "pass" else f"{entry}, {phase.verdict.replace('_', ' ')}"


def _panel(phases: list[Measurement], whole: Measurement | None) -> Panel:
    bars = [
        ("baseline", [each.before for each in phases], whole.before if whole else None),
        ("now", [each.now for each in phases], whole.now if whole else None),
    ]
    rows: list[Row] = []
    boxes: list[list[Point]] = [[] for _ in phases]
    outside: list[Point] = []
    for name, times, overall in bars:
        if not any(times):
            continue
        end = 0.0
        for corners, time in zip(boxes, times, strict=True):
            if time:
                corners += row_box(len(rows), end, end + time)
                end += time
        if overall and overall > end:
            outside += row_box(len(rows), end, overall)
        rows.append(Row(name, f"{text.duration(overall)} overall" if overall else f"{text.duration(end)} in phases"))

    marks = [Mark("boxes", boxes[index], series_style(index), _legend_entry(each)) for index, each in enumerate(phases)]
    marks.append(Mark("boxes", outside, GUIDE._replace(hollow=True), "outside these phases"))
    axis = value_axis([x for mark in marks for x, _ in mark.points], phases[0], from_zero=True)
    name = whole.name if whole else phases[0].name.removesuffix(f"/{phases[0].series}")
    return Panel(name, phases[0].device, [row_chart("Time by phase", axis, rows, marks)])


def phase_panels(measurements: list[Measurement]) -> list[Panel]:
    timed = {each.identity: each for each in measurements if each.is_time and each.now}
    bodies = grouped((each for each in timed.values() if each.is_phase), lambda each: each.identity._replace(series=""))
    return [
        _panel(sorted(phases, key=lambda each: natural_order(each.series)), timed.get(body))
        for body, phases in bodies.items()
    ]
