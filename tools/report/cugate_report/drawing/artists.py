"""A chart as matplotlib's artists, for the page and the figure files alike."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle

from .. import text
from ..charts.chart import Axis, Chart, Mark, pairs
from ..charts.styles import TONES

COLOURS = {tone: light for tone, (light, _) in TONES.items()}
_MARKER_SIZES = {"ring": 14, "square": 5.5, "diamond": 5, "circle": 6}
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "up": "^", "down": "v", "left": "<", "right": ">"}
_MARKERS |= {"cross": "X", "ring": "s"}
_SETTINGS: dict[str, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cugate",
    "font.sans-serif": ["DejaVu Sans"],
    "text.color": COLOURS["ink"],
    **dict.fromkeys(["axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"], COLOURS["grey"]),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "axes.spines.left", "xtick.bottom", "ytick.left"], False),
    "axes.axisbelow": True,
    "grid.color": COLOURS["rule"],
    "grid.linewidth": 0.6,
}


@contextmanager
def settings(font_size: float) -> Iterator[None]:
    """On top of matplotlib's defaults, so that a matplotlibrc cannot hand names to TeX or change the decimal mark."""
    with style.context(["default", _SETTINGS, {"font.size": font_size}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # drawn as a box; once per glyph and figure is noise
        yield


def artists(mark: Mark, x: Axis, y: Axis) -> list[Artist]:
    """In coordinates from 0 to 1."""
    points = [(x.position(across), y.position(up)) for across, up in mark.points]
    look, colour = mark.style, COLOURS[mark.style.tone]
    fill = "none" if look.hollow else colour
    if not points:
        return []
    if mark.kind == "area":
        return [Polygon(points, color=colour, alpha=0.5)]
    if mark.kind == "boxes":
        edge = colour if look.hollow else COLOURS["paper"]
        paint: dict[str, Any] = {"facecolor": fill, "edgecolor": edge, "hatch": look.hatch}
        return [Rectangle(a, b[0] - a[0], b[1] - a[1], **paint) for a, b in pairs(points)]
    pen: dict[str, Any] = {"color": colour, "linewidth": 1.3, "linestyle": "--" if look.dashed else "-"}
    if mark.kind in ("points", "curve"):
        pen |= {"marker": _MARKERS[look.shape], "markersize": _MARKER_SIZES.get(look.shape, 7), "markerfacecolor": fill}
    if mark.kind == "points":
        pen["linestyle"] = ""
    strokes = [list(ends) for ends in pairs(points)] if mark.kind == "rules" else [points]
    return [Line2D([across for across, _ in stroke], [up for _, up in stroke], **pen) for stroke in strokes]


def draw(chart: Chart, axes: Axes, longest_line: int) -> None:
    """All but the title, the note and the legend, which the page sets as text that can wrap."""
    axes.set(xlim=(0, 1), ylim=(0, 1))
    for mark in chart.marks:
        for artist in artists(mark, chart.x, chart.y):
            axes.add_artist(artist).set_clip_on(False)
    for axis, drawn in ((chart.x, axes.xaxis), (chart.y, axes.yaxis)):
        names = [text.shortened(name, longest_line) for _, name in axis.ticks]
        drawn.set_ticks([axis.position(value) for value, _ in axis.ticks], names)
        drawn.set_label_text(text.shortened(axis.label, longest_line if axis is chart.x else 28))
    axes.grid(not chart.rows)
    for index, row in enumerate(chart.rows):
        y = chart.y.position(index + 0.28)
        axes.text(0, y, text.shortened(row.label, max(longest_line - len(row.value), 20)), va="center")
        axes.text(1, y, text.shortened(row.value, 40), va="center", ha="right")
    for (x, y), name in chart.callouts:
        place = chart.x.position(x), chart.y.position(y)
        axes.annotate(name, place, xytext=(-4, 5), textcoords="offset points", ha="right")
