"""Every change, with its interval, against its tolerance."""

import math
from dataclasses import replace

from .. import text
from ..model import Comparison, Measurement
from .chart import Axis, Mark, Panel, Row, chunks, row_box, row_chart, row_middle, row_rules
from .styles import BAND, GUIDE, verdict_style

_ROWS_PER_FIGURE = 25
_TICKS_BY_PREFERENCE = (0, 10, -10, 100, 2, -2, 50, -50, 1000, 5, -5, 20, -20, 200, 500, 1, -1)
_TICK_ROOM = 0.13


def _compressed(percent: float) -> float:
    """Linear around a usual tolerance and logarithmic beyond, so that +300% does not flatten +3%."""
    return math.asinh(percent / 3)


def change_axis(measurements: list[Measurement]) -> Axis:
    shown = [-3.0, 3.0]
    for numbers in filter(None, (each.comparison for each in measurements)):
        shown += filter(None, (numbers.low_percent, numbers.change_percent, numbers.high_percent))
    label = "faster ← → slower" if all(each.is_time for each in measurements) else "faster or less ← → slower or more"
    axis = Axis(min(shown) * 1.25, max(shown) * 1.25, label=label, warp=_compressed)
    ticks: list[int] = []
    for tick in _TICKS_BY_PREFERENCE:
        clear = all(abs(axis.position(tick) - axis.position(other)) >= _TICK_ROOM for other in ticks)
        if clear and (tick == 0 or 0.04 <= axis.position(tick) <= 0.96):
            ticks.append(tick)
    return replace(axis, ticks=[(tick, f"{tick:+}%" if tick else "0") for tick in sorted(ticks)])


def change_marks(measurement: Measurement, axis: Axis, row: int = 0) -> list[Mark]:
    numbers = measurement.comparison
    if numbers is None or numbers.change_percent is None:
        return []
    style, y = verdict_style(measurement.verdict), row_middle(row)
    if not measurement.gating and not measurement.stands_out:  # wide advisory intervals must not outshout a failure
        style = style._replace(tone=GUIDE.tone)
    # Against a limit, anything below it is allowed and nothing above.
    tolerance = numbers.tolerance_percent or 0
    low, high = (axis.low, 0.0) if measurement.limit else (-tolerance, tolerance)
    return [
        Mark("boxes", row_box(row, max(low, axis.low), min(high, axis.high)), BAND, "tolerance"),
        Mark("rules", row_rules(0, row + 1)[-2:], GUIDE),
        Mark("line", [(x, y) for x in (numbers.low_percent, numbers.high_percent) if x is not None], style),
        Mark("points", [(numbers.change_percent, y)], style, measurement.verdict),
    ]


def _change(measurement: Measurement, numbers: Comparison) -> str:
    if numbers.change_percent is None:
        return " → ".join(text.amount(each, measurement.quantity.unit) for each in (numbers.reference, numbers.now))
    return text.change(numbers.change_percent)


def change_panels(measurements: list[Measurement]) -> list[Panel]:
    """For figure files. The page draws the same marks into the rows of its list."""
    axis = change_axis(measurements)
    several_devices = len({each.device for each in measurements if each.device}) > 1
    pages = chunks([(each, each.comparison) for each in measurements if each.comparison], _ROWS_PER_FIGURE)
    panels = []
    for number, page in enumerate(pages, start=1):
        rows = [
            Row(
                f"{each.name} on {each.device}" if several_devices else each.name,
                f"{each.verdict}{'' if each.gating else ' (advisory)'}  {_change(each, numbers)}",
            )
            for each, numbers in page
        ]
        marks = [mark for row, (each, _) in enumerate(page) for mark in change_marks(each, axis, row)]
        chart = row_chart("Change and interval against tolerance", axis, rows, marks)
        panels.append(Panel(f"Every change ({number} of {len(pages)})", "", [chart]))
    return panels
