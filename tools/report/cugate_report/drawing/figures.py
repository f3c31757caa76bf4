"""Panels as PNG or SVG files."""

import hashlib
import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib import style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Polygon, Rectangle
from matplotlib.path import Path as Outline

from .. import text
from ..charts.chart import Chart, Mark, Panel, pairs
from ..charts.styles import SHAPES, TONES, Style
from ..progress import tracked

_WIDTH_INCHES = 10
_MOST_CAPTIONS = 30
_LONGEST_TEXT = 80
# On top of matplotlib's defaults, so that a user's matplotlibrc cannot hand names to TeX or change the decimal mark.
_SETTINGS: dict[str, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "cugate",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "savefig.dpi": 120,
}


def _marker(look: Style) -> dict[str, Any]:
    corners = [(x, -y) for x, y in SHAPES[look.shape]]
    return {
        "marker": MarkerStyle(Outline([*corners, corners[0]], closed=True)) if corners else "o",
        "markersize": 1.5 * max((abs(each) for corner in corners for each in corner), default=4),
        "markerfacecolor": "none" if look.hollow else TONES[look.tone][0],
    }


def _artists(mark: Mark, chart: Chart) -> list[Artist]:
    points = [(chart.x.position(x), chart.y.position(y)) for x, y in mark.points]
    look, colour = mark.style, TONES[mark.style.tone][0]
    if mark.kind == "area":
        return [Polygon(points, facecolor=colour, edgecolor=colour, alpha=0.5)]
    if mark.kind == "boxes":
        paint: dict[str, Any] = {"facecolor": colour, "edgecolor": "white", "hatch": look.hatch}
        paint = {"facecolor": "none", "edgecolor": colour} if look.hollow else paint
        return [Rectangle(a, b[0] - a[0], b[1] - a[1], **paint) for a, b in pairs(points)]
    pen = _marker(look) if mark.kind in ("points", "curve") else {}
    pen |= {
        "color": colour,
        "linewidth": 1.2,
        "linestyle": "" if mark.kind == "points" else "--" if look.dashed else "-",
    }
    strokes = [list(ends) for ends in pairs(points)] if mark.kind == "rules" else [points]
    return [Line2D([x for x, _ in stroke], [y for _, y in stroke], **pen) for stroke in strokes]


def _short(line: str) -> str:
    return text.shortened(line, _LONGEST_TEXT)


def _draw(chart: Chart, axes: Axes) -> None:
    for mark in chart.marks:
        for artist in _artists(mark, chart) if mark.points else []:
            axes.add_artist(artist)
    for axis, drawn in ((chart.x, axes.xaxis), (chart.y, axes.yaxis)):
        drawn.set_ticks([axis.position(value) for value, _ in axis.ticks], [name for _, name in axis.ticks])
        drawn.set_label_text(_short(axis.label))
    axes.set(xlim=(0, 1), ylim=(0, 1))
    axes.grid(color="#eceef1")
    axes.spines["left"].set_visible(not chart.rows)
    for index, row in enumerate(chart.rows):
        y = chart.y.position(index + 0.28)
        axes.text(0, y, _short(row.label), va="center")
        axes.text(1, y, row.value, va="center", ha="right")
    for (x, y), name in chart.callouts:
        place = chart.x.position(x), chart.y.position(y)
        axes.annotate(name, place, xytext=(-4, 5), textcoords="offset points", ha="right")
    axes.set_title(_short(chart.title), loc="left", fontsize=10)
    axes.set_title(chart.note, loc="right", fontsize=8)
    if legend := chart.legend:
        handles = [_artists(mark, chart)[0] for mark in legend]
        shown = axes.legend(handles, ["entry"] * len(legend), loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        # Set afterwards, since matplotlib drops a label that begins with an underscore.
        for entry, mark in zip(shown.get_texts(), legend, strict=True):
            entry.set_text(text.shortened(mark.label, 40))


def _figure(panel: Panel) -> Figure:
    heights = [
        max(1.1 + 0.42 * len(each.rows), 0.6 + 0.22 * len(each.legend)) if each.rows else 2.8 for each in panel.charts
    ]
    captions = [text.shortened(line, 2 * _LONGEST_TEXT) for line in panel.captions[-_MOST_CAPTIONS:]]
    figure = Figure(figsize=(_WIDTH_INCHES, sum(heights) + 0.5 + 0.16 * len(captions)), layout="constrained")
    if captions:
        figure.supxlabel("\n".join(captions), x=0.01, ha="left", fontsize=8)
    figure.suptitle(
        "\n".join(map(_short, filter(None, [panel.title, panel.subtitle]))), x=0.01, ha="left", weight="bold"
    )
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    for index, chart in enumerate(panel.charts):
        _draw(chart, figure.add_subplot(grid[index]))
    return figure


def _file_stems(panels: list[tuple[str, Panel]]) -> list[str]:
    """Safe and distinct on any file system, and the same from run to run."""
    seen: Counter[tuple[str, str, str]] = Counter()
    stems: list[str] = []
    for kind, panel in panels:
        key = kind, panel.title, panel.subtitle
        seen[key] += 1
        if kind == "changes":
            stems.append(f"changes-{len(stems) + 1}")
            continue
        readable = re.sub(r"[^A-Za-z0-9_]+", "-", panel.title)[:80].strip("-")
        stems.append(f"{kind}-{readable}-{hashlib.sha256(ascii((key, seen[key])).encode()).hexdigest()[:8]}")
    return stems


def write_figures(panels: list[tuple[str, Panel]], folder: Path, extension: str) -> None:
    """`panels` pairs each with its kind, which begins its file's name."""
    folder.mkdir(parents=True, exist_ok=True)
    files = list(zip(_file_stems(panels), panels, strict=True))
    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # drawn as a box; once per glyph and figure is noise
        for stem, (_, panel) in tracked(files, "drawing figures", quiet_below=10):
            _figure(panel).savefig(folder / f"{stem}.{extension}", metadata={"Date": None})
