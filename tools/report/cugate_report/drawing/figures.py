"""Panels as PNG or SVG files."""

import hashlib
import re
from collections import Counter
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .. import text
from ..charts.chart import Chart, Panel
from ..progress import tracked
from .artists import artists, draw, settings

_WIDTH_INCHES = 10
_MOST_CAPTIONS = 30
_LONGEST_TEXT = 80


def _short(line: str) -> str:
    return text.shortened(line, _LONGEST_TEXT)


def _draw(chart: Chart, axes: Axes) -> None:
    draw(chart, axes, _LONGEST_TEXT + 30)
    axes.set_title(_short(chart.title), loc="left", fontsize=10)
    axes.set_title(chart.note, loc="right", fontsize=8)
    if legend := chart.legend:
        handles = [artists(mark, chart.x, chart.y)[0] for mark in legend]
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
    with settings(font_size=9):
        for stem, (_, panel) in tracked(files, "drawing figures", quiet_below=10):
            _figure(panel).savefig(folder / f"{stem}.{extension}", dpi=120, metadata={"Date": None})
