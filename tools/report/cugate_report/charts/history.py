"""A series through time: the accepted steps of its baseline, and the results that were kept."""

from collections import deque

from .. import text
from ..digest import natural_order
from ..model import ChangePoint, History, KeptResult, Series, Step
from .axes import thinned, value_axis
from .chart import Axis, Chart, Mark, Panel, Point
from .measurement import envelope
from .styles import BUSY, ESTIMATE, NOW, verdict_style

_MOST_NUMBERED_STEPS = 20
_MOST_POINTS = 120


def _in_order(series: Series) -> list[Step | KeptResult]:
    """Steps and results each keep the order of their commits. Dates only say how the two interleave."""
    results = deque(each for each in series.results if each.date)
    events: list[Step | KeptResult] = []
    for step in series.steps:
        while results and (date := results[0].date) and date < step.date:
            events.append(results.popleft())
        events.append(step)
    return [*events, *results, *(each for each in series.results if not each.date)]


def _restarts(series: Series, index: int) -> bool:
    """A step has no change after a change of setup, but also after a level of zero."""
    return index > 0 and series.steps[index].change_percent is None and series.steps[index - 1].value != 0


def _caption(series: Series, index: int) -> str:
    step = series.steps[index]
    caption = (
        f"{index + 1}. {step.date.date()}, {text.commit(step.commit)}, {text.amount(step.value, series.quantity.unit)}"
    )
    if step.change_percent is not None:
        caption += f" ({text.change(step.change_percent)})"
    elif _restarts(series, index):
        caption += " (another setup)"
    return f"{caption}: {step.reason}" if step.reason else caption


def _point_caption(series: Series, point: ChangePoint) -> str:
    before, after = (text.amount(level, series.quantity.unit) for level in (point.before, point.after))
    change = "" if point.change_percent is None else f" ({text.change(point.change_percent)})"
    date = f", {point.date.date()}" if point.date else ""
    return f"Stepped at {text.commit(point.commit)}{date}: {before} → {after}{change}"


def _kept_mark(kept: list[Point]) -> Mark:
    if len(kept) <= _MOST_POINTS:
        return Mark("points", kept, NOW._replace(hollow=True), "kept result")
    extremes = envelope([value for _, value in kept], 0, _MOST_POINTS)
    return Mark("line", [kept[int(index)] for index, _ in extremes], NOW, "kept results")


def _change_marks(series: Series, kept: list[Point]) -> list[Mark]:
    """Each change point as its two levels, which reach to its neighbours, and a mark on the new one."""
    points = [each for each in series.change_points if 0 < each.first_result < len(kept)]
    if not points:
        return []
    edges = [kept[0][0], *(kept[each.first_result][0] - 0.5 for each in points), kept[-1][0]]
    marks = []
    for point, start, at, end in zip(points, edges, edges[1:], edges[2:], strict=False):
        is_worse = (point.after - point.before) * series.quantity.worse > 0
        style = verdict_style("regressed" if is_worse else "improved")
        first = [(start, point.before)] if point is points[0] else []
        marks.append(
            Mark(
                "line",
                [*first, (at, point.before), (at, point.after), (end, point.after)],
                ESTIMATE._replace(dashed=True),
                "level",
            )
        )
        marks.append(Mark("points", [(at, point.after)], style, f"step for the {'worse' if is_worse else 'better'}"))
    return sorted(marks, key=lambda mark: mark.kind)


def _panel(series: Series, since: str) -> Panel:
    # Evenly spaced: on a calendar, a busy afternoon's steps would be one mark.
    events = _in_order(series)
    steps = [(place, each) for place, each in enumerate(events) if isinstance(each, Step)]
    levels: list[list[Point]] = []
    restarts: list[Point] = []
    for index, (place, step) in enumerate(steps):
        if index == 0 or _restarts(series, index):
            levels.append([])  # values from another setup do not connect
            restarts += [(place, step.value)] if index > 0 else []
        end = steps[index + 1][0] if index + 1 < len(steps) else len(events) - 0.5
        levels[-1] += [(place, step.value), (end, step.value)]
    accepted = [(place, step.value) for place, step in steps if (place, step.value) not in restarts]
    places = {id(each): place for place, each in enumerate(events)}
    kept: list[Point] = [(places[id(each)], each.value) for each in series.results]
    marks = [
        *(Mark("line", level, ESTIMATE) for level in levels),
        _kept_mark(sorted(kept)),
        Mark("points", accepted, ESTIMATE._replace(shape="square"), "accepted step"),
        Mark("points", restarts, BUSY, "accepted with another setup"),
        *_change_marks(series, kept),
    ]
    dates = [(place, each.date.date().isoformat() if each.date else "no date") for place, each in enumerate(events)]
    x = Axis(-0.5, len(events) - 0.5, thinned(dates, 3), "in order, evenly spaced")
    title = "History"
    if series.drift_percent is not None:
        title = f"Drift {text.change(series.drift_percent)}" + (f" since {since}" if since else "")
    y = value_axis([value for mark in marks for _, value in mark.points], series)
    numbers = [((place, step.value), str(number)) for number, (place, step) in enumerate(steps, start=1)]
    chart = Chart(title, x, y, marks, callouts=thinned(numbers, _MOST_NUMBERED_STEPS))
    captions = [_caption(series, index) for index in range(len(series.steps))]
    captions += [_point_caption(series, each) for each in series.change_points]
    return Panel(series.name, series.device, [chart], captions)


def history_panels(history: History) -> list[Panel]:
    """The newest change point first, and then the largest drift."""
    drawable = [each for each in history.series if each.steps or each.results]
    drawable.sort(key=lambda each: (-abs(each.drift_percent or 0), natural_order(each.name), each.device))
    drawable.sort(
        key=lambda each: max(
            ((point.group, abs(point.change_percent or 0)) for point in each.change_points), default=(-1, 0)
        ),
        reverse=True,
    )
    return [_panel(each, history.since) for each in drawable]
