"""A series through time: the accepted steps of its baseline, and the results that were kept."""

from .. import text
from ..digest import natural_order
from ..model import History, KeptResult, Series, Step
from .axes import thinned, value_axis
from .chart import Axis, Chart, Mark, Panel, Point
from .styles import BUSY, ESTIMATE, NOW

_MOST_NUMBERED_STEPS = 20


def _in_order(series: Series) -> list[Step | KeptResult]:
    """Steps keep the order of their commits, whatever their dates. Results without a date come last."""
    dated = sorted(((each.date, each) for each in series.results if each.date), key=lambda item: item[0])
    events: list[Step | KeptResult] = []
    for step in series.steps:
        while dated and dated[0][0] < step.date:
            events.append(dated.pop(0)[1])
        events.append(step)
    return [*events, *(each for _, each in dated), *(each for each in series.results if each.date is None)]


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
    kept = [(place, each.value) for place, each in enumerate(events) if isinstance(each, KeptResult)]
    marks = [
        *(Mark("line", level, ESTIMATE) for level in levels),
        Mark("points", kept, NOW._replace(hollow=True), "kept result"),
        Mark("points", accepted, ESTIMATE._replace(shape="square"), "accepted step"),
        Mark("points", restarts, BUSY, "accepted with another setup"),
    ]
    dates = [(place, each.date.date().isoformat() if each.date else "no date") for place, each in enumerate(events)]
    x = Axis(-0.5, len(events) - 0.5, thinned(dates, 3), "in order, evenly spaced")
    title = "History"
    if series.drift_percent is not None:
        title = f"Drift {text.change(series.drift_percent)}" + (f" since {since}" if since else "")
    y = value_axis([each.value for each in events], series)
    numbers = [((place, step.value), str(number)) for number, (place, step) in enumerate(steps, start=1)]
    chart = Chart(title, x, y, marks, callouts=thinned(numbers, _MOST_NUMBERED_STEPS))
    captions = [_caption(series, index) for index in range(len(series.steps))]
    return Panel(series.name, series.device, [chart], captions)


def history_panels(history: History) -> list[Panel]:
    """The largest drift first."""
    drawable = [each for each in history.series if each.steps or each.results]
    drawable.sort(key=lambda each: (-abs(each.drift_percent or 0), natural_order(each.name), each.device))
    return [_panel(each, history.since) for each in drawable]
