"""A chart as plain data, so that the page and the figure files show the same thing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from .styles import Style

T = TypeVar("T")
Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]] = ()
    label: str = ""
    warp: Callable[[float], float] = float

    def position(self, value: float) -> float:
        """From 0 at `low` to 1 at `high`."""
        start = self.warp(self.low)
        return (self.warp(value) - start) / (self.warp(self.high) - start)


class Mark(NamedTuple):
    """`boxes` takes its points in pairs of opposite corners, and `rules` in pairs of ends."""

    kind: Literal["points", "line", "curve", "area", "rules", "boxes"]  # a curve is a line with its points
    points: Sequence[Point]
    style: Style
    label: str = ""  # puts it in the legend


class Row(NamedTuple):
    label: str
    value: str = ""


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    marks: list[Mark]
    rows: list[Row] = field(default_factory=list)
    note: str = ""
    callouts: Sequence[tuple[Point, str]] = ()  # a few characters above a point

    @property
    def legend(self) -> list[Mark]:
        return list({(mark.label, mark.style): mark for mark in self.marks if mark.label and mark.points}.values())


@dataclass(frozen=True)
class Panel:
    """Charts that are read together: one card on the page, or one figure file."""

    title: str
    subtitle: str
    charts: list[Chart]
    captions: Sequence[str] = ()


def row_chart(title: str, x: Axis, rows: list[Row], marks: list[Mark], note: str = "") -> Chart:
    """Row i spans y from i to i + 1, downwards. Its label stands above its marks, where a long name has room."""
    return Chart(title, x, Axis(len(rows), 0), marks, rows, note)


def row_middle(row: int) -> float:
    return row + 0.7


def row_box(row: int, start: float, end: float) -> list[Point]:
    return [(start, row_middle(row) - 0.2), (end, row_middle(row) + 0.2)]


def row_rules(x: float, rows: int) -> list[Point]:
    """A vertical line that leaves the labels clear."""
    return [(x, row_middle(row) + end) for row in range(rows) for end in (-0.26, 0.3)]


def pairs(points: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    return zip(points[::2], points[1::2], strict=True)


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
