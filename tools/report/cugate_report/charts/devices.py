"""Devices side by side, for each test that ran on more than one."""

from .. import text
from ..digest import grouped, natural_order
from ..model import Identity, Measurement
from .axes import linear_axis
from .chart import Mark, Panel, Row, chunks, row_box, row_chart
from .styles import series_style

_MEASUREMENTS_PER_PANEL = 4


def device_panels(measurements: list[Measurement]) -> list[Panel]:
    times: dict[Identity, dict[str, float]] = {}
    for each in measurements:
        if each.now_us and not each.limit:
            times.setdefault(each.identity._replace(device=""), {})[each.device] = each.now_us
    devices = sorted({device for by_device in times.values() for device in by_device})
    shared = [identity for identity, by_device in times.items() if len(by_device) > 1]
    shared.sort(key=lambda identity: (natural_order(identity.test), natural_order(text.variant(identity))))

    panels = []
    for (_, test), identities in grouped(shared, lambda identity: (identity.target, identity.test)).items():
        for part in chunks(identities, _MEASUREMENTS_PER_PANEL):
            rows: list[Row] = []
            marks = []
            for identity in part:
                # Relative, since the times of one sweep span magnitudes.
                fastest = min(times[identity].values())
                for device, time in sorted(times[identity].items()):
                    style = series_style(devices.index(device))
                    marks.append(Mark("boxes", row_box(len(rows), 0, time / fastest), style, device))
                    label = ": ".join(filter(None, [text.variant(identity), device]))
                    rows.append(Row(label, f"{text.duration(time)}, {time / fastest:.2f}x"))
            ratios = [x for mark in marks for x, _ in mark.points]
            axis = linear_axis(ratios, "time as a multiple of the fastest device's", from_zero=True)
            panels.append(Panel(test, "", [row_chart("Time by device", axis, rows, marks)]))
    return panels
