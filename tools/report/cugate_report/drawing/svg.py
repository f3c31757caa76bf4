"""The geometry of the page's charts.

matplotlib needs about 40 ms and 15 kB for a chart, and a large report has thousands. These take a fraction of that,
and since they are placed in percentages, their text keeps its size on a phone.
"""

from itertools import pairwise

from ..charts.chart import Axis, Chart, Mark, Point, pairs

GRID = 1000  # the side of the view box in which lines are drawn


def across(axis: Axis, value: float) -> str:
    return f"{round(axis.position(value) * 100, 1):g}%"


def down(axis: Axis, value: float) -> str:
    return f"{round(100 - axis.position(value) * 100, 1):g}%"


def _on_grid(chart: Chart, point: Point) -> tuple[int, int]:
    return round(chart.x.position(point[0]) * GRID), round(GRID - chart.y.position(point[1]) * GRID)


def path_data(mark: Mark, chart: Chart) -> str:
    points = [_on_grid(chart, point) for point in mark.points]
    if mark.kind == "rules":
        return "".join(f"M{a[0]} {a[1]} {b[0]} {b[1]}" for a, b in pairs(points))
    moves = " ".join(f"{b[0] - a[0]} {b[1] - a[1]}" for a, b in pairwise(points)).replace(" -", "-")
    return f"M{points[0][0]} {points[0][1]}l{moves or '0 0'}"


def grid_data(chart: Chart) -> str:
    upright = (f"M{_on_grid(chart, (value, chart.y.low))[0]} 0V{GRID}" for value, _ in chart.x.ticks)
    level = (f"M0 {_on_grid(chart, (chart.x.low, value))[1]}H{GRID}" for value, _ in chart.y.ticks)
    return "".join([*upright, *level])


def boxes(mark: Mark, chart: Chart) -> list[list[float]]:
    """The x, y, width and height of each, in percent."""
    found = []
    for (ax, ay), (bx, by) in pairs([_on_grid(chart, point) for point in mark.points]):
        found.append([each * 100 / GRID for each in (min(ax, bx), min(ay, by), abs(bx - ax), abs(by - ay))])
    return found
