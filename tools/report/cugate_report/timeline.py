"""One traced call as lanes of a fixed resolution, so that 10,000 launches take no more room than a hundred."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from . import text
from .charts.axes import linear_axis
from .digest import grouped
from .model import Measurement, Span

COLUMNS = 600
HEIGHT = 10
_NARROWEST_BOX = 0.01  # of the width; shorter spans are summed
_DEEPEST_RANGE = 4
_MOST_STREAMS = 6


class Box(NamedTuple):
    """In percent of the width."""

    left: float
    width: float
    span: Span
    guilty: bool


class Lane(NamedTuple):
    title: str
    boxes: list[Box]
    summed: str  # an SVG path, as high in each column as the short spans fill it
    is_guilty: bool = False


class Timeline(NamedTuple):
    title: str
    lanes: list[Lane]
    ticks: list[tuple[float, str]]


def _lane_of(span: Span, streams: dict[int, int]) -> tuple[int, int, str]:
    """Two numbers that order it, and its title."""
    if span.kind == "range":
        depth = span.range.count(" > ") + 1 if span.range else 0
        return 0, depth, "" if depth else "ranges"
    if span.kind == "host_code":
        return 1, 0, "host code"
    if span.kind == "driver_call":
        return (2, 1, "other threads") if span.lane else (2, 0, "calls of CUDA")
    if span.kind == "page_faults":
        return 4, 0, "page faults"
    rank = streams.get(span.lane, _MOST_STREAMS)
    return 3, rank, f"stream {span.lane}" if rank < _MOST_STREAMS else "other streams"


def _path(filled: Sequence[float]) -> str:
    heights = [0 if share <= 0 else min(max(round(share * HEIGHT), 1), HEIGHT) for share in filled]
    steps, end = [], 0
    for height, same in groupby(heights):
        end += len(list(same))
        steps.append(f"V{HEIGHT - height}H{end}")
    return f"M0 {HEIGHT}{''.join(steps)}V{HEIGHT}z" if any(heights) else ""


def _lane(title: str, spans: Sequence[Span], guilty: set[Span], start: float, end: float) -> Lane:
    boxes: list[Box] = []
    filled = [0.0] * COLUMNS
    for span in spans:
        left, right = ((min(max(us, start), end) - start) / (end - start) for us in (span.start_us, span.end_us))
        if right - left >= _NARROWEST_BOX and len(boxes) < 1 / _NARROWEST_BOX:
            boxes.append(Box(round(100 * left, 2), round(100 * (right - left), 2), span, span in guilty))
            continue
        for column in range(int(left * COLUMNS), min(int(right * COLUMNS) + 1, COLUMNS)):
            filled[column] += min(right * COLUMNS, column + 1) - max(left * COLUMNS, column)
    if title == "guilty":  # however short it is, it has to show
        return Lane(title, boxes, _path([share > 0 for share in filled]), is_guilty=True)
    return Lane(title, boxes, _path(filled))


def _timeline(title: str, spans: Sequence[Span], guilty: Sequence[Span], start: float, end: float) -> Timeline:
    on_device = grouped((each for each in spans if each.kind in ("kernel", "copy", "memset")), lambda each: each.lane)
    busiest = sorted(on_device, key=lambda lane: sum(each.start_us - each.end_us for each in on_device[lane]))
    streams = {lane: rank for rank, lane in enumerate(busiest[:_MOST_STREAMS])}
    by_lane = grouped(
        (each for each in spans if each.end_us > start and each.start_us < end), lambda each: _lane_of(each, streams)
    )
    marked = set(guilty)
    lanes = [_lane("guilty", guilty, marked, start, end)] if guilty else []
    lanes += [
        _lane(key[2], by_lane[key], marked, start, end) for key in sorted(by_lane) if key[0] or key[1] < _DEEPEST_RANGE
    ]
    size, unit = text.scaled_unit(end, "us")
    ticks = [
        (round(100 * (at - start) / (end - start), 2), f"{name} {unit}")
        for at, name in linear_axis([start, end], "", size).ticks
        if start <= at <= end
    ]
    return Timeline(title, lanes, ticks)


def timelines(measurement: Measurement) -> list[Timeline]:
    """The whole call, and where the guilty part is too short to read there, the surroundings of its longest span."""
    spans = measurement.profile.spans if measurement.profile else []
    guilty = measurement.guilty_spans
    start, end = min((each.start_us for each in spans), default=0), max((each.end_us for each in spans), default=0)
    if end <= start:
        return []
    found = [_timeline("One call", spans, guilty, start, end)]
    if guilty:
        longest = max(guilty, key=lambda each: each.end_us - each.start_us)
        length = longest.end_us - longest.start_us
        if 0 < length < (end - start) / 20:
            window = max(start, longest.start_us - 2 * length), min(end, longest.end_us + 2 * length)
            if window[0] < window[1]:
                found.append(_timeline("Around the longest guilty stretch", spans, guilty, *window))
    return found
