"""The evidence behind one verdict: its runs, its samples and the clock."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from .. import text
from ..digest import grouped
from ..model import Measurement
from .axes import linear_axis, value_axis
from .chart import Axis, Chart, Mark, Panel, Point, Row, row_box, row_chart, row_middle, row_rules
from .styles import BAND, BASELINE, BUSY, ESTIMATE, GUIDE, NOW

_BINS = 40
_STRETCHES = 100


def _reference_name(measurement: Measurement) -> str:
    return "limit" if measurement.limit else "baseline"


def _row(side: str, card: str, runs: int) -> Row:
    return Row(f"{side}, card {text.shortened(card, 24)}" if card else side, text.counted(runs, "run"))


def runs_chart(measurement: Measurement) -> Chart:
    rows: list[Row] = []
    recorded: list[Point] = []
    for card in measurement.baseline.cards if measurement.baseline else []:
        recorded += [(value, row_middle(len(rows))) for value in card.values]
        rows.append(_row("baseline", card.card, len(card.values)))
    quiet: list[Point] = []
    busy: list[Point] = []
    for name, runs in grouped(measurement.runs, lambda run: run.card).items():
        for run in runs:
            (busy if run.busy else quiet).append((run.value, row_middle(len(rows))))
        rows.append(_row("now", name, len(runs)))

    marks = []
    if numbers := measurement.comparison:
        reference = numbers.reference
        if numbers.tolerance_percent is not None and not measurement.limit:
            allowed = reference + measurement.quantity.worse * abs(reference) * numbers.tolerance_percent / 100
            band = [corner for row in range(len(rows)) for corner in row_box(row, reference, allowed)]
            marks.append(Mark("boxes", band, BAND, "tolerance"))
        marks.append(Mark("rules", row_rules(reference, len(rows)), BASELINE, _reference_name(measurement)))
    marks += [Mark("points", recorded, BASELINE), Mark("points", quiet, NOW), Mark("points", busy, BUSY, "device busy")]
    axis = value_axis([x for mark in marks for x, _ in mark.points], measurement)
    return row_chart("Runs: one mark for each process", axis, rows, marks)


def distribution_chart(measurement: Measurement, samples: Sequence[float]) -> Chart:
    ordered = sorted(samples)
    # One preempted sample would squeeze all the others into a single bin.
    first, last = ordered[len(ordered) // 20], ordered[-1 - len(ordered) // 20]
    start, end = bisect_left(ordered, 2 * first - last), bisect_right(ordered, 2 * last - first)
    lines = [(measurement.now, ESTIMATE, "now")]
    if measurement.comparison:
        lines.append((measurement.comparison.reference, BASELINE, _reference_name(measurement)))
    x = value_axis([ordered[start], ordered[end - 1], *(at for at, _, _ in lines if at is not None)], measurement)

    edges = [x.low + (x.high - x.low) * each / _BINS for each in range(_BINS + 1)]
    counts = [above - below for below, above in pairwise(bisect_left(ordered, edge, start, end) for edge in edges)]
    outline: list[Point] = []
    for edge, (before, after) in zip(edges, pairwise([0, *counts, 0]), strict=True):
        if before != after:
            outline += [(edge, before), (edge, after)]
    y = linear_axis([max(*counts, 4)], "samples", from_zero=True)
    marks = [Mark("area", outline, NOW)]
    marks += [Mark("rules", [(at, 0), (at, y.high)], style, label) for at, style, label in lines if at is not None]
    left_out = len(ordered) - (end - start)
    note = f"Not shown: {text.counted(left_out, 'outlier')}." if left_out else ""
    return Chart(f"Distribution of {text.counted(len(ordered), 'sample')}", x, y, marks, note=note)


def envelope(values: Sequence[float], first: int = 1, stretches: int = _STRETCHES) -> list[Point]:
    """The lowest and highest of each stretch, in order: few points, and no spike lost."""
    kept = set()
    for start, end in pairwise(len(values) * each // stretches for each in range(stretches + 1)):
        if stretch := values[start:end]:
            kept |= {start + stretch.index(min(stretch)), start + stretch.index(max(stretch))}
    return [(first + index, values[index]) for index in sorted(kept | {0, len(values) - 1})]


def _corners(points: list[Point]) -> list[Point]:
    """Without the inside of level stretches, of which a clock mostly consists."""
    levels = [None, *(y for _, y in points), None]
    return [point for index, point in enumerate(points) if not levels[index] == point[1] == levels[index + 2]]


def order_charts(measurement: Measurement, samples: Sequence[float]) -> list[Chart]:
    """The samples of all runs, end to end, and on the same axis the clock."""
    runs = measurement.runs
    x = linear_axis([max(len(samples), 4)], "sample", from_zero=True)
    ends = list(accumulate(len(run.samples) for run in runs))

    def chart(title: str, y: Axis, marks: list[Mark], note: str = "") -> Chart:
        borders = [(end + 0.5, edge) for end in ends[:-1] for edge in (y.low, y.high)]
        return Chart(title, x, y, [Mark("rules", borders, GUIDE, "next run"), *marks], note=note)

    points = envelope(samples)
    line = Mark("curve" if len(points) < 10 else "line", points, NOW)
    note = f"The lowest and highest in each of {_STRETCHES} stretches." if len(points) < len(samples) else ""
    charts = [chart("Samples in order", value_axis([value for _, value in points], measurement), [line], note)]

    stretches = max(_STRETCHES // len(runs), 1)
    clocks = [
        Mark("line", _corners(envelope(run.clocks_mhz, end - len(run.samples) + 1, stretches)), NOW)
        for run, end in zip(runs, ends, strict=True)
        if len(run.clocks_mhz) == len(run.samples) > 1
    ]
    if clocks:
        cards = measurement.baseline.cards if measurement.baseline else []
        recorded = [(edge, card.clock_mhz) for card in cards if card.clock_mhz for edge in (x.low, x.high)]
        clocks.append(Mark("rules", recorded, BASELINE, "baseline"))
        shown = [mhz * margin for mark in clocks for _, mhz in mark.points for margin in (0.99, 1.01)]
        charts.append(chart("SM clock at each sample", linear_axis(shown, "MHz"), clocks))
    return charts


def measurement_panel(measurement: Measurement) -> Panel:
    charts = [runs_chart(measurement)] if measurement.runs else []
    samples = [sample for run in measurement.runs for sample in run.samples]
    if len(samples) > len(measurement.runs):  # other tools may keep only a mean, which the runs already show
        charts += [distribution_chart(measurement, samples), *order_charts(measurement, samples)]
    return Panel(measurement.name, measurement.device, charts)
