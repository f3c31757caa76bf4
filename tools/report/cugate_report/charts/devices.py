"""Devices side by side, for each test that ran on more than one."""

from collections.abc import Sequence

from .. import text
from ..digest import grouped, natural_order
from ..model import Measurement
from .axes import linear_axis, value_axis
from .chart import Mark, Panel, Row, chunks, row_box, row_chart
from .styles import series_style

_MEASUREMENTS_PER_PANEL = 4


def _panel(compared: Sequence[dict[str, Measurement]], devices: list[str]) -> Panel:
    first = next(iter(compared[0].values()))
    rows: list[Row] = []
    marks = []
    for by_device in compared:
        values = {device: each.now or 0 for device, each in sorted(by_device.items())}
        # Times are relative, since those of one sweep span magnitudes. Other quantities may be zero or negative.
        unit = max(min(values.values()), 1e-60) if first.is_time else 1
        for device, value in values.items():
            style = series_style(devices.index(device))
            marks.append(Mark("boxes", row_box(len(rows), 0, value / unit), style, device))
            label = ": ".join(filter(None, [text.variant(by_device[device].identity), device]))
            ratio = f", {value / unit:.2f}x" if first.is_time else ""
            rows.append(Row(label, text.amount(value, first.quantity.unit) + ratio))
    ends = [x for mark in marks for x, _ in mark.points]
    if first.is_time:
        title, axis = "Time", linear_axis(ends, "time as a multiple of the fastest device's", from_zero=True)
    else:
        title, axis = first.noun, value_axis(ends, first, from_zero=True)
    return Panel(first.test, "", [row_chart(f"{title} by device", axis, rows, marks)])


def device_panels(measurements: list[Measurement]) -> list[Panel]:
    measured = [each for each in measurements if each.now is not None and not each.limit]
    devices = sorted({each.device for each in measured})
    panels = []
    for members in grouped(measured, lambda each: (each.target, each.test, each.quantity, each.noun)).values():
        members.sort(key=lambda each: natural_order(text.variant(each.identity)))
        alike = grouped(members, lambda each: each.identity._replace(device="")).values()
        shared = [by_device for group in alike if len(by_device := {each.device: each for each in group}) > 1]
        panels += [_panel(part, devices) for part in chunks(shared, _MEASUREMENTS_PER_PANEL)]
    return panels
