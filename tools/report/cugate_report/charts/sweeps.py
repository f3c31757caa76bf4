"""Sweeps: values and throughput as curves along each axis of a test."""

from collections.abc import Callable, Sequence
from typing import cast

from .. import text
from ..digest import grouped, natural_order
from ..model import Measurement, Throughput
from .axes import linear_axis, sweep_axis, wide_value_axis
from .chart import Axis, Chart, Mark, Panel, Point, Row, chunks, row_chart, row_middle
from .styles import BASELINE, FLAGGED, SERIES_COUNT, series_style

Curve = tuple[str, list[Measurement]]
Reading = Callable[[Measurement], float | None]

# Beyond this multiple of the best rate, a line at the peak would flatten the curves, as it does for transfers.
_FARTHEST_PEAK = 10
_RATES: dict[str, Callable[[Throughput], float | None]] = {
    "B": lambda rates: rates.bytes_per_s,
    "FLOP": lambda rates: rates.flops_per_s,
    "elem": lambda rates: rates.elements_per_s,
}


class _Sweep:
    """Curves along one axis. Numbers run from left to right; names, which have no order, become rows."""

    def __init__(self, axis: str, curves: Sequence[Curve]) -> None:
        self.axis = axis
        self.curves = curves
        self.members = [each for _, members in curves for each in members]
        values = {each.axes[axis] for each in self.members}
        self.numeric = not any(isinstance(value, str) for value in values)
        self.names = sorted({text.axis_value(axis, value) for value in values}, key=natural_order)

    def _place(self, measurement: Measurement) -> float:
        value = measurement.axes[self.axis]
        if self.numeric:
            return cast(float, value)
        return row_middle(self.names.index(text.axis_value(self.axis, value)))

    def _points(self, members: list[Measurement], read: Reading) -> list[Point]:
        return sorted((self._place(each), value) for each in members if (value := read(each)) is not None)

    def _marks(self, read: Reading, hollow: bool = False) -> list[Mark]:
        return [
            Mark(
                "curve" if self.numeric else "points",
                self._points(members, read),
                series_style(index)._replace(hollow=hollow, dashed=hollow),
                "" if hollow else name,
            )
            for index, (name, members) in enumerate(self.curves)
        ]

    def _chart(self, title: str, quantity: Axis, marks: list[Mark], note: str = "") -> Chart:
        if self.numeric:
            places = [self._place(each) for each in self.members]
            along = sweep_axis(places, self.axis, lambda value: text.axis_value(self.axis, value))
            return Chart(title, along, quantity, marks, note=note)
        turned = [mark._replace(points=[(y, x) for x, y in mark.points]) for mark in marks]
        return row_chart(title, quantity, [Row(name) for name in self.names], turned, note)

    def _regressions(self, read: Reading) -> Mark:
        regressed = [each for each in self.members if each.verdict == "regressed"]
        return Mark("points", self._points(regressed, read), FLAGGED, "regressed")

    def value_chart(self) -> Chart:
        recorded = self._marks(lambda each: each.before, hollow=True)
        marks = [*recorded, *self._marks(lambda each: each.now), self._regressions(lambda each: each.now)]
        note = "Hollow marks are the baseline." if any(mark.points for mark in recorded) else ""
        first = self.members[0]
        values = wide_value_axis([value for mark in marks for _, value in mark.points], first)
        return self._chart(f"{'Time' if first.is_time else first.noun} by {self.axis}", values, marks, note)

    def rate_chart(self, of: str) -> Chart | None:
        def rate(measurement: Measurement) -> float | None:
            return _RATES[of](measurement.throughput) or None

        marks = [*self._marks(rate), self._regressions(rate)]
        places = [place for mark in marks for place, _ in mark.points]
        if not places:
            return None
        fastest = max(value for mark in marks for _, value in mark.points)
        peaks = {each.peak_bytes_per_s for each in self.members if each.peak_bytes_per_s and of == "B"}
        note = ""
        if peaks and min(peaks) > _FARTHEST_PEAK * fastest:
            note, peaks = f"The device's peak is {text.rate(min(peaks), of)}.", set()
        ends = (min(places), max(places)) if self.numeric else (0, len(self.names))
        marks.append(Mark("rules", [(end, peak) for peak in sorted(peaks) for end in ends], BASELINE, "device peak"))
        rates = [value for mark in marks for _, value in mark.points]
        size, unit = text.rate_unit(max(rates), of)
        return self._chart(f"Throughput by {self.axis}", linear_axis(rates, unit, size, from_zero=True), marks, note)

    def charts(self) -> list[Chart]:
        return [self.value_chart(), *filter(None, [next(filter(None, map(self.rate_chart, _RATES)), None)])]


def _curves(members: list[Measurement], axis: str) -> list[Curve]:
    def curve_name(measurement: Measurement) -> str:
        identity = measurement.identity
        return text.variant(identity._replace(axes=tuple(each for each in identity.axes if each[0] != axis))) or "now"

    curves = grouped((each for each in members if axis in each.axes), curve_name)
    long_enough = [curve for curve in curves.items() if len({each.axes[axis] for each in curve[1]}) > 1]
    return sorted(long_enough, key=lambda curve: natural_order(curve[0]))


def sweep_panels(measurements: list[Measurement]) -> list[Panel]:
    swept = (each for each in measurements if each.axes and each.now is not None and not each.limit)
    panels = []
    alike = grouped((m for m in swept if not m.is_phase), lambda m: (m.device, m.test, m.target, m.quantity, m.noun))
    for (device, test, *_), members in alike.items():
        sweeps = [
            _Sweep(axis, curves)
            for axis in sorted({axis for each in members for axis in each.axes})
            for curves in chunks(_curves(members, axis), SERIES_COUNT)
        ]
        # Where there are curves, an axis of names already tells them apart.
        drawn = [sweep for sweep in sweeps if sweep.numeric] or sweeps
        panels += [Panel(test, device, sweep.charts()) for sweep in drawn]
    return panels
